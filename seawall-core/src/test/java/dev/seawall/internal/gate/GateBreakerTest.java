package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Priority.CALLER;
import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.OverloadedException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GateBreakerTest {
    private final Simulation simulation = new Simulation();
    private final Gate gate = simulation.gate(0);
    private final Lane lane = gate.lane("products", IOException.class::isInstance);

    static Stream<Throwable> counted() {
        return Stream.of(
                new TimeoutException(),
                new SocketTimeoutException(),
                new SQLTimeoutException() {},
                new SQLTransientConnectionException("pool exhausted"),
                new SQLException("canceling statement due to statement timeout", "57014"),
                new CompletionException(new IllegalStateException(new SQLTimeoutException())),
                new IOException("named by the user"),
                new IllegalStateException(new IOException("named by the user")));
    }

    static Stream<Throwable> notCounted() {
        Exception loop = new IllegalStateException();
        loop.initCause(new IllegalStateException(loop));
        return Stream.of(
                new IllegalArgumentException("no such customer"),
                new SQLException("duplicate key", "23505"),
                new IOException(new OverloadedException("a nested load was shed")),
                new IOException(new InterruptedException()),
                loop);
    }

    private void fail(int loads, Throwable failure) {
        for (int i = 0; i < loads; i++) {
            lane.enter(CALLER).join().release(failure);
        }
    }

    private Permit openAndProbe() {
        fail(10, new TimeoutException());
        simulation.run(seconds(1));
        return lane.enter(CALLER).join();
    }

    private void assertRefuses() {
        assertThatThrownBy(() -> lane.enter(CALLER).getNow(null))
                .cause()
                .isInstanceOf(OverloadedException.class)
                .hasMessageContainingAll("'products'", "breaker is open", "breakOn");
    }

    private void assertClosed() {
        assertThat(lane.enter(CALLER)).isCompleted();
        assertThat(lane.enter(CALLER)).isCompleted();
    }

    @ParameterizedTest
    @MethodSource("counted")
    void tenFailuresOpenItForThatCacheAlone(Throwable failure) {
        fail(10, failure);
        assertRefuses();
        assertThatThrownBy(lane::nested).isInstanceOf(OverloadedException.class);
        assertThat(gate.lane("prices", any -> true).enter(CALLER)).isCompleted();
    }

    @ParameterizedTest
    @MethodSource("notCounted")
    void otherExceptionsNeverOpenIt(Throwable failure) {
        fail(100, failure);
        assertClosed();
    }

    @Test
    void occasionalTimeOutsDoNotOpenIt() {
        for (int i = 0; i < 100; i++) {
            lane.enter(CALLER).join().release(i % 3 == 0 ? new TimeoutException() : null);
        }
        assertClosed();
    }

    @Test
    void oneProbeGoesThroughAndItsSuccessClosesIt() {
        Permit probe = openAndProbe();
        assertRefuses();
        probe.release(null);
        fail(9, new TimeoutException());
        assertClosed();
    }

    @Test
    void aFailedProbeKeepsItOpenUntilTheNext() {
        openAndProbe().release(new TimeoutException());
        simulation.run(millis(999));
        assertRefuses();
        simulation.run(millis(1));
        lane.enter(CALLER).join().release(null);
        assertClosed();
    }

    @Test
    void aProbeThatHangsOrNeverRunsIsReplaced() {
        openAndProbe();
        simulation.run(seconds(1));
        lane.enter(CALLER).join().abandon();
        lane.enter(CALLER).join().release(null);
        assertClosed();
    }

    @Test
    void aProbeMayReadAnotherKeyOfItsCache() {
        Permit probe = openAndProbe();
        lane.nested().release(null);
        probe.release(null);
        assertClosed();
    }

    @Test
    void loadsFromBeforeItOpenedNeitherCloseNorReopenIt() {
        List<Permit> stragglers =
                Stream.generate(() -> lane.enter(CALLER).join()).limit(15).toList();
        Permit probe = openAndProbe();
        stragglers.get(0).release(null);
        assertRefuses();
        probe.release(null);
        stragglers.forEach(permit -> permit.release(new TimeoutException()));
        assertClosed();
    }

    @Test
    void openingShedsTheQueue() {
        Traffic traffic = simulation.traffic(simulation.gate(1), () -> millis(10));
        traffic.loadFailure = new TimeoutException();
        traffic.burst(50);
        simulation.run(millis(100));
        assertThat(traffic.started).isEqualTo(10);
        assertThat(traffic.shed).isEqualTo(40);
    }
}

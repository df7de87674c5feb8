package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Priority.CALLER;
import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static dev.seawall.internal.gate.Traffic.newKey;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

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
            lane.enter(CALLER, newKey()).join().release(failure);
        }
    }

    private void failKey(Object key, int loads) {
        for (int i = 0; i < loads; i++) {
            lane.enter(CALLER, key).join().release(new TimeoutException());
        }
    }

    private Permit openAndProbe() {
        fail(10, new TimeoutException());
        simulation.run(seconds(1));
        return lane.enter(CALLER, newKey()).join();
    }

    private void assertRefuses() {
        assertThatThrownBy(() -> lane.enter(CALLER, newKey()).getNow(null))
                .cause()
                .isInstanceOf(OverloadedException.class)
                .hasMessageContainingAll("'products'", "breaker is open", "breakOn");
    }

    private void assertClosed() {
        assertThat(lane.enter(CALLER, newKey())).isCompleted();
        assertThat(lane.enter(CALLER, newKey())).isCompleted();
    }

    @ParameterizedTest
    @MethodSource("counted")
    void tenFailuresOpenItForThatCacheAlone(Throwable failure) {
        fail(10, failure);
        assertRefuses();
        assertThatThrownBy(() -> lane.nested(newKey())).isInstanceOf(OverloadedException.class);
        assertThat(gate.lane("prices", any -> true).enter(CALLER, newKey())).isCompleted();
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
            lane.enter(CALLER, newKey()).join().release(i % 3 == 0 ? new TimeoutException() : null);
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
        lane.enter(CALLER, newKey()).join().release(null);
        assertClosed();
    }

    @Test
    void aProbeThatHangsOrNeverRunsIsReplaced() {
        openAndProbe();
        simulation.run(seconds(1));
        lane.enter(CALLER, newKey()).join().abandon();
        lane.enter(CALLER, newKey()).join().release(null);
        assertClosed();
    }

    @Test
    void aProbeMayReadAnotherKeyOfItsCache() {
        Permit probe = openAndProbe();
        lane.nested(newKey()).release(null);
        probe.release(null);
        assertClosed();
    }

    @Test
    void loadsFromBeforeItOpenedNeitherCloseNorReopenIt() {
        List<Permit> stragglers = Stream.generate(
                        () -> lane.enter(CALLER, newKey()).join())
                .limit(15)
                .toList();
        Permit probe = openAndProbe();
        stragglers.get(0).release(null);
        assertRefuses();
        probe.release(null);
        stragglers.forEach(permit -> permit.release(new TimeoutException()));
        assertClosed();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 100})
    void aKeyThatKeepsTimingOutIsHeldBackAlone(int otherLoadsPerSecond) {
        Traffic bad = new Traffic(simulation, lane, () -> millis(10));
        bad.keys = () -> "bad";
        bad.loadFailure = new TimeoutException();
        bad.arrivals(20, seconds(60), () -> millis(50));
        Traffic others = new Traffic(simulation, lane, () -> millis(10))
                .arrivals(otherLoadsPerSecond, seconds(60), () -> millis(10));
        simulation.run(seconds(60));

        assertThat(others.shed).isZero();
        assertThat(bad.started).isBetween(55, 63);
        assertThat(bad.lastRefusal).hasMessageContainingAll("'products'", "this key is held back");
    }

    @Test
    void aKeyThatIsAnsweredAgainIsNoLongerHeldBack() {
        failKey("bad", 3);
        assertThat(lane.enter(CALLER, "bad")).isCompletedExceptionally();
        simulation.run(seconds(1));
        Permit probe = lane.enter(CALLER, "bad").join();
        assertThat(lane.enter(CALLER, "bad")).isCompletedExceptionally();
        probe.release(null);
        failKey("bad", 2);
        assertThat(lane.enter(CALLER, "bad")).isCompleted();
    }

    @Test
    void aBadKeyDoesNotTakeTheProbeThatWouldCloseIt() {
        failKey("bad", 3);
        fail(9, new TimeoutException());
        assertRefuses();
        simulation.run(seconds(1));
        failKey("bad", 1);
        fail(1, null);
        assertClosed();
    }

    @Test
    void keysThatAllFailedStillGetOneProbeASecondAndCanCloseIt() {
        IntStream.range(0, 10).forEach(key -> failKey(key, 1));
        simulation.run(seconds(1));
        Permit probe = lane.enter(CALLER, 0).join();
        assertThat(lane.enter(CALLER, 1)).isCompletedExceptionally();
        probe.release(null);
        assertClosed();
    }

    @Test
    void theOldestFailingKeyIsForgottenWhenThereAreTooMany() {
        failKey("bad", 3);
        for (int key = 0; key < LoaderBreaker.MAX_FAILING_KEYS; key++) {
            assertThat(lane.enter(CALLER, "bad")).isCompletedExceptionally();
            fail(2, null);
            failKey(key, 1);
        }
        assertThat(lane.enter(CALLER, "bad")).isCompleted();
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

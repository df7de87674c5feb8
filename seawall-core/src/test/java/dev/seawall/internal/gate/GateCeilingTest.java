package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Latency can look flat while the database is in trouble. That must not open the gate to its default ceiling. */
class GateCeilingTest {
    private static final int LIMIT_AND_STALL_TESTS = 200 + 16;

    private final Simulation simulation = new Simulation();
    private final Gate gate = simulation.gate(0);

    @Test
    void aHealthyCacheDoesNotRaiseTheLimitForOneWhoseTableIsLocked() {
        Traffic locked = steady(millis(5), 500);
        Traffic healthy = steady(millis(5), 500);
        simulation.run(seconds(2));
        locked.loadTime = () -> Traffic.HUNG;
        simulation.run(seconds(8));
        assertThat(locked.mostRunning).isLessThanOrEqualTo(LIMIT_AND_STALL_TESTS);
        assertThat(healthy.shed).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 50, 90})
    void cheapLoadsDoNotRaiseTheLimitForSlowOnesAmongThem(int percentSlow) {
        Database database = new Database(simulation, queries -> Math.max(1, queries / 16.0));
        Traffic traffic = steady(millis(1), 2_000).on(database);
        simulation.run(seconds(2));
        LongSupplier slow = simulation.varying(millis(500), 0.5);
        traffic.loadTime = () -> simulation.random.nextInt(100) < percentSlow ? slow.getAsLong() : millis(1);
        simulation.run(seconds(8));
        assertThat(database.mostRunning).isLessThanOrEqualTo(LIMIT_AND_STALL_TESTS);
    }

    @Test
    void loadsThatAreAllRefusedDoNotRaiseTheLimit() {
        Traffic traffic = steady(millis(200), 2_000);
        traffic.loadFailure = new SQLException("The pool is exhausted");
        simulation.run(seconds(10));
        assertThat(traffic.mostRunning).isLessThanOrEqualTo(LIMIT_AND_STALL_TESTS);
    }

    @Test
    void aBurstOfCheapLoadsDoesNotOpenTheGateForSlowOnesBehindIt() {
        Traffic traffic = simulation.traffic(gate, () -> millis(2)).burst(5_000);
        simulation.run(millis(30));
        traffic.loadTime = () -> seconds(5);
        traffic.burst(3_000);
        simulation.run(seconds(1));
        assertThat(traffic.mostRunning).isLessThanOrEqualTo(LIMIT_AND_STALL_TESTS);
    }

    @Test
    void aHighLimitEndsWithTheBurstThatEarnedIt() {
        Traffic traffic = simulation.traffic(gate, () -> millis(100)).burst(5_000);
        while (traffic.running > 0) {
            simulation.run(millis(10));
        }
        assertThat(traffic.mostRunning).isGreaterThan(500);
        assertThat(traffic.burst(5_000).running).isEqualTo(200);
    }

    private Traffic steady(long loadTime, int perSecond) {
        return simulation
                .traffic(gate, simulation.varying(loadTime, 0.3))
                .arrivals(perSecond, seconds(10), () -> millis(2));
    }
}

package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.OverloadedException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GateLimitTest {
    private final Simulation simulation = new Simulation();
    private final Gate gate = simulation.gate(0);
    private int ended;

    @Test
    void startsAt32OrAtALowerCap() {
        assertThat(simulation.traffic(gate, () -> Traffic.HUNG).burst(100).running)
                .isEqualTo(32);
        assertThat(gate.ceiling()).isEqualTo(2_048);
        assertThat(simulation.gate(3).limit()).isEqualTo(3);
        assertThat(simulation.gate(500).limit()).isEqualTo(32);
        assertThat(simulation.gate(500).ceiling()).isEqualTo(500);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 50, 2_000, 4_000})
    void defaultsNeverShedWhileTheDatabaseKeepsUp(int loadMillis) {
        gate.lane("another", failure -> false);
        Traffic traffic = simulation.traffic(gate, () -> millis(loadMillis)).threads(200);
        simulation.run(100 * millis(loadMillis));
        assertThat(traffic.shed).isZero();
        // Loads of a millisecond leave the limit at 200, of which an eighth is kept for the other cache.
        assertThat(gate.running()).isEqualTo(loadMillis == 1 ? 175 : 200);
    }

    @Test
    void aQuickFirstLoadDoesNotMakeSlowOnesLookHung() {
        Traffic traffic = simulation.traffic(gate, () -> millis(1)).burst(1);
        simulation.run(seconds(1));
        traffic.loadTime = () -> seconds(2);
        traffic.threads(200);
        simulation.run(seconds(120));
        assertThat(traffic.shed).isZero();
    }

    @Test
    void tenThousandMissesAtOnceAreServedByAFastDatabase() {
        Traffic traffic = simulation.traffic(gate, () -> millis(10)).burst(10_000);
        simulation.run(seconds(1));
        assertThat(traffic.started).isEqualTo(10_000);
    }

    @Test
    void aCapHoldsAndItsQueueMovesQuickly() {
        Traffic traffic = simulation
                .traffic(simulation.gate(8), () -> millis(20 + simulation.random.nextInt(31)))
                .threads(64);
        simulation.run(seconds(60));
        assertThat(traffic.mostRunning).isEqualTo(8);
        assertThat(traffic.shed).isZero();
        assertThat(traffic.longestWait).isLessThan(millis(400));
    }

    @Test
    void theLimitDoesNotCreepUpOnASaturatedDatabase() {
        Traffic traffic = simulation
                .traffic(gate, () -> millis(10) * Math.max(16, gate.running()) / 16)
                .threads(500);
        simulation.run(seconds(120));
        assertThat(traffic.mostRunning).isBetween(32, 80);
    }

    @Test
    void theLimitFallsWhenTheDatabaseSaturatesAndRecoversWithIt() {
        Traffic traffic = simulation.traffic(gate, () -> millis(20)).threads(200);
        simulation.run(seconds(2));
        assertThat(gate.running()).isEqualTo(200);

        traffic.loadTime = () -> millis(20) * Math.max(20, gate.running()) / 20;
        simulation.run(seconds(10));
        assertThat(gate.limit()).isBetween(17, 25);

        traffic.loadTime = () -> millis(20);
        simulation.run(seconds(2));
        assertThat(gate.running()).isEqualTo(200);
    }

    @Test
    void aLastingSlowdownThatLoadDoesNotCauseBecomesTheNewNormal() {
        Traffic traffic = simulation.traffic(gate, () -> millis(20)).threads(200);
        simulation.run(seconds(2));
        traffic.loadTime = () -> millis(200);
        simulation.run(seconds(45));
        assertThat(gate.running()).isEqualTo(200);
        assertThat(traffic.shed).isZero();
    }

    @Test
    void fastAndSlowCachesTogetherDoNotCollapseTheLimit() {
        Traffic fast = simulation.traffic(gate, () -> millis(5)).threads(20);
        simulation.run(seconds(1));
        Traffic slow = simulation.traffic(gate, () -> seconds(2)).threads(150);
        for (int second = 0; second < 20; second++) {
            simulation.run(seconds(1));
            assertThat(gate.limit()).isGreaterThan(150);
        }
        assertThat(fast.shed + slow.shed).isZero();
    }

    @Test
    void outliersDoNotCollapseTheLimit() {
        Traffic traffic = simulation
                .traffic(gate, () -> millis(simulation.random.nextInt(10) == 0 ? 500 : 5))
                .threads(200);
        simulation.run(seconds(30));
        assertThat(gate.limit()).isGreaterThan(150);
        assertThat(traffic.shed).isZero();
    }

    @Test
    void timeOutsThatAreTooFewForTheBreakerLowerTheLimit() {
        Traffic traffic = simulation.traffic(gate, () -> millis(50)).threads(100);
        traffic.loader = done -> simulation.after(millis(50), () -> {
            traffic.loadFailure = ++ended % 3 == 0 ? new TimeoutException() : null;
            done.run();
        });
        simulation.run(seconds(3));
        assertThat(traffic.lane.isBreakerOpen()).isFalse();
        assertThat(gate.limit()).isLessThan(16);
    }

    @Test
    void aFloodAfterAQuietSpellStartsAt32Again() {
        Traffic traffic = simulation.traffic(gate, () -> millis(100)).burst(5_000);
        simulation.run(seconds(5));
        assertThat(traffic.mostRunning).isGreaterThan(500);
        assertThat(traffic.burst(5_000).running).isEqualTo(32);
    }

    @Test
    void theSchedulersNoiseOnInstantLoadsDoesNotLowerTheLimit() {
        simulation.traffic(gate, () -> millis(0.002) * gate.running()).threads(200);
        simulation.run(millis(50));
        assertThat(gate.running()).isEqualTo(200);
    }

    @Test
    void aCallerWithAConnectionPassesTheLimitButNotACap() {
        for (Gate full : List.of(gate, simulation.gate(32))) {
            Traffic traffic = simulation.traffic(full, () -> Traffic.HUNG).burst(100);
            simulation.run(seconds(1));
            Future<Permit> caller = traffic.lane.enterWithConnection(Traffic.newKey());
            simulation.run(millis(300));
            assertThat(caller.isDone()).isEqualTo(full == gate);
        }
    }

    @Test
    void aDatabaseThatIsHungFromTheStartShedsAfterFiveSeconds() {
        Traffic traffic = simulation.traffic(gate, () -> Traffic.HUNG).burst(100);
        simulation.run(seconds(60));
        assertThat(traffic.started).as("the limit, and the tests of the stall").isEqualTo(32 + 16);
        assertThat(traffic.shed).isEqualTo(52);
        assertThat(traffic.longestWait).isBetween(seconds(5), millis(5_050));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 300})
    void aDatabaseThatHangsLaterShedsAfterASecondOrTenTypicalLoads(int loadMillis) {
        Traffic traffic = simulation
                .traffic(simulation.gate(16), () -> millis(loadMillis))
                .burst(16);
        simulation.run(seconds(1));
        traffic.loadTime = () -> Traffic.HUNG;
        traffic.burst(20);
        simulation.run(seconds(60));

        long wait = Math.max(seconds(1), 10 * millis(loadMillis));
        assertThat(traffic.shed).isEqualTo(4);
        assertThat(traffic.longestWait).isBetween(wait, wait + millis(50));
        assertThat(traffic.lastRefusal)
                .isInstanceOf(OverloadedException.class)
                .hasMessageContainingAll("'products'", "limit of 16", "maxConcurrentLoads");
    }
}

package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Priority.BACKGROUND;
import static dev.seawall.internal.gate.Priority.CALLER;
import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static dev.seawall.internal.gate.Traffic.newKey;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GateFairnessTest {
    private final Simulation simulation = new Simulation();

    @Test
    void aHungCacheLeavesASlotForTheOthers() {
        Gate gate = simulation.gate(8);
        Traffic fast = simulation.traffic(gate, () -> millis(5));
        Traffic hung = simulation.traffic(gate, () -> Traffic.HUNG).threads(64);
        simulation.run(seconds(1));
        fast.threads(4);
        simulation.run(seconds(10));
        assertThat(hung.running).isEqualTo(7);
        assertThat(fast.shed).isZero();
        assertThat(fast.longestWait).isLessThanOrEqualTo(millis(20));
    }

    @Test
    void theTestsOfAStallDoNotUseUpTheOtherCachesSlots() {
        Gate gate = simulation.gate(0);
        Traffic fast = simulation.traffic(gate, () -> millis(5));
        simulation.traffic(gate, () -> Traffic.HUNG).burst(64);
        simulation.run(seconds(2));
        assertThat(gate.running()).isGreaterThan(gate.limit());
        assertThat(fast.burst(10).running).isEqualTo(4);
    }

    @Test
    void aCacheIsServedEvenIfAHungOneHoldsTheWholeLimit() {
        Gate gate = simulation.gate(0);
        simulation.traffic(gate, () -> Traffic.HUNG).burst(64);
        assertThat(gate.running()).isEqualTo(gate.limit());
        assertThat(simulation.traffic(gate, () -> millis(5)).burst(2).running).isEqualTo(1);
    }

    @Test
    void busyCachesShareTheSlotsEvenly() {
        Gate gate = simulation.gate(16);
        Traffic slow = simulation.traffic(gate, () -> seconds(1)).threads(60);
        Traffic fast = simulation.traffic(gate, () -> millis(5)).threads(60);
        simulation.run(seconds(5));
        assertThat(slow.running).isEqualTo(7);
        assertThat(fast.running).isEqualTo(7);
    }

    @Test
    void cachesTakeTurnsAtASingleSlot() {
        Gate gate = simulation.gate(1);
        Traffic fast = simulation.traffic(gate, () -> millis(1)).burst(10);
        simulation.run(seconds(1));
        simulation.traffic(gate, () -> seconds(2)).threads(5);
        fast.threads(1);
        simulation.run(seconds(30));
        assertThat(fast.shed).isZero();
        assertThat(fast.longestWait).isEqualTo(seconds(2));
    }

    @Test
    void aCallerOvertakesBackgroundLoadsOfAnyCache() {
        Gate gate = simulation.gate(1);
        Lane products = gate.lane("products", failure -> false);
        Permit held = products.enter(CALLER, newKey()).join();
        CompletableFuture<Permit> refresh =
                gate.lane("prices", failure -> false).enter(BACKGROUND, newKey());
        CompletableFuture<Permit> caller = products.enter(CALLER, newKey());

        held.release(null);
        assertThat(caller).isCompleted();
        assertThat(refresh).isNotDone();
        caller.join().release(null);
        assertThat(refresh).isCompleted();
    }

    @Test
    void backgroundLoadsHoldAtMostHalfOfTheSlots() {
        Gate gate = simulation.gate(8);
        Lane lane = gate.lane("products", failure -> false);
        assertThat(Stream.generate(() -> lane.enter(BACKGROUND, newKey()))
                        .limit(8)
                        .filter(Future::isDone))
                .hasSize(4);
        assertThat(lane.enter(CALLER, newKey())).isCompleted();
    }
}

package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Priority.BACKGROUND;
import static dev.seawall.internal.gate.Priority.CALLER;
import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static dev.seawall.internal.gate.Traffic.newKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.OverloadedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GatePermitTest {
    private final Simulation simulation = new Simulation();
    private final Gate gate = simulation.gate(1);
    private final Lane lane = gate.lane("products", failure -> false);
    private final Permit held = lane.enter(CALLER, newKey()).join();

    @Test
    void onlyTheFirstReturnOfAPermitCounts() {
        CompletableFuture<Permit> second = lane.enter(CALLER, newKey());
        CompletableFuture<Permit> third = lane.enter(CALLER, newKey());
        held.release(null);
        held.release(null);
        held.abandon();
        assertThat(second).isCompleted();
        assertThat(third).isNotDone();
    }

    @Test
    void aCancelledWaiterLeavesTheQueue() {
        lane.enter(CALLER, newKey()).cancel(false);
        assertThat(gate.queued()).isZero();
        held.release(null);
        assertThat(gate.running()).isZero();
    }

    @Test
    void aWaiterCancelledBetweenItsGrantAndItsCompletionLeaksNoPermit() {
        CompletableFuture<Permit> second = lane.enter(CALLER, newKey());
        CompletableFuture<Permit> third = lane.enter(CALLER, newKey());
        CompletableFuture<Boolean> cancelled = second.thenApply(permit -> {
            permit.release(null);
            return gate.running() == 1 && third.cancel(false);
        });
        held.release(null);
        assertThat(cancelled).isCompletedWithValue(true);
        assertThat(gate.running()).isZero();
    }

    @Test
    void aNestedLoadPassesAFullGateAndFreesNoSlot() {
        CompletableFuture<Permit> waiter = lane.enter(CALLER, newKey());
        lane.nested(newKey()).release(null);
        assertThat(gate.running()).isEqualTo(1);
        assertThat(waiter).isNotDone();
    }

    @Test
    void aFullQueueShedsAtOnceAndDrainsWithoutRecursion() {
        List<CompletableFuture<Void>> loads = Stream.generate(
                        () -> lane.enter(CALLER, newKey()).thenAccept(permit -> permit.release(null)))
                .limit(Gate.MAX_QUEUED_CALLERS)
                .toList();
        assertThatThrownBy(() -> lane.enter(CALLER, newKey()).getNow(null))
                .cause()
                .isInstanceOf(OverloadedException.class)
                .hasMessageContainingAll("65536 loads are already waiting", "maxConcurrentLoads");

        held.release(null);
        assertThat(loads).allMatch(load -> load.isDone() && !load.isCompletedExceptionally());
        assertThat(gate.running()).isZero();
    }

    @Test
    void callbacksRunOutsideTheLock() {
        CompletableFuture<Integer> seenByAnotherThread = lane.enter(CALLER, newKey())
                .thenApply(permit -> CompletableFuture.supplyAsync(gate::running)
                        .orTimeout(10, TimeUnit.SECONDS)
                        .join());
        held.release(null);
        assertThat(seenByAnotherThread).isCompletedWithValue(1);
    }

    @Test
    void theTimerRestsWhenNobodyWaits() {
        lane.enter(CALLER, newKey()).cancel(false);
        simulation.run(seconds(1));
        assertThat(simulation.isIdle()).isTrue();
    }

    @Test
    void closingFailsWaitersAndNewcomers() {
        CompletableFuture<Permit> waiter = lane.enter(BACKGROUND, newKey());
        gate.close();
        held.release(null);
        assertThatThrownBy(() -> waiter.getNow(null)).hasCauseInstanceOf(IllegalStateException.class);
        assertThat(lane.enter(CALLER, newKey())).isCompletedExceptionally();
        assertThatThrownBy(() -> lane.nested(newKey())).isInstanceOf(IllegalStateException.class);
        assertThat(gate.running() + gate.queued()).isZero();
    }

    @Test
    void nobodyWaitsWithoutATimerToKeepTheDeadline() {
        CompletableFuture<Permit> waiter = lane.enter(CALLER, newKey());
        simulation.timer.shutdown();
        simulation.run(millis(100));
        assertThat(waiter).isCompletedExceptionally();
        assertThat(lane.enter(CALLER, newKey())).isCompletedExceptionally();
    }

    @Test
    void racingThreadsNeverExceedTheCapAndLeakNothing() throws Exception {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try (Gate shared = new Gate(new GateSettings(2, 0, false), timer, () -> 0, new Peers(() -> 1, () -> 0))) {
            List<Lane> lanes = List.of(shared.lane("a", failure -> false), shared.lane("b", failure -> false));
            AtomicInteger loading = new AtomicInteger();
            List<Callable<Integer>> workers = new ArrayList<>();
            for (int seed = 0; seed < 8; seed++) {
                Random random = new Random(seed);
                workers.add(() -> mostLoadsSeen(lanes, loading, random));
            }
            for (Future<Integer> worker : threads.invokeAll(workers)) {
                assertThat(worker.get()).isBetween(1, 2);
            }
            assertThat(shared.running() + shared.queued()).isZero();
        } finally {
            threads.shutdownNow();
            timer.shutdownNow();
        }
    }

    private static int mostLoadsSeen(List<Lane> lanes, AtomicInteger loading, Random random) throws Exception {
        int most = 0;
        for (int i = 0; i < 2_000; i++) {
            CompletableFuture<Permit> entry =
                    lanes.get(random.nextInt(2)).enter(random.nextInt(4) == 0 ? BACKGROUND : CALLER, newKey());
            if (random.nextBoolean() && entry.cancel(false)) {
                continue;
            }
            Permit permit = entry.get(30, TimeUnit.SECONDS);
            most = Math.max(most, loading.incrementAndGet());
            loading.decrementAndGet();
            permit.release(null);
        }
        return most;
    }
}

package dev.seawall.internal.gate;

import static dev.seawall.support.Fleet.rows;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Healthy traffic that a gate could mistake for overload, through the public API with default settings. */
class GateIncidentsTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void otherKeysLoadWhileOneKeepsTimingOut() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .fallback(id -> "fallback")
                .build(id -> {
                    if (id == 0) {
                        throw new TimeoutException();
                    }
                    return "row";
                });

        for (long id = 1; id <= 10; id++) {
            for (int i = 0; i < 20; i++) {
                assertThat(cache.get(0L)).isEqualTo("fallback");
            }
            assertThat(cache.get(id)).isEqualTo("row");
        }
        assertThat(cache.stats().shedLoads()).isPositive();
        assertThat(cache.stats().breakerOpen()).isFalse();
    }

    @Test
    void twoThousandCallersOfALoaderThatTakes200MillisAreAllServed() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "unused");
        Executor later = delayedExecutor(200, MILLISECONDS, Runnable::run);

        List<CompletableFuture<String>> reads = LongStream.range(0, 2_000)
                .mapToObj(id -> cache.getAsync(id, key -> supplyAsync(() -> "row", later)))
                .toList();

        assertThat(reads).map(CompletableFuture::join).containsOnly("row");
    }

    @Test
    void underACapLoadsOnAThreadPoolUseTheSlotOfTheLoadThatHandedThemOver() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(2));
        Table table = new Table().with(1_000, "inner").with(1_001, "inner");
        SeawallCache<Long, String> cache = rows(node).build(table);
        CyclicBarrier capIsReached = new CyclicBarrier(2);

        List<CompletableFuture<String>> reads = LongStream.range(0, 2)
                .mapToObj(id -> fleet.call(() -> cache.get(id, key -> {
                    capIsReached.await();
                    Executor pool = node.currentLoad().propagateTo(task -> new Thread(task).start());
                    return supplyAsync(() -> cache.get(key + 1_000), pool).join();
                })))
                .toList();

        assertThat(reads).map(CompletableFuture::join).containsOnly("inner");
    }

    @Test
    void loadsThatWaitForLoadsOnAThreadPoolAreAllAnswered() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(id -> "inner");
        CountDownLatch allArrived = new CountDownLatch(1);

        List<CompletableFuture<String>> reads = LongStream.range(0, 64)
                .mapToObj(id -> fleet.call(() -> cache.get(id, key -> {
                    allArrived.await();
                    return fleet.call(() -> cache.get(key + 1_000)).join();
                })))
                .toList();
        await().pollInterval(1, MILLISECONDS)
                .until(() -> node.stats().runningLoads() + node.stats().queuedLoads() == 64);
        allArrived.countDown();

        assertThat(reads).map(CompletableFuture::join).containsOnly("inner");
    }
}

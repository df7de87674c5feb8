package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.BulkLoader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Style;
import dev.seawall.support.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Warm-up, merged misses and hot keys. */
class WarmUpTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private final List<Set<Long>> batches = new CopyOnWriteArrayList<>();
    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final BulkLoader<Long, String> bulk = keys -> {
        batches.add(Set.copyOf(keys));
        Hold hold = holds.poll();
        if (hold != null) {
            hold.stopHere();
        }
        return keys.stream().collect(Collectors.toMap(id -> id, id -> "row " + id));
    };

    @Test
    void nodesThatWarmUpTogetherShareTheWorkAndSpreadTheExpiries() {
        SeawallCache<Long, String> slow = rows(fleet.node()).bulkLoader(bulk).build();
        SeawallCache<Long, String> quick = rows(fleet.node()).bulkLoader(bulk).build();
        List<Hold> firstLoads = List.of(hold(), hold());
        CompletableFuture<Long> bySlow = fleet.call(() -> slow.warmUp(ids(5000)));
        firstLoads.forEach(Hold::awaitReached);
        List<Long> progress = new ArrayList<>();

        long byQuick = quick.warmUp(ids(5000), progress::add);
        firstLoads.forEach(Hold::release);

        assertThat(List.of(bySlow.join(), byQuick)).containsExactly(400L, 4600L);
        assertThat(batches).hasSize(25);
        assertThat(progress).isSorted().endsWith(5000L);
        assertThat(quick.getAll(ids(5000).toList(), keys -> Map.of())).hasSize(5000);
        List<Long> left =
                ids(200).map(id -> (Long) fleet.redis().call("TTL", keyOf(id))).toList();
        assertThat(Collections.max(left) - Collections.min(left)).isGreaterThan(200);
    }

    @Test
    void aWarmUpPassesTheGateAndWaitsWhenItIsShed() {
        SeawallCache<Long, String> cache = rows(fleet.node(
                        fleet.builder().maxConcurrentLoads(2).maxLoadsPerSecond(100)))
                .build(table);
        LongStream.range(0, 100).forEach(id -> table.put(id, "row"));

        assertThat(cache.warmUp(ids(100))).isEqualTo(100);

        assertThat(table.loads()).isEqualTo(100);
        assertThat(table.mostAtOnce()).as("half of the slots").isOne();
    }

    @Test
    void aLoadersFailureEndsAWarmUp() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> {
            throw new IllegalStateException("down");
        });

        assertThatThrownBy(() -> cache.warmUp(ids(1000))).hasMessage("down");
        assertThat(cache.stats().loads()).isLessThan(20);
    }

    @ParameterizedTest
    @EnumSource
    void concurrentMissesMergeIntoFewBulkLoads(Style style) {
        Seawall node = fleet.node();
        CountDownLatch allHaveMissed = new CountDownLatch(1);
        SeawallCache<Long, String> cache = rows(node)
                .mergeMisses()
                .bulkLoader(keys -> {
                    allHaveMissed.await();
                    return bulk.load(keys);
                })
                .build();
        CyclicBarrier together = new CyclicBarrier(100);

        List<CompletableFuture<String>> reads = ids(100).map(id -> fleet.call(() -> {
                    assertThatCode(together::await).doesNotThrowAnyException();
                    return style.get(cache, id);
                }))
                .toList();
        await().until(() -> node.stats().heldLeases() == 100);
        allHaveMissed.countDown();

        assertThat(reads)
                .map(CompletableFuture::join)
                .containsExactlyElementsOf(ids(100).map(id -> "row " + id).toList());
        assertThat(batches).hasSizeLessThan(50);
        assertThat(batches.stream().flatMap(Set::stream)).hasSize(100);
    }

    @Test
    void slowMergedLoadsDoNotHoldUpOtherKeys() {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).mergeMisses().bulkLoader(bulk).build();
        List<Hold> slow = List.of(hold(), hold());
        CompletableFuture<String> first = cache.getAsync(1L);
        slow.get(0).awaitReached();
        CompletableFuture<String> second = cache.getAsync(2L);
        slow.get(1).awaitReached();

        assertThat(cache.get(3L)).isEqualTo("row 3");

        slow.forEach(Hold::release);
        assertThat(List.of(first.join(), second.join())).containsExactly("row 1", "row 2");
    }

    @Test
    void aMissInsideAWriteIsLoadedAloneOnItsOwnThread() {
        CountDownLatch writing = new CountDownLatch(20);
        SeawallCache<Long, String> cache = rows(fleet.node())
                .mergeMisses()
                .bulkLoader(keys -> {
                    writing.await();
                    bulk.load(keys);
                    return keys.stream()
                            .collect(Collectors.toMap(
                                    id -> id, id -> Thread.currentThread().getName()));
                })
                .build();

        List<CompletableFuture<Boolean>> onOwnThread = ids(20).map(id -> fleet.call(() -> cache.write(-1 - id, () -> {
                    writing.countDown();
                    return cache.get(id).equals(Thread.currentThread().getName());
                })))
                .toList();

        assertThat(onOwnThread).map(CompletableFuture::join).containsOnly(true);
        assertThat(batches).hasSize(20);
    }

    @Test
    void hotKeysFollowTheTraffic() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "row");
        Random random = new Random(1);
        assertThat(cache.hotKeys(3)).isEmpty();

        IntStream.range(0, 5000).forEach(read -> cache.get(99L));
        assertThat(cache.hotKeys(3)).containsExactly(entry(99L, 1.0));
        for (int read = 0; read < 1_000_000; read++) {
            int draw = random.nextInt(100);
            cache.get(draw < 40 ? 1L : draw < 55 ? 2L : 100L + draw);
        }

        assertThat(cache.hotKeys(2).keySet()).containsExactly(1L, 2L);
        assertThat(cache.hotKeys(1).get(1L)).isBetween(0.3, 0.5);
    }

    @Test
    void aWarmUpFromAReplicaLastsBeyondTheLag() {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).replicaLag(ofMillis(300)).bulkLoader(bulk).build();

        assertThat(cache.warmUp(ids(1000))).isEqualTo(1000);
        letRedisClockRun(ofMillis(400));

        assertThat(cache.getAll(ids(1000).toList(), keys -> Map.of())).hasSize(1000);
    }

    @Test
    void theFirstReadsWeighNoMoreThanLaterOnes() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "row");

        IntStream.range(0, 50_000).forEach(read -> cache.get(read < 2000 ? 1L : 2L));

        assertThat(cache.hotKeys(1).get(2L)).isGreaterThan(0.9);
    }

    private Hold hold() {
        Hold hold = new Hold();
        holds.add(hold);
        return hold;
    }

    private static Stream<Long> ids(int count) {
        return LongStream.range(0, count).boxed();
    }
}

package dev.seawall.internal.local;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallMetrics;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How the caches of a node share its budget. */
class LocalBudgetTest {
    private static final long BUDGET = 1 << 20;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();

    @Test
    void oneCacheCanHaveAllOfIt() {
        SeawallCache<Long, String> cache = texts(node(64 << 20), "large").build(id -> "x".repeat(500_000));

        read(cache, 80);

        assertThat(cache.stats().localEntries()).isEqualTo(80);
        assertThat(cache.stats().localBytes()).isGreaterThan(32 << 20);
    }

    @Test
    void itIsAMeter() {
        MeterRegistry registry = new SimpleMeterRegistry();

        new SeawallMetrics(node(BUDGET)).bindTo(registry);

        assertThat(registry.get("seawall.local.budget").gauge().value()).isEqualTo(BUDGET);
    }

    @Test
    void aCacheInUseTakesTheRoomOfAnIdleOneAndKeepsItThroughAScan() {
        Seawall node = node(BUDGET);
        SeawallCache<Long, String> idle = texts(node, "idle").build(LocalBudgetTest::text);
        SeawallCache<Long, String> hot = texts(node, "hot").build(LocalBudgetTest::text);
        read(idle, 200);
        assertThat(idle.stats().localBytes()).isGreaterThan(BUDGET * 3 / 4);

        // Popularity is estimated by hashes that differ in each run, and so does the number of rounds that this takes.
        for (int round = 0; round < 100 && hot.stats().localEntries() < 57; round++) {
            read(hot, 60);
            ticker.advance(ofMillis(60));
        }
        read(texts(node, "scanned").build(LocalBudgetTest::text), 200);

        assertThat(hot.stats().localEntries()).isGreaterThan(50);
        assertThat(idle.stats().localBytes()).isLessThan(BUDGET / 3);
        assertThat(node.stats().localBytes()).isLessThanOrEqualTo(BUDGET);
    }

    @Test
    void cachesWithCapsOfTheirOwnAreWithinItTogether() {
        Seawall node = node(BUDGET);
        List<SeawallCache<Long, String>> caches = IntStream.range(0, 6)
                .mapToObj(i ->
                        texts(node, "tenant-" + i).maxLocalBytes(BUDGET / 3).build(LocalBudgetTest::text))
                .toList();

        caches.forEach(cache -> read(cache, 50));

        assertThat(caches).allMatch(cache -> cache.stats().localBytes() <= BUDGET / 3);
        assertThat(node.stats().localBytes())
                .isBetween(BUDGET * 3 / 4, BUDGET)
                .isEqualTo(caches.stream()
                        .mapToLong(cache -> cache.stats().localBytes())
                        .sum());
    }

    @Test
    void absentKeysOfOneCacheDoNotPushOutTheValuesOfAnother() {
        Seawall node = node(BUDGET);
        SeawallCache<Long, String> values = texts(node, "values").build(LocalBudgetTest::text);
        SeawallCache<Long, String> flooded =
                texts(node, "flooded").bulkLoader(keys -> Map.of()).build();
        read(values, 80);

        flooded.getAll(new Random(1).longs(2000).boxed().toList());
        fleet.awaitFills();

        assertThat(values.stats().localEntries()).isEqualTo(80);
        await().until(() -> flooded.stats().localBytes() <= BUDGET / 8);
    }

    @Test
    void aTagStillCountsWhenTheCopyThatBroughtItHasGone() {
        SeawallCache<Long, String> cache =
                texts(node(BUDGET), "tagged").tags(id -> List.of("shop")).build(id -> "row");
        read(cache, 2);
        long ofTwo = cache.stats().localBytes();

        cache.invalidate(0L);
        await().until(() -> {
            cache.get(2L);
            return cache.stats().localEntries() == 2;
        });
        fleet.awaitFills();

        // The last few bytes are those of the name, which the next copy makes up for.
        assertThat(cache.stats().localBytes()).isBetween(ofTwo - 150, ofTwo);
    }

    @Test
    void racingReadsWritesAndEvictionsLeaveTheWholeOfItForLater() {
        Seawall node = node(BUDGET / 4);
        List<SeawallCache<Long, byte[]>> caches = LongStream.of(BUDGET / 8, Long.MAX_VALUE)
                .mapToObj(cap -> node.cache("blobs-" + cap, Long.class, byte[].class)
                        .maxLocalBytes(cap)
                        .tags(id -> List.of("group:" + id % 7))
                        .build(id -> id % 5 == 0 ? null : new byte[3000]))
                .toList();
        IntStream.range(0, 4)
                .mapToObj(seed -> fleet.run(() -> readAndWrite(caches, new Random(seed))))
                .toList()
                .forEach(CompletableFuture::join);
        fleet.awaitFills();

        caches.forEach(SeawallCache::clear);

        await().until(() -> node.stats().localBytes() == 0);
        SeawallCache<Long, String> later = texts(node, "later").build(LocalBudgetTest::text);
        read(later, 21);
        assertThat(later.stats().localEntries()).isEqualTo(21);
    }

    private static void readAndWrite(List<SeawallCache<Long, byte[]>> caches, Random random) {
        for (int i = 0; i < 600; i++) {
            SeawallCache<Long, byte[]> cache = caches.get(random.nextInt(caches.size()));
            long id = random.nextInt(1 + random.nextInt(100));
            if (random.nextInt(10) == 0) {
                cache.invalidate(id);
            } else {
                cache.get(id);
            }
        }
    }

    private Seawall node(long budget) {
        return fleet.node(
                ticker.drive(fleet.builder().redisTimeout(ofSeconds(30)).localBudget(budget)));
    }

    private static SeawallCache.Builder<Long, String> texts(Seawall node, String name) {
        return node.cache(name, Long.class, String.class).maxStaleness(ofMinutes(5));
    }

    private static String text(long id) {
        return "x".repeat(10_000) + id;
    }

    private void read(SeawallCache<Long, String> cache, int keys) {
        LongStream.range(0, keys).forEach(cache::get);
        fleet.awaitFills();
    }
}

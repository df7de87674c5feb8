package dev.seawall.internal.refresh;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.pace;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Style;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Refresh ahead, the grace time, pins, and TTLs per entry. */
class RefreshTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private static final ThreadLocal<String> tenant = new ThreadLocal<>();

    @Test
    void aHotKeyPassesTenTtlsOnFourNodesWithNoWaitAndOneLoadPerRefresh() {
        Duration ttl = ofMillis(1500);
        AtomicInteger version = new AtomicInteger();
        List<SeawallCache<Long, String>> caches = Stream.generate(
                        () -> rows(fleet.node()).ttl(ttl).refreshAhead(0.6).build(id -> {
                            table.load(id);
                            Thread.sleep(200);
                            return "v" + version.incrementAndGet();
                        }))
                .limit(4)
                .toList();
        caches.get(0).get(1L);
        fleet.awaitFills();
        Set<String> seen = new HashSet<>();

        for (long end = System.nanoTime() + ttl.toNanos() * 10; System.nanoTime() < end; pace(ofMillis(5))) {
            caches.forEach(cache -> seen.add(cache.get(1L)));
        }

        long refreshes =
                caches.stream().mapToLong(cache -> cache.stats().refreshes()).sum();
        System.out.printf("%d loads, %d refreshes, %d versions seen%n", table.loads(), refreshes, seen.size());
        assertThat(caches.stream().mapToLong(cache -> cache.stats().misses()).sum())
                .as("reads that waited")
                .isOne();
        assertThat(caches)
                .allSatisfy(cache -> assertThat(cache.stats().refusedFills()).isZero());
        assertThat(table.loads()).isBetween(11, seen.size() + 1).isLessThanOrEqualTo(25);
    }

    @Test
    void aRefreshThatAWriteOvertookIsNotStored() {
        SeawallCache<Long, String> cache = dueAtOnce(fleet.node()).build(table);
        cache.get(1L);
        Hold refresh = table.holdNextLoad();
        await().until(() -> cache.get(1L) != null && table.loads() == 2);
        refresh.awaitReached();

        cache.write(1L, () -> table.put(1, "new"));
        refresh.release();

        await().until(() -> cache.stats().refusedFills() == 1);
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aFailedRefreshFreesItsLeaseKeepsTheValueAndIsNotRetriedAtOnce() {
        AtomicInteger calls = new AtomicInteger();
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = dueAtOnce(node).build(id -> {
            if (calls.incrementAndGet() == 2) {
                throw new IOException("down");
            }
            return "v" + calls.get();
        });
        cache.get(1L);

        await().until(() -> cache.get(1L).equals("v1") && cache.stats().loadFailures() == 1);
        await().during(ofMillis(200))
                .until(() -> cache.get(1L).equals("v1") && node.stats().heldLeases() == 0);

        await().until(() -> !cache.get(1L).equals("v1"));
    }

    @ParameterizedTest
    @EnumSource
    void aRefreshRunsInTheContextOfItsReader(Style style) {
        SeawallCache<Long, String> cache = dueAtOnce(fleet.node())
                .maxLocalBytes(style == Style.ASYNC ? 0 : 1 << 20)
                .refreshContext(reload -> {
                    String captured = tenant.get();
                    return () -> as(captured, reload);
                })
                .build(id -> "for " + tenant.get());
        cache.getAll(List.of(1L, 2L), keys -> Map.of(1L, "first", 2L, "first"));

        await().pollInSameThread().until(() -> {
            as("odd", () -> style.get(cache, 1L));
            as("even", () -> style.get(cache, 2L));
            return Stream.of(1L, 2L).map(cache::getIfPresent).noneMatch("first"::equals);
        });

        assertThat(Stream.of(1L, 2L).map(cache::getIfPresent)).containsExactly("for odd", "for even");
    }

    @Test
    void keysThatAreReadOnceAreNeverRefreshed() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .ttl(ofSeconds(1))
                .refreshAhead()
                .bulkLoader(keys -> keys.stream().collect(Collectors.toMap(id -> id, id -> "row")))
                .build();

        cache.getAll(LongStream.range(0, 1000).boxed().toList());
        await().until(() -> (Long) fleet.redis().call("DBSIZE") < 10);

        assertThat(cache.stats().loads()).isOne();
    }

    @Test
    void withinTheGraceTimeAnExpiredValueIsServedWhileOneNodeReloads() {
        SeawallCache<Long, String> cache = graceful(fleet.node());
        SeawallCache<Long, String> other = graceful(fleet.node());
        cache.get(1L);
        fleet.awaitFills();
        table.put(1, "new");
        Hold reload = table.holdNextLoad();
        letRedisClockRun(ofMillis(300));

        assertThat(List.of(cache.lookup(1L), other.lookup(1L))).containsOnly(new Answer<>("old", Answer.Origin.STALE));
        reload.awaitReached();
        assertThat(List.of(cache.get(1L), other.get(1L))).containsOnly("old");
        assertThat(table.loads()).isEqualTo(2);
        reload.release();

        await().until(() -> cache.get(1L).equals("new") && other.get(1L).equals("new"));
    }

    @Test
    void aWrittenKeyGetsNoGraceAndNorDoesOneThatIsTooOld() {
        SeawallCache<Long, String> cache = graceful(fleet.node());
        SeawallCache<Long, String> brief = fleet.node()
                .cache("brief", Long.class, String.class)
                .ttl(ofMillis(100))
                .expiryGrace(ofMillis(100))
                .build(table);
        cache.get(1L);
        brief.get(1L);
        fleet.awaitFills();
        letRedisClockRun(ofMillis(300));

        cache.write(1L, () -> table.put(1, "new"));

        assertThat(List.of(cache.get(1L), brief.get(1L))).containsOnly("new");
    }

    @Test
    void aPinnedKeyStaysLoadedThroughExpiryEvictionAndWrites() {
        SeawallCache<Long, String> cache = rows(fleet.node()).ttl(ofSeconds(2)).build(table);
        SeawallCache<Long, String> witness = rows(fleet.node()).build();

        cache.pin(1L);
        await().until(() -> witness.getIfPresent(1L) != null);
        await().until(() -> {
            assertThat(witness.getIfPresent(1L)).isNotNull();
            return table.loads() == 3;
        });

        table.put(1, "flushed");
        fleet.redis().call("FLUSHALL");
        await().until(() -> "flushed".equals(witness.getIfPresent(1L)));
        witness.write(1L, () -> table.put(1, "new"));
        await().until(() -> "new".equals(witness.getIfPresent(1L)));

        cache.unpin(1L);
        await().until(() -> witness.getIfPresent(1L) == null);
    }

    @Test
    void eachEntryCanHaveItsOwnTtl() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .ttlPerEntry((id, value) -> id == 3 ? null : ofMinutes(id * 60))
                .build(id -> "row");

        LongStream.range(0, 4).forEach(cache::get);

        assertThat(cache.getIfPresent(0L)).isNull();
        assertThat((Long) fleet.redis().call("TTL", keyOf(1))).isBetween(3200L, 3600L);
        assertThat((Long) fleet.redis().call("TTL", keyOf(2))).isBetween(6400L, 7200L);
        assertThat((Long) fleet.redis().call("TTL", keyOf(3))).isBetween(520L, 600L);
    }

    @Test
    void aLoaderThatCameWithACallInsideAWriteIsNotUsedForARefresh() {
        SeawallCache<Long, String> cache = dueAtOnce(fleet.node()).build();
        cache.get(1L, table);
        fleet.awaitFills();
        letRedisClockRun(ofMillis(150));

        cache.write(2L, () -> cache.get(1L, id -> "uncommitted"));

        await().during(ofMillis(300)).until(() -> cache.stats().loads() == 1);
    }

    @Test
    void aKeyThatItsReaderReusesDuringTheRefreshIsNotStored() {
        Hold refresh = new Hold();
        AtomicInteger loads = new AtomicInteger();
        Seawall node = fleet.node();
        SeawallCache<byte[], String> cache = node.cache("arrays", byte[].class, String.class)
                .ttl(ofSeconds(100))
                .ttlJitter(0)
                .refreshAhead(0.999)
                .build(key -> {
                    if (loads.incrementAndGet() == 2) {
                        refresh.stopHere();
                    }
                    return "row " + key[0];
                });
        byte[] buffer = {1};
        await().until(() -> cache.get(buffer) != null && loads.get() == 2);

        buffer[0] = 2;
        refresh.release();
        await().until(() -> node.stats().heldLeases() == 0);

        await().during(ofMillis(200)).until(() -> "row 1".equals(cache.getIfPresent(new byte[] {1})));
    }

    @Test
    void aProvisionalValueGetsNoGrace() {
        Function<Seawall, SeawallCache<Long, String>> build = node ->
                rows(node).replicaLag(ofMillis(300)).expiryGrace(ofMinutes(5)).build(table);
        SeawallCache<Long, String> cache = build.apply(fleet.node());
        cache.get(1L);
        fleet.awaitFills();
        table.put(1, "new");

        letRedisClockRun(ofMillis(400));

        assertThat(build.apply(fleet.node()).getIfPresent(1L)).isNull();
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aSlowCacheDoesNotHoldUpTheReloadsOfAnother() {
        Seawall node = fleet.node();
        CompletableFuture<String> slow = new CompletableFuture<>();
        SeawallCache<Long, String> stuck =
                node.cache("slow", Long.class, String.class).buildAsync(id -> slow);
        SeawallCache<Long, String> cache = rows(node).build(table);
        LongStream.range(0, 50).forEach(stuck::pin);

        cache.pin(1L);

        await().until(() -> cache.getIfPresent(1L) != null);
        slow.complete("row");
    }

    @Test
    void aPinThatIsNeverStoredBacksOff() {
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> cache = rows(fleet.node(ticker.drive(fleet.builder())))
                .ttl(ofSeconds(2))
                .ttlPerEntry((id, value) -> Duration.ZERO)
                .build(table);

        ticker.stop();
        AtomicInteger steps = new AtomicInteger();

        cache.pin(1L);
        ticker.advanceUntil(ofMillis(50), () -> steps.incrementAndGet() > 0 && table.loads() >= 5);

        ticker.resume();
        assertThat(steps.get() * 50)
                .as("ms, with rests of 0.1, 0.2, 0.4 and 0.8 s")
                .isGreaterThanOrEqualTo(1500);
        assertThat(cache.stats().refreshes()).isZero();
    }

    private static SeawallCache.Builder<Long, String> dueAtOnce(Seawall node) {
        return rows(node).ttl(ofSeconds(100)).ttlJitter(0).refreshAhead(0.999);
    }

    private SeawallCache<Long, String> graceful(Seawall node) {
        return rows(node).ttl(ofMillis(300)).expiryGrace(ofMinutes(1)).build(table);
    }

    private static void as(String name, Runnable action) {
        tenant.set(name);
        try {
            action.run();
        } finally {
            tenant.remove();
        }
    }
}

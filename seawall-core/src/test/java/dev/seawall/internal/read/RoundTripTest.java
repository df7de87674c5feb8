package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Style;
import dev.seawall.support.Table;
import dev.seawall.testkit.RoundTrips;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One command returns the value or grants the lease, and nobody waits for the fill. */
class RoundTripTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "one");

    @ParameterizedTest
    @EnumSource
    void aMissWaitsForOneRoundTrip(Style style) {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        SeawallCache<Long, String> cache = inUse(rows(nodeOn(trips)).build(table));

        assertThat(trips.count(() -> style.get(cache, 1L))).isOne();
    }

    @Test
    void soDoesAMissAfterAWriteOrAClear() {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        Seawall node = nodeOn(trips);
        SeawallCache<Long, String> cache = inUse(rows(node).build(table));
        SeawallCache<Long, String> writer = rows(fleet.node()).build(table);
        cache.get(1L);
        hitInRedis(writer, cache);

        writer.invalidate(1L);
        Fleet.awaitHeartbeat(node);
        int loads = table.loads();
        assertThat(trips.count(() -> cache.get(1L))).isOne();

        cache.clear();
        cache.get(2L);
        assertThat(trips.count(() -> cache.get(1L))).isOne();
        assertThat(table.loads()).isEqualTo(loads + 3);
    }

    @Test
    void soDoesAMissUnderNewTagsAndUnderKnownOnes() {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        Seawall node = nodeOn(trips);
        SeawallCache<Long, String> cache =
                inUse(rows(node).tags(id -> List.of("a" + id % 2, "b" + id % 2)).build(table));

        for (long id : List.of(1L, 3L, 5L)) {
            assertThat(trips.count(() -> cache.get(id))).as("key %d", id).isOne();
            fleet.awaitFills();
            Fleet.awaitHeartbeat(node);
        }
    }

    @ParameterizedTest
    @EnumSource
    void soDoAHundredMissesInOneCall(Style style) {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        SeawallCache<Long, String> cache = inUse(rows(nodeOn(trips))
                .bulkLoader(ids -> ids.stream().collect(Collectors.toMap(Function.identity(), id -> "row")))
                .build());
        List<Long> ids = LongStream.range(1, 101).boxed().toList();

        assertThat(trips.count(() -> assertThat(style.getAll(cache, ids)).hasSize(100)))
                .isOne();
    }

    @Test
    void aSurpriseMissAfterALongRunOfHitsWaitsForTwo() {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        SeawallCache<Long, String> cache = inUse(rows(nodeOn(trips)).build(table));
        hitInRedis(rows(fleet.node()).build(table), cache);

        assertThat(trips.count(() -> cache.get(1L))).isEqualTo(2);
        assertThat(trips.count(() -> cache.get(2L))).isOne();
    }

    @Test
    void aLeaseThatWasGrantedBeforeItsTagsWereKnownIsWaitedFor() {
        List<Seawall> nodes = List.of(fleet.node(), fleet.node());
        SeawallCache<Long, String> knowing =
                rows(nodes.get(0)).tags(id -> List.of("all")).build(table);
        knowing.get(2L);
        knowing.get(3L);
        SeawallCache<Long, String> loader =
                rows(fleet.node()).tags(id -> List.of("all")).build(table);
        SeawallCache<Long, String> newcomer =
                rows(nodes.get(1)).tags(id -> List.of("all")).build(table);
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> loading = loader.getAsync(1L);
        hold.awaitReached();
        int loads = table.loads();

        List<CompletableFuture<String>> waiting = List.of(knowing.getAsync(1L), newcomer.getAsync(1L));
        nodes.forEach(Fleet::awaitHeartbeat);
        hold.release();

        assertThat(waiting).map(CompletableFuture::join).containsOnly(loading.join());
        assertThat(table.loads()).isEqualTo(loads);
    }

    @Test
    void suchALeaseIsNotWaitedForAfterAWriteOfItsTag() {
        Seawall writer = fleet.node();
        SeawallCache<Long, String> hasty = rows(writer)
                .tags(id -> List.of("all"))
                .fallback(id -> "busy")
                .waitersTakeFallback()
                .build(table);
        SeawallCache<Long, String> loader = inUse(rows(fleet.node())
                .tags(id -> List.of(id == 0 ? "other" : "all"))
                .build(table));
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> loading = loader.getAsync(1L);
        hold.awaitReached();
        // Behind the lease's first renewal on the same connection.
        loader.getIfPresent(2L);

        table.put(1, "two");
        writer.invalidateTag("all");

        assertThat(hasty.get(1L)).isEqualTo("two");
        hold.release();
        loading.join();
    }

    @Test
    void aValueThatAnotherNodeStoredIsAHit() {
        rows(fleet.node()).build(table).get(1L);
        fleet.awaitFills();
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        int loads = table.loads();

        assertThat(cache.get(1L)).isEqualTo("one");

        assertThat(table.loads()).isEqualTo(loads);
        assertThat(cache.stats().redisHits()).isEqualTo(1);
    }

    @Test
    void anotherNodesLoadIsWaitedFor() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> loading = other.getAsync(1L);
        hold.awaitReached();
        int loads = table.loads();
        long tracked = fleet.info("tracking_total_items");

        CompletableFuture<String> waiting = cache.getAsync(1L);
        await().until(() -> fleet.info("tracking_total_items") > tracked);
        hold.release();

        assertThat(waiting.join()).isEqualTo(loading.join());
        assertThat(table.loads()).isEqualTo(loads);
    }

    @Test
    void aLoadThatAWriteOvertookIsNotStored() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> loading = cache.getAsync(1L);
        hold.awaitReached();

        // A lease of the same shape as the first, which only its token tells apart.
        table.put(1, "two");
        fleet.redis().call("DEL", keyOf(1));
        Hold second = table.holdNextLoad();
        CompletableFuture<String> reloading = other.getAsync(1L);
        second.awaitReached();
        hold.release();
        loading.join();
        second.release();

        assertThat(reloading.join()).isEqualTo("two");
        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("two");
    }

    @Test
    void aStaleValueInRedisStillStandsInForAFailedLoad() {
        rows(fleet.node())
                .ttl(ofMillis(50))
                .serveStaleFor(ofMinutes(1))
                .build(table)
                .get(1L);
        fleet.awaitFills();
        Fleet.letRedisClockRun(ofMillis(60));
        SeawallCache<Long, String> cache =
                rows(fleet.node()).serveStaleFor(ofMinutes(1)).build(table);

        assertThat(cache.get(1L, id -> {
                    throw new IllegalStateException("down");
                }))
                .isEqualTo("one");
    }

    @Test
    void aValueInItsGraceIsServedWhileItIsReloaded() {
        rows(fleet.node())
                .ttl(ofMillis(50))
                .expiryGrace(ofMinutes(1))
                .build(table)
                .get(1L);
        fleet.awaitFills();
        Fleet.letRedisClockRun(ofMillis(60));
        SeawallCache<Long, String> cache =
                rows(fleet.node()).expiryGrace(ofMinutes(1)).build(table);
        table.put(1, "reloaded");

        assertThat(cache.get(1L)).isEqualTo("one");

        await().until(() -> cache.get(1L).equals("reloaded"));
    }

    @Test
    void aFullRedisStillGivesItsValues() {
        rows(fleet.node()).build(table).get(1L);
        SeawallCache<Long, String> cache = inUse(rows(fleet.node()).build(table));
        table.put(2, "two");
        fleet.redis().call("CONFIG", "SET", "maxmemory-policy", "noeviction");
        fleet.redis().call("CONFIG", "SET", "maxmemory", "1");

        assertThat(cache.get(2L)).isEqualTo("two");
        assertThat(cache.get(1L)).isEqualTo("one");

        assertThat(cache.stats().redisHits()).isOne();
    }

    /** A wide window, so that the time for which replies are held ages nothing. */
    private static SeawallCache.Builder<Long, String> rows(Seawall node) {
        return Fleet.rows(node).maxStaleness(ofMinutes(1));
    }

    private Seawall nodeOn(RoundTrips trips) {
        return fleet.node(patient(Seawall.builder().redis(trips.uri())));
    }

    /** The first read of a cache also learns its generation, and sends the scripts. */
    private static SeawallCache<Long, String> inUse(SeawallCache<Long, String> cache) {
        cache.get(0L);
        return cache;
    }

    private static void hitInRedis(SeawallCache<Long, String> filler, SeawallCache<Long, String> reader) {
        LongStream.range(100, 140).forEach(filler::get);
        LongStream.range(100, 140).forEach(reader::get);
    }
}

package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cache that has met only empty keys asks for a lease without reading first. */
class ColdCacheTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "one");

    @Test
    void aMissReadsOnceLess() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        long before = fleet.info("keyspace_misses");
        chill(cache);
        long whileFindingOut = fleet.info("keyspace_misses") - before;

        LongStream.range(1000, 1100).forEach(cache::get);

        assertThat(whileFindingOut).isGreaterThanOrEqualTo(32);
        assertThat(fleet.info("keyspace_misses") - before - whileFindingOut).isLessThan(10);
    }

    @Test
    void aValueThatAnotherNodeStoredIsAHit() {
        rows(fleet.node()).build(table).get(1L);
        SeawallCache<Long, String> cache = chill(rows(fleet.node()).build(table));
        int loads = table.loads();

        assertThat(cache.get(1L)).isEqualTo("one");

        assertThat(table.loads()).isEqualTo(loads);
        assertThat(cache.stats().redisHits()).isEqualTo(1);
    }

    @Test
    void anotherNodesLoadIsWaitedFor() {
        SeawallCache<Long, String> cache = chill(rows(fleet.node()).build(table));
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
        SeawallCache<Long, String> cache = chill(rows(fleet.node()).build(table));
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
        Fleet.pass(ofMillis(60));
        SeawallCache<Long, String> cache =
                chill(rows(fleet.node()).serveStaleFor(ofMinutes(1)).build(table));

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
        Fleet.pass(ofMillis(60));
        SeawallCache<Long, String> cache =
                chill(rows(fleet.node()).expiryGrace(ofMinutes(1)).build(table));
        table.put(1, "reloaded");

        assertThat(cache.get(1L)).isEqualTo("one");

        await().until(() -> cache.get(1L).equals("reloaded"));
    }

    @Test
    void aFullRedisStillGivesItsValues() {
        rows(fleet.node()).build(table).get(1L);
        SeawallCache<Long, String> cache = chill(rows(fleet.node()).build(table));
        table.put(2, "two");
        fleet.redis().call("CONFIG", "SET", "maxmemory-policy", "noeviction");
        fleet.redis().call("CONFIG", "SET", "maxmemory", "1");

        assertThat(cache.get(2L)).isEqualTo("two");
        assertThat(cache.get(1L)).isEqualTo("one");

        assertThat(cache.stats().redisHits()).isOne();
    }

    private static SeawallCache<Long, String> chill(SeawallCache<Long, String> cache) {
        LongStream.range(100, 140).forEach(cache::get);
        return cache;
    }
}

package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.Loader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A read asks for the entry and its lease at once, so trouble with one must not cost it the other. */
class GetOrLeaseTest {
    private static final Loader<Long, String> DOWN = id -> {
        throw new IllegalStateException("down");
    };

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old");

    @Test
    void aKeyIsStoredAgainAfterAWriteOfItsTagThoughARoundTripOutlastsTheWindow() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(patient(Seawall.builder().redis(link.uri())));
        SeawallCache<Long, String> cache =
                rows(node).tags(id -> List.of("all")).maxStaleness(ofMillis(10)).build(table);
        SeawallCache<Long, String> near =
                rows(fleet.node()).tags(id -> List.of("all")).build(table);
        List<Long> ids = List.of(1L, 2L, 3L);
        ids.forEach(id -> table.put(id, "old"));
        near.getAll(ids);
        fleet.awaitFills();
        ids.forEach(id -> table.put(id, "new"));
        node.invalidateTag("all");
        link.delay(ofMillis(15));

        assertThat(ids).map(cache::get).containsOnly("new");
        int loads = table.loads();
        assertThat(ids).map(cache::get).containsOnly("new");

        assertThat(table.loads()).isEqualTo(loads);
    }

    @Test
    void aReadThatFailsOnTheExpiredValueGivesUpItsLease() {
        storeAndLetExpire();
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = servingStale(node)
                .ttlPerEntry((id, row) -> {
                    throw new IllegalStateException("no TTL");
                })
                .build(table);

        assertThatThrownBy(() -> cache.get(1L)).hasMessageContaining("no TTL");

        Fleet.awaitHeartbeat(node);
        assertThat(node.stats().heldLeases()).isZero();
    }

    @Test
    void aReadThatCannotLearnItsTagsGivesUpItsLease() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).tags(id -> List.of("all")).build(table);
        fleet.redis().call("ACL", "SETUSER", "default", "resetkeys", "~seawall:rows:*", "~seawall::[^t]*");

        assertThat(cache.get(1L)).isEqualTo("old");

        Fleet.awaitHeartbeat(node);
        assertThat(fleet.redis().call("EXISTS", keyOf(1))).isEqualTo(0L);
    }

    @Test
    void aFullRedisStillGivesItsStaleValueForAFailedLoad() {
        storeAndLetExpire();
        SeawallCache<Long, String> cache = servingStale(fleet.node()).build(table);
        cache.get(0L);
        fillRedis();

        assertThat(cache.get(1L, DOWN)).isEqualTo("old");
    }

    @Test
    void aFullRedisStillTellsThatAWriteReplacedTheStaleValue() {
        storeAndLetExpire();
        SeawallCache<Long, String> cache = servingStale(fleet.node()).build(table);
        SeawallCache<Long, String> writer = servingStale(fleet.node()).build(table);
        assertThat(cache.get(1L, DOWN)).isEqualTo("old");
        writer.invalidate(1L);
        fillRedis();

        assertThatThrownBy(() -> cache.get(1L, DOWN)).hasMessageContaining("down");
    }

    private void storeAndLetExpire() {
        servingStale(fleet.node()).ttl(ofMillis(50)).build(table).get(1L);
        fleet.awaitFills();
        Fleet.letRedisClockRun(ofMillis(60));
    }

    private void fillRedis() {
        fleet.redis().call("CONFIG", "SET", "maxmemory-policy", "noeviction");
        fleet.redis().call("CONFIG", "SET", "maxmemory", "1");
    }

    private static SeawallCache.Builder<Long, String> servingStale(Seawall node) {
        return rows(node).serveStaleFor(ofMinutes(1));
    }
}

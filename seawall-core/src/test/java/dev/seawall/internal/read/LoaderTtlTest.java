package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.LoadContext;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a loader or a put says of its values' lives. */
class LoaderTtlTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aBulkLoaderDecidesForEachKey() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).ttlJitter(0).build();

        Map<Long, String> found = cache.getAll(List.of(1L, 2L, 3L, 4L, 5L), ids -> {
            LoadContext load = node.currentLoad();
            load.expireAfter(ofHours(1));
            load.expireAfter(2L, ofHours(2));
            load.doNotCache(3L);
            load.expireAfter(5L, ofSeconds(15));
            return Map.of(1L, "a", 2L, "b", 3L, "c");
        });
        fleet.awaitFills();

        assertThat(found).containsOnlyKeys(1L, 2L, 3L);
        assertThat(secondsLeft(1)).isBetween(3500L, 3600L);
        assertThat(secondsLeft(2)).isBetween(7100L, 7200L);
        assertThat(cache.lookupIfPresent(3L)).isNull();
        assertThat(secondsLeft(4)).as("no such row").isBetween(16L, 30L);
        assertThat(secondsLeft(5)).as("no such row, with a short TTL").isBetween(1L, 15L);
    }

    @Test
    void aPutTakesItsScopesTtl() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).ttlJitter(0).build();

        try (WriteScope write = node.beginWrite()) {
            write.awaitEnd().expireAfter(ofHours(2)).put(cache, 1L, "a");
        }

        assertThat(secondsLeft(1)).isBetween(7100L, 7200L);
    }

    @Test
    void aShortLivedValueIsNotDueForARefreshFromTheStart() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node)
                .ttl(ofHours(1))
                .refreshAhead()
                .build(id -> {
                    node.currentLoad().expireAfter(ofSeconds(60));
                    return "a";
                });

        await().during(ofMillis(300))
                .until(() -> cache.get(1L) != null && cache.stats().loads() == 1);
    }

    @Test
    void fourShapesWithTtlsOfTheirOwnLieSideBySideAndTheEntryStopsGrowing() {
        Seawall node = fleet.node();
        List<Object> values = List.of(1.0f, "a", 1L, true, 1);
        List<SeawallCache<Long, ?>> shapes = values.stream()
                .<SeawallCache<Long, ?>>map(value -> shapeOf(node, value.getClass(), value))
                .toList();

        shapes.forEach(cache -> cache.get(1L));
        fleet.awaitFills();

        assertThat(shapes).map(cache -> cache.getIfPresent(1L) != null).containsExactly(false, true, true, true, true);
        String entry = new String(fleet.redis().callForBytes("GET", keyOf(1)), ISO_8859_1);
        assertThat(entry.split("TTL:", -1)).as("around four records").hasSize(5);
    }

    private static <V> SeawallCache<Long, V> shapeOf(Seawall node, Class<V> type, Object value) {
        return node.cache("rows", Long.class, type)
                .maxLocalBytes(0)
                .ttlPerEntry((id, row) -> ofHours(1))
                .build(id -> type.cast(value));
    }

    private long secondsLeft(long id) {
        return (Long) fleet.redis().call("TTL", keyOf(id));
    }
}

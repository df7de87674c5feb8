package dev.seawall;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BadInputTest {
    @RegisterExtension
    final Logs logs = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @Test
    void aNullKeyIsRefusedEverywhereBeforeAnythingRuns() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        List<Runnable> calls = List.of(
                () -> cache.get(null),
                () -> cache.getIfPresent(null),
                () -> cache.getAll(Arrays.asList(1L, null)),
                () -> cache.getAsync(null).join(),
                () -> cache.invalidate(null),
                () -> cache.write(null, () -> table.put(1, "new")));

        assertThat(calls).allSatisfy(call -> assertRefused(call, "key is null"));
        assertThat(table.loads()).isZero();
        assertThat(cache.get(1L)).isEqualTo("old");
    }

    @Test
    void nonsensicalAndConflictingCacheSettingsNameTheirOption() {
        Seawall node = fleet.node();

        assertRefused(() -> rows(node).ttl(Duration.ZERO), "ttl is 0s");
        assertRefused(() -> rows(node).ttl(ofSeconds(Long.MAX_VALUE)), "3650 days");
        assertRefused(() -> rows(node).maxStaleness(ofMillis(-1)), "maxStaleness");
        assertRefused(() -> rows(node).replicaLag(ofMillis(-1)), "replicaLag");
        assertRefused(() -> rows(node).ttlJitter(Double.NaN), "ttlJitter");
        assertRefused(() -> rows(node).maxLocalBytes(-1), "maxLocalBytes");
        assertRefused(() -> Seawall.builder().localBudget(-1), "localBudget");
        assertRefused(() -> rows(node).maxValueBytes(0).build(), "maxValueBytes");
        assertRefused(() -> rows(node).absentTtl(ofMinutes(11)).build(), "absentTtl is longer than ttl");
        assertRefused(() -> rows(node).fallbackAfter(ofSeconds(1)).build(), "Set fallback or serveStaleFor");
        assertRefused(() -> rows(node).waitersTakeFallback().build(), "Set fallback");
        assertRefused(
                () -> rows(node)
                        .codec(Codec.json(String.class))
                        .allowTypes(UUID.class)
                        .build(),
                "allowTypes");
        assertRefused(() -> node.cache(" ", Long.class, String.class), "cache name is empty");
        assertRefused(() -> node.cache("a\nb", Long.class, String.class), "control character");
        assertRefused(() -> node.cache("threads", Long.class, Thread.class).build(), "Thread");

        assertThat(rows(node).build().name())
                .as("a refused build takes no name")
                .isEqualTo("rows");
        assertRefused(() -> rows(node).build(), "a cache named 'rows' already");
    }

    @Test
    void nonsensicalAndConflictingNodeSettingsNameTheirOption() {
        assertRefused(() -> Seawall.builder().build(), "No Redis is set");
        assertRefused(() -> Seawall.connect("localhost:6379"), "must start with redis://");
        assertRefused(() -> Seawall.builder().namespace(""), "namespace is empty");
        assertRefused(() -> Seawall.builder().maxConcurrentLoads(0), "maxConcurrentLoads");
        assertRefused(() -> Seawall.builder().maxLoadsPerSecond(0), "maxLoadsPerSecond");
        assertRefused(() -> Seawall.builder().redisTimeout(Duration.ZERO), "redisTimeout");
        assertRefused(
                () -> fleet.builder()
                        .maxLoadsPerSecond(1)
                        .maxFleetLoadsPerSecond(1)
                        .build(),
                "Keep one");
        assertRefused(() -> fleet.builder().sentinelPassword("secret").build(), "names no Sentinel");
    }

    @Test
    void aValueThatCannotBeStoredGoesToItsCallerAndIsCountedAndLoggedOnce() {
        record Task(Runnable callback) {}
        Task task = new Task(() -> {});
        SeawallCache<Long, Object> cache = fleet.node()
                .cache("objects", Long.class, Object.class)
                .fallback(id -> "hides nothing")
                .build(id -> task);

        assertThat(cache.get(1L)).isSameAs(task);
        assertThat(cache.get(1L)).isSameAs(task);
        assertThat(logs.with("not cached")).singleElement().asString().contains("'objects'", "Task.callback", "lambda");
        assertThat(cache.stats().uncacheableValues()).isEqualTo(2);
    }

    @Test
    void aCacheWithNoLoaderAndALoadContextWithNoLoadSaySo() {
        Seawall node = fleet.node();

        assertThatThrownBy(() -> rows(node).build().get(1L)).hasMessageContaining("has no loader");
        assertThatThrownBy(node::currentLoad).hasMessageContaining("No load is running");
    }

    private static void assertRefused(Runnable call, String message) {
        assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}

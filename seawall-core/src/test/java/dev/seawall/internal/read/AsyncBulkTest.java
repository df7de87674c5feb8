package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.LoadException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Style;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The asynchronous calls that take many keys. */
class AsyncBulkTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final List<Set<Long>> batches = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @EnumSource
    void theCachesLoaderGetsTheMissingKeysTogetherAndServesSingleReads(Style style) {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).asyncBulkLoader(this::oddRows).build();

        assertThat(style.get(cache, 1L)).isEqualTo("row 1");
        assertThat(style.getAll(cache, List.of(3L, 2L, 1L))).containsExactly(entry(3L, "row 3"), entry(1L, "row 1"));
        assertThat(style.getAll(cache, List.of(1L, 2L, 3L))).containsOnlyKeys(1L, 3L);

        assertThat(batches).containsExactly(Set.of(1L), Set.of(2L, 3L));
    }

    @Test
    void aCallsLoaderTakesThePlaceOfTheCaches() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "the cache's");

        assertThat(cache.getAllAsyncWith(List.of(1L, 2L), this::oddRows).join()).containsExactly(entry(1L, "row 1"));
        assertThat(cache.getAllAsync(List.of(1L, 3L), keys -> Map.of(3L, "blocking"))
                        .join())
                .containsExactly(entry(1L, "row 1"), entry(3L, "blocking"));
    }

    @Test
    void aLoadLastsUntilItsStageCompletesAndAWriteMeanwhileKeepsThatKeyOut() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build();
        CompletableFuture<Map<Long, String>> stage = new CompletableFuture<>();
        CompletableFuture<Map<Long, String>> read = cache.getAllAsyncWith(List.of(1L, 2L), keys -> {
            batches.add(keys);
            return stage;
        });
        await().until(() -> !batches.isEmpty());

        cache.invalidate(1L);
        assertThat(node.stats()).extracting("runningLoads").isEqualTo(1);
        stage.complete(Map.of(1L, "old", 2L, "old"));

        assertThat(read.join()).containsOnlyKeys(1L, 2L);
        assertThat(cache.getIfPresent(1L)).isNull();
        assertThat(cache.getIfPresent(2L)).isEqualTo("old");
    }

    @Test
    void aLoaderThatFailsOrGivesNothingFailsTheReadAndCachesNothing() {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).maxLoadTime(ofMillis(100)).build();
        List<Long> keys = List.of(1L, 2L);

        assertThatThrownBy(cache.getAllAsyncWith(keys, missing -> failedFuture(new IOException()))::join)
                .hasCauseInstanceOf(LoadException.class)
                .hasRootCauseInstanceOf(IOException.class);
        assertThatThrownBy(cache.getAllAsyncWith(keys, missing -> null)::join)
                .hasMessageContaining("null instead of a CompletionStage");
        assertThatThrownBy(cache.getAllAsyncWith(keys, missing -> completedFuture(null))::join)
                .hasMessageContaining("Return an empty map");
        assertThatThrownBy(cache.getAllAsyncWith(keys, missing -> new CompletableFuture<>())::join)
                .hasRootCauseInstanceOf(TimeoutException.class);

        assertThat(keys)
                .allSatisfy(key -> assertThat(cache.lookupIfPresent(key)).isNull());
    }

    @Test
    void invalidateAllAsyncEvictsItsKeysOnEveryNodeBeforeItCompletesUnderStrong() {
        SeawallCache<Long, String> writer =
                rows(fleet.node()).consistency(Consistency.STRONG).build();
        SeawallCache<Long, String> reader =
                rows(fleet.node()).consistency(Consistency.STRONG).build();
        List<Long> keys = List.of(1L, 2L, 3L);
        keys.forEach(key -> reader.get(key, id -> "old"));

        assertThatThrownBy(() -> writer.invalidateAllAsync(Arrays.asList(3L, null)))
                .isInstanceOf(IllegalArgumentException.class);
        writer.invalidateAllAsync(List.of()).join();
        writer.invalidateAllAsync(List.of(1L, 2L)).join();

        assertThat(keys.stream().map(key -> reader.get(key, id -> "new"))).containsExactly("new", "new", "old");
    }

    private CompletableFuture<Map<Long, String>> oddRows(Set<Long> keys) {
        batches.add(keys);
        return CompletableFuture.supplyAsync(
                () -> keys.stream().filter(id -> id % 2 == 1).collect(Collectors.toMap(id -> id, id -> "row " + id)));
    }
}

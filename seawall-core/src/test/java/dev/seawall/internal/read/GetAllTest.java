package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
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
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GetAllTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private final List<Set<Long>> batches = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @EnumSource
    void theBulkLoaderGetsOnlyTheMissingKeys(Style style) {
        List<Long> all = ids(100);
        bulk(fleet.node()).getAll(all.subList(3, 100));
        SeawallCache<Long, String> cache = bulk(fleet.node());
        cache.getAll(all.subList(50, 100));
        batches.clear();

        Map<Long, String> found = style.getAll(cache, all);

        assertThat(batches).containsExactly(Set.of(0L, 1L, 2L));
        assertThat(found.keySet()).containsExactlyElementsOf(all);
        assertThat(cache.stats()).extracting("localHits", "redisHits", "misses").containsExactly(50L, 97L, 3L);
    }

    @ParameterizedTest
    @EnumSource
    void absentRowsAreLeftOutAndRepeatedKeysLoadOnce(Style style) {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table.with(3, "three"));

        assertThat(style.getAll(cache, List.of(3L, 2L, 1L, 3L))).containsExactly(entry(3L, "three"), entry(1L, "old"));
        assertThat(style.getAll(cache, List.of(2L))).isEmpty();
        assertThat(style.getAll(cache, List.of())).isEmpty();
        assertThat(table.loads()).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource
    void twentyThousandKeysWorkWithEitherKindOfLoader(Style style) {
        Seawall node = fleet.node();
        SeawallCache<Long, String> single =
                node.cache("single", Long.class, String.class).build(id -> "row");

        assertThat(style.getAll(bulk(node), ids(20_000))).hasSize(20_000);
        assertThat(style.getAll(single, ids(3_000))).hasSize(3_000);
        assertThat(batches).map(Set::size).containsExactly(5000, 5000, 5000, 5000);
    }

    @Test
    void itFillsItsOwnLeasesBeforeItWaitsForOthers() {
        SeawallCache<Long, String> holder = rows(fleet.node()).build(table);
        SeawallCache<Long, String> cache = bulk(fleet.node());
        Hold load = table.holdNextLoad();
        CompletableFuture<String> held = holder.getAsync(1L);
        load.awaitReached();

        CompletableFuture<Map<Long, String>> all = fleet.call(() -> cache.getAll(List.of(1L, 2L)));
        await().until(() -> holder.getIfPresent(2L) != null);
        load.release();

        assertThat(all.join()).containsExactly(entry(1L, held.join()), entry(2L, "row 2"));
        assertThat(batches).containsExactly(Set.of(2L));
    }

    @Test
    void overlappingCallsInOppositeOrdersLoadEachKeyOnce() {
        List<SeawallCache<Long, String>> caches = List.of(bulk(fleet.node()), bulk(fleet.node()));

        IntStream.range(0, 8)
                .mapToObj(seed -> fleet.call(() -> {
                    List<Long> keys = new ArrayList<>(ids(500));
                    Collections.shuffle(keys, new Random(seed));
                    return caches.get(seed % 2).getAll(keys);
                }))
                .toList()
                .forEach(call -> assertThat(call.join()).hasSize(500));

        assertThat(batches.stream().flatMap(Set::stream)).hasSize(500);
    }

    @Test
    void aWriteDuringABulkLoadKeepsOnlyItsOwnKeyOut() {
        SeawallCache<Long, String> writer = rows(fleet.node()).build();
        SeawallCache<Long, String> cache = rows(fleet.node()).build();

        cache.getAll(List.of(1L, 2L), keys -> {
            writer.invalidate(1L);
            return Map.of(1L, "old", 2L, "old", 3L, "not asked for");
        });

        await().until(() -> cache.stats().refusedFills() == 1 && cache.stats().localEntries() == 1);
        assertThat(Stream.of(1L, 2L, 3L).map(cache::getIfPresent)).containsExactly(null, "old", null);
    }

    @ParameterizedTest
    @EnumSource
    void aFailedBulkLoadFreesEveryLease(Style style) {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).bulkLoader(keys -> null).build();

        assertThatThrownBy(() -> style.getAll(cache, ids(10))).hasMessageContaining("Return an empty map");
        fleet.awaitFills();
        assertThat(ids(10)).allMatch(id -> fleet.redis().callForBytes("GET", keyOf(id)) == null);
    }

    @Test
    void afterOneFailureNoMoreKeysAreLoaded() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> {
            throw new IllegalStateException("down");
        });

        assertThatThrownBy(() -> cache.getAll(ids(50))).hasMessage("down");
        assertThat(cache.stats().loads()).isOne();
    }

    @Test
    void aSlowBulkLoadDoesNotHoldUpAKeyThatItOnlyWaitsFor() {
        SeawallCache<Long, String> holder = rows(fleet.node()).build(table);
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        Hold remote = table.holdNextLoad();
        CompletableFuture<String> held = holder.getAsync(1L);
        remote.awaitReached();
        Hold own = new Hold();
        CompletableFuture<Map<Long, String>> all = fleet.call(() -> cache.getAll(List.of(1L, 2L), keys -> {
            own.stopHere();
            return Map.of();
        }));
        own.awaitReached();
        remote.release();

        assertThat(cache.getAsync(1L)).succeedsWithin(ofSeconds(10)).isEqualTo(held.join());

        own.release();
        assertThat(all.join()).containsOnlyKeys(1L);
    }

    @Test
    void aBulkLoaderMayReturnArraysOfItsOwnAsKeys() {
        SeawallCache<byte[], String> cache = fleet.node()
                .cache("arrays", byte[].class, String.class)
                .bulkLoader(keys -> keys.stream().collect(Collectors.toMap(key -> key.clone(), key -> "row")))
                .build();

        assertThat(cache.get(new byte[] {1})).isEqualTo("row");
    }

    @Test
    void slowLoadsBehindAFallbackDoNotAllStartAtOnce() {
        CompletableFuture<String> slow = new CompletableFuture<>();
        SeawallCache<Long, String> cache = rows(fleet.node())
                .fallback(id -> "fallback")
                .fallbackAfter(ofMillis(100))
                .buildAsync(id -> slow);

        assertThat(cache.lookupAll(ids(500)).values())
                .hasSize(500)
                .containsOnly(new Answer<>("fallback", Answer.Origin.FALLBACK));

        assertThat(cache.stats().loads()).isLessThanOrEqualTo(8);
        slow.complete("row");
    }

    @Test
    void oneRowOfABulkLoadMayReadAnotherButNotItself() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        AtomicReference<BulkLoader<Long, String>> circular = new AtomicReference<>();
        circular.set(keys -> cache.getAll(keys, circular.get()));

        assertThat(cache.getAll(List.of(1L, 2L), keys -> Map.of(1L, "old", 2L, "child of " + cache.get(1L))))
                .containsEntry(2L, "child of old");
        assertThatThrownBy(() -> cache.getAll(List.of(3L, 4L), circular.get()))
                .hasMessageContaining("reads the key that it is loading");
    }

    private SeawallCache<Long, String> bulk(Seawall node) {
        return rows(node)
                .bulkLoader(keys -> {
                    batches.add(Set.copyOf(keys));
                    return keys.stream().collect(Collectors.toMap(id -> id, id -> "row " + id));
                })
                .build();
    }

    private static List<Long> ids(int count) {
        return LongStream.range(0, count).boxed().toList();
    }
}

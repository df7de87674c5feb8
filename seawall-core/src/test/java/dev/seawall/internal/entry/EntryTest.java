package dev.seawall.internal.entry;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Values on their way through Redis and the local copies. */
class EntryTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    record Before(long id, String name) {}

    record After(long id, String name, int stock) {}

    static final class Node {
        Node next;
    }

    @Test
    void theStoredFormatIsFixed() {
        fleet.node();
        fleet.redis()
                .call("HSET", "seawall::generations", "epoch", "0000000000000002:1", "c:rows", "0000000000000003:1");
        SeawallCache<Long, String> reader = rows(fleet.node()).build(table);
        reader.get(1L);
        fleet.awaitFills();

        String stored = HexFormat.of().formatHex(fleet.redis().callForBytes("GET", keyOf(1)));

        assertThat(stored).matches("e0" + "00000041" + "b8c9e438" + "[0-9a-f]{12}" + "006f6ce4");
    }

    @Test
    void garbageOrAHashUnderTheKeyIsACountedMissThatHeals() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "row");
        fleet.redis().call("SET", keyOf(1), "garbage");
        fleet.redis().call("HSET", keyOf(2), "a", "hash");
        fleet.redis().call("SET", keyOf(3), "");
        rows(fleet.node()).build(id -> "row").get(4L);
        fleet.awaitFills();
        byte[] entry = fleet.redis().callForBytes("GET", keyOf(4));
        entry[15] = (byte) 0xFF;
        fleet.redis().call("SET".getBytes(UTF_8), keyOf(4).getBytes(UTF_8), entry);

        assertThat(Stream.of(1L, 2L, 3L, 4L).map(cache::get)).containsOnly("row");
        fleet.awaitFills();

        assertThat(cache.stats().undecodableEntries()).isEqualTo(4);
        assertThat(rows(fleet.node()).build().getAll(List.of(1L, 2L, 3L, 4L), keys -> Map.of()))
                .hasSize(4);
    }

    @Test
    void randomBytesThatLookLikeAnEntryHeal() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "row");
        SeawallCache<Long, String> witness = rows(fleet.node()).build();
        Random random = new Random(7);

        for (long id = 0; id < 500; id++) {
            byte[] noise = new byte[1 + random.nextInt(80)];
            random.nextBytes(noise);
            noise[0] |= (byte) 0xE0;
            fleet.redis().call("SET".getBytes(UTF_8), keyOf(id).getBytes(UTF_8), noise);

            assertThat(cache.get(id)).isEqualTo("row");
            fleet.awaitFills();
            assertThat(witness.getIfPresent(id)).isEqualTo("row");
            assertThat((Long) fleet.redis().call("PTTL", keyOf(id))).isPositive();
        }
    }

    @Test
    void garbageUnderSeawallsOwnKeysHeals() {
        fleet.redis().call("SET", "seawall::generations", "garbage");
        fleet.redis().call("LPUSH", "seawall::members", "garbage");
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        cache.get(1L);
        fleet.awaitFills();
        fleet.redis().call("HSET", "seawall::generations", "epoch", "garbage");

        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("old");
        fleet.awaitFills();
        assertThat(rows(fleet.node()).build().getIfPresent(1L)).isEqualTo("old");
    }

    @Test
    void twoShapesLiveSideBySideAndAWriteRemovesBoth() {
        Function<Seawall, SeawallCache<Long, Before>> oldBuild =
                node -> node.cache("rows", Long.class, Before.class).build(id -> new Before(id, table.load(id)));
        Function<Seawall, SeawallCache<Long, After>> newBuild =
                node -> node.cache("rows", Long.class, After.class).build(id -> new After(id, table.load(id), 5));
        SeawallCache<Long, Before> before = oldBuild.apply(fleet.node());

        assertThat(before.get(1L)).isEqualTo(new Before(1, "old"));
        assertThat(newBuild.apply(fleet.node()).get(1L)).isEqualTo(new After(1, "old", 5));
        assertThat(oldBuild.apply(fleet.node()).get(1L)).isEqualTo(new Before(1, "old"));
        assertThat(newBuild.apply(fleet.node()).get(1L)).isEqualTo(new After(1, "old", 5));
        assertThat(table.loads()).isEqualTo(2);

        before.write(1L, () -> table.put(1, "new"));
        assertThat(newBuild.apply(fleet.node()).get(1L).name()).isEqualTo("new");
    }

    @Test
    void aCallerThatChangesItsListAffectsNobodyElse() {
        SeawallCache<Long, List<String>> cache = fleet.node()
                .cache("lists", Long.class, new TypeToken<List<String>>() {})
                .build(id -> new ArrayList<>(List.of("a")));

        cache.get(1L).add("by the loading caller");
        cache.get(1L).add("by a later caller");

        assertThat(cache.get(1L)).containsExactly("a");
    }

    @Test
    void immutableValuesAndThoseOfACacheThatOptsInAreShared() {
        Seawall node = fleet.node();
        SeawallCache<Long, Before> records =
                node.cache("records", Long.class, Before.class).build(id -> new Before(id, "a"));
        SeawallCache<Long, int[]> arrays =
                node.cache("arrays", Long.class, int[].class).shareValues().build(id -> new int[1]);

        assertThat(records.get(1L)).isSameAs(records.get(1L));
        assertThat(arrays.get(1L)).isSameAs(arrays.get(1L));
    }

    @Test
    void aValueOverTheLimitOrTooDeepIsReturnedAndNotCached() {
        Seawall node = fleet.node();
        SeawallCache<Long, byte[]> blobs =
                node.cache("blobs", Long.class, byte[].class).build(size -> new byte[size.intValue()]);
        SeawallCache<Long, Node> chains = node.cache("chains", Long.class, Node.class)
                .build(depth -> {
                    Node head = null;
                    for (int i = 0; i < depth; i++) {
                        Node link = new Node();
                        link.next = head;
                        head = link;
                    }
                    return head;
                });

        assertThat(blobs.get(9L << 20)).hasSize(9 << 20);
        assertThat(blobs.get(7L << 20)).hasSize(7 << 20);
        assertThat(chains.get(100_000L)).isNotNull();

        assertThat(blobs.getIfPresent(9L << 20)).isNull();
        assertThat(blobs.getIfPresent(7L << 20)).isNotNull();
        assertThat(chains.getIfPresent(100_000L)).isNull();
        assertThat(blobs.stats().uncacheableValues()).isOne();
    }

    @Test
    void localCopiesStayWithinTheirBytes() {
        SeawallCache<Long, byte[]> cache = fleet.node()
                .cache("blobs", Long.class, byte[].class)
                .maxLocalBytes(1 << 20)
                .build(id -> new byte[50_000]);

        LongStream.range(0, 200).forEach(cache::get);

        await().until(() ->
                cache.stats().localBytes() <= 1 << 20 && cache.stats().localEntries() <= 21);
        LongStream.range(0, 200).forEach(cache::get);
        assertThat(cache.stats().loads()).isEqualTo(200);
    }

    @Test
    void namesAndKeysThatLookAlikeDoNotCollide() {
        Seawall node = fleet.node();
        SeawallCache<String, String> plain =
                node.cache("a", String.class, String.class).build(key -> "plain " + key);
        SeawallCache<String, String> colon =
                node.cache("a:b", String.class, String.class).build(key -> "colon " + key);
        List<String> keys = List.of("b:c", "c", "", "{x}", "')); redis.call('FLUSHALL') --", "缓存", "k".repeat(5000));

        for (String key : keys) {
            assertThat(plain.get(key)).isEqualTo("plain " + key);
            assertThat(colon.get(key)).isEqualTo("colon " + key);
        }
    }

    @Test
    void aLocalHitOnASharedValueAllocatesNothing() {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).maxStaleness(ofMinutes(5)).build(table);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int reads = 1_000_000;
        cache.get(1L);

        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < reads; i++) {
            cache.get(1L);
        }
        long bytes = threads.getCurrentThreadAllocatedBytes() - before;

        // Caffeine hands its read buffer to the sweeper now and then, which takes a task object.
        assertThat((double) bytes / reads).isLessThan(4);
        assertThat(cache.stats().localHits()).isEqualTo(reads);
    }

    @Test
    void longKeysCountTowardsThoseBytes() {
        SeawallCache<String, String> cache = fleet.node()
                .cache("texts", String.class, String.class)
                .maxLocalBytes(1 << 20)
                .build(key -> "row");

        IntStream.range(0, 200).forEach(i -> cache.get("k".repeat(50_000) + i));

        await().until(() -> cache.stats().localEntries() <= 20);
    }

    @Test
    void theWaitersOfAnUncacheableValueLoadSideBySide() {
        CyclicBarrier waiters = new CyclicBarrier(3);
        CompletableFuture<byte[]> first = new CompletableFuture<>();
        SeawallCache<Long, byte[]> cache = fleet.node()
                .cache("blobs", Long.class, byte[].class)
                .maxValueBytes(10)
                .build(id -> {
                    waiters.await(20, SECONDS);
                    return new byte[100];
                });
        CompletableFuture<byte[]> leader = cache.getAsync(1L, id -> first);
        List<CompletableFuture<byte[]>> others =
                Stream.generate(() -> cache.getAsync(1L)).limit(3).toList();

        first.complete(new byte[100]);

        assertThat(others)
                .map(CompletableFuture::join)
                .allMatch(value -> value != leader.join() && value.length == 100);
    }
}

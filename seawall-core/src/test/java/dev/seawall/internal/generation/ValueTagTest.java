package dev.seawall.internal.generation;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Invalidation;
import dev.seawall.LoadContext;
import dev.seawall.Loader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.WriteScope;
import dev.seawall.support.Deployment;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RoundTrips;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags that loaders and puts name. The window is minutes long unless a test sets it, so no copy ends of old age. */
class ValueTagTest {
    private static final String SHOP = "shop:7";
    private static final String SHOP_KEY = "seawall::tag:shop%3A7";
    private static final String LOG_KEY = "seawall::tag-writes:{seawall::generations}";

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old").with(2, "old");

    @Test
    void aValueIsLoadedOnceAndItsTagEvictsItForReadersThatNameNone() {
        Seawall node = fleet.node();
        Seawall other = fleet.node();
        SeawallCache<Long, String> cache = tagging(node);
        SeawallCache<Long, String> plain = patient(other).build(table);

        assertThat(List.of(cache.get(1L), cache.getIfPresent(1L), plain.get(1L)))
                .containsOnly("old");
        awaitLocalHit(cache);
        awaitLocalHit(plain);
        assertThat(table.loads()).isOne();

        table.put(1, "new");
        other.invalidateTag(SHOP);

        assertThat(plain.getIfPresent(1L)).isNull();
        await().until(() -> cache.get(1L).equals("new"));
        assertThat(plain.get(1L)).isEqualTo("new");
        assertThat(table.loads()).isEqualTo(2);
        assertThat(plain.stats().undecodableEntries()).isZero();
    }

    @Test
    void aLoadRightAfterItsOwnNodeWroteTheTagIsStored() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = tagging(node);

        for (long id = 0; id < 50; id++) {
            node.invalidateTag(SHOP);
            cache.get(id);
            fleet.awaitFills();
        }

        assertThat(cache.stats().refusedFills()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"STANDALONE, false", "STANDALONE, true", "CLUSTER, false", "CLUSTER, true"})
    void aWriteDuringTheLoadKeepsTheValueFromEveryOtherRead(Deployment deployment, boolean tagIsEvicted) {
        List<Seawall> nodes = deployment.nodes(fleet, 2);
        SeawallCache<Long, String> cache = tagging(nodes.get(0));
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        table.put(1, "new");
        nodes.get(1).invalidateTag(SHOP);
        if (tagIsEvicted) {
            deployment.primaryOf(SHOP_KEY).call("DEL", SHOP_KEY);
        }
        CompletableFuture<String> joiner = cache.getAsync(1L);
        load.release();

        assertThat(List.of(slow.join(), joiner.join(), cache.get(1L))).containsExactly("old", "new", "new");
        assertThat(tagging(nodes.get(1)).get(1L)).isEqualTo("new");
    }

    @Test
    void aLostLogOfWritesProvesNothing() {
        Seawall writer = fleet.node();
        SeawallCache<Long, String> cache = tagging(fleet.node());
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        table.put(1, "new");
        writer.invalidateTag(SHOP);
        fleet.redis().call("DEL", SHOP_KEY, LOG_KEY);
        load.release();

        assertThat(List.of(slow.join(), cache.get(1L))).containsExactly("old", "new");
    }

    @Test
    void onAClusterATagIsInvalidatedOnlyOnceTheLogHasTheWrite() {
        Deployment cluster = Deployment.CLUSTER;
        Seawall node = cluster.nodes(fleet, 1).get(0);
        String tag = IntStream.range(0, 100)
                .mapToObj(i -> "t" + i)
                .filter(name -> cluster.primaryOf("seawall::tag:" + name) != cluster.primaryOf(LOG_KEY))
                .findFirst()
                .orElseThrow();
        cluster.primaryOf(LOG_KEY).call("CLIENT", "PAUSE", "200", "WRITE");

        node.invalidateTag(tag);

        String stored = (String) cluster.primaryOf("seawall::tag:" + tag).call("GET", "seawall::tag:" + tag);
        String bucket = Integer.toString(Math.floorMod(tag.hashCode(), 4096));
        assertThat(Long.parseLong((String) cluster.primaryOf(LOG_KEY).call("HGET", LOG_KEY, bucket)))
                .isLessThanOrEqualTo(Long.parseLong(stored.substring(stored.lastIndexOf(':') + 1)));
    }

    @Test
    void aWriteThatTheLogRefusedIsReplayed() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> remote = tagging(fleet.node());
        remote.get(1L);
        fleet.awaitFills();
        fleet.redis().call("HSET", LOG_KEY, "format", "2");

        table.put(1, "new");
        node.invalidateTag(SHOP);

        assertThat(node.stats().undeliveredInvalidations()).isOne();
        await().until(() -> remote.get(1L).equals("new"));
        fleet.redis().call("DEL", LOG_KEY);
        awaitRedis(node);
    }

    @Test
    void valuesWithNoTagsAreCachedBesideThoseWithSome() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = tagging(node);
        SeawallCache<Long, String> remote = tagging(fleet.node());
        cache.get(1L);
        cache.get(2L, table);
        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 3L).put(cache, 3L, "put").awaitEnd();
        }
        fleet.awaitFills();

        assertThat(List.of(remote.get(1L), remote.get(2L), remote.get(3L))).containsExactly("old", "old", "put");
        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void aTagFromBeforeAStepBackOfRedissClockCostsOneMoreLoad() {
        SeawallCache<Long, String> cache = tagging(fleet.node());
        long ahead = System.currentTimeMillis() + ofMinutes(30).toMillis();
        fleet.redis().call("SET", SHOP_KEY, "1:0123456789abcdef:" + ahead + ":" + ahead);

        for (int read = 0; read < 4; read++) {
            cache.get(1L);
            fleet.awaitFills();
        }

        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void aColdMissLeavesACopyAtOnceAndItsNewTagExpires() {
        SeawallCache<Long, String> cache = tagging(fleet.node());

        cache.get(1L);
        fleet.awaitFills();
        cache.get(1L);

        assertThat(cache.stats().localHits()).isOne();
        assertThat((Long) fleet.redis().call("PTTL", SHOP_KEY)).isBetween(600_000L, 1_400_000L);
    }

    @Test
    void inAnOutageTheWritingNodeSeesItsWriteAtOnce() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = tagging(node);
        link.refuse();
        awaitOutage(node);
        cache.get(2L);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        table.with(1, "new").put(2, "new");
        node.invalidateTag(SHOP);
        CompletableFuture<String> joiner = cache.getAsync(1L);
        load.release();

        assertThat(List.of(slow.join(), joiner.join(), cache.get(2L))).containsExactly("old", "new", "new");
        link.restore();
        awaitRedis(node);
    }

    @Test
    void aBulkLoaderTagsEachRowAndAnAsynchronousOneTagsFromAnyThread() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = patient(node)
                .bulkLoader(ids -> {
                    Map<Long, String> found = new HashMap<>();
                    for (long id : ids) {
                        node.currentLoad().addTags(id, List.of("row:" + id));
                        found.put(id, table.row(id));
                    }
                    node.currentLoad().addTags(List.of("all"));
                    return found;
                })
                .build();
        List<Long> ids = List.of(1L, 2L, 404L);
        cache.getAll(ids);
        cache.getAsync(3L, id -> {
                    LoadContext load = node.currentLoad();
                    return supplyAsync(() -> {
                        load.addTags(List.of("row:1"));
                        return "three";
                    });
                })
                .join();
        fleet.awaitFills();
        assertThat(cache.getIfPresent(3L)).isEqualTo("three");
        ids.forEach(id -> table.put(id, "new"));

        node.invalidateTag("row:1");
        node.deliver(List.of(Invalidation.ofTag("row:404"))).join();

        assertThat(cache.getAll(ids)).isEqualTo(Map.of(1L, "new", 2L, "old", 404L, "new"));
        assertThat(cache.getIfPresent(3L)).isNull();
        node.invalidateTag("all");
        assertThat(cache.get(2L)).isEqualTo("new");
    }

    @Test
    void aPutCarriesItsTagsAndOnlyEvictsIfOneIsWrittenAfterItsValueWasRead() {
        Seawall node = fleet.node();
        Seawall other = fleet.node();
        SeawallCache<Long, String> cache = patient(node).build();
        SeawallCache<Long, String> remote = patient(other).build();

        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 1L)
                    .tagPut(cache, 1L, List.of(SHOP))
                    .put(cache, 1L, "put")
                    .awaitEnd();
        }
        assertThat(remote.getIfPresent(1L)).isEqualTo("put");

        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 2L).reserve(cache, 3L);
            other.invalidateTag(SHOP);
            write.tagPut(cache, 2L, List.of(SHOP)).put(cache, 2L, "overtaken");
            write.put(cache, 3L, "tagged too late")
                    .tagPut(cache, 3L, List.of("late"))
                    .awaitEnd();
        }
        assertThat(List.of(1L, 2L, 3L))
                .allSatisfy(id -> assertThat(remote.getIfPresent(id)).isNull());
    }

    @Test
    void aVersionDoesNotVouchForTheTagsOfItsPut() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = patient(node).build();
        var version = cache.version(1L);
        node.invalidateTag(SHOP);

        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 1L, version).tagPut(cache, 1L, List.of(SHOP)).put(cache, 1L, "old");
        }

        assertThat(cache.getIfPresent(1L)).isNull();
    }

    @Test
    void aTransactionReadsItsOwnWriteOfATagAndNobodyElseDoes() {
        OpenTransaction transaction = new OpenTransaction();
        Seawall node = fleet.node(fleet.builder().transactions(transaction));
        SeawallCache<Long, String> cache = tagging(node);
        awaitLocalHit(cache);

        transaction.begin();
        node.invalidateTag(SHOP);
        table.put(1, "uncommitted");

        assertThat(cache.get(1L)).isEqualTo("uncommitted");
        assertThat(cache.getIfPresent(1L)).isNull();
        // This table has no isolation, so the other thread gets back what is committed.
        table.put(1, "old");
        assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
        transaction.end(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoadInATransactionIsStoredAtItsCommitUnlessItsTagWasWritten(boolean written) {
        OpenTransaction transaction = new OpenTransaction();
        Seawall node = fleet.node(fleet.builder().transactions(transaction));
        SeawallCache<Long, String> cache = tagging(node);

        transaction.begin();
        cache.get(1L);
        if (written) {
            fleet.node().invalidateTag(SHOP);
        }
        transaction.end(true);

        await().until(() -> written ? cache.stats().refusedFills() == 1 : cache.getIfPresent(1L) != null);
        assertThat(cache.getIfPresent(1L)).isEqualTo(written ? null : "old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aViewFromBeforeTheTagsLastWriteIsNotStored(boolean snapshot) {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache =
                patient(node).replicaLag(ofSeconds(snapshot ? 0 : 2)).build();
        fleet.node().invalidateTag(SHOP);

        cache.get(1L, id -> {
            node.currentLoad().readsFromSnapshot(ofSeconds(snapshot ? 2 : 0));
            return tagged(node, SHOP).load(id);
        });
        fleet.awaitFills();

        assertThat(cache.stats().refusedFills()).isOne();
    }

    @Test
    void aLoaderIsToldOfTheWriteThatOutdatedTheLastValue() {
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, String> cache =
                patient(node).replicaLag(ofSeconds(5)).build();
        Loader<Long, String> loader = id -> {
            node.currentLoad().readsFromPrimary();
            node.currentLoad().addTags(List.of(SHOP));
            return "written: " + node.currentLoad().recentlyWritten();
        };
        assertThat(cache.get(1L, loader)).isEqualTo("written: false");
        fleet.awaitFills();

        node.invalidateTag(SHOP);

        assertThat(cache.get(1L, loader)).isEqualTo("written: true");
    }

    @Test
    void aStrongCacheTrustsNoCopyUntilWritersKnowOfItsTagsAndThenTheyWaitForIt() {
        FaultProxy link = fleet.link();
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(Seawall.builder().redis(link.uri())));
        SeawallCache<Long, String> reader =
                rows(node).consistency(Consistency.STRONG).build(tagged(node, SHOP));
        Seawall writer = fleet.node();
        IntStream.range(0, 5).forEach(read -> reader.get(1L));
        assertThat(reader.stats().localHits()).isZero();
        assertThat(table.loads()).isOne();

        ticker.advanceToHeartbeat(ofMillis(2500), node);
        awaitLocalHit(reader);
        awaitHeartbeat(writer);
        link.cut();
        table.put(1, "new");
        writer.invalidateTag(SHOP);

        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void aStrongCacheMakesWritesOfTagsStrongOnlyOnceSomeNodeHasMetItsTags() {
        FaultProxy link = fleet.link();
        Seawall writer = fleet.node(link);
        rows(writer).consistency(Consistency.STRONG).build();
        link.refuse();
        writer.invalidateTag(SHOP);
        link.restore();
        awaitRedis(writer);

        Seawall node = fleet.node();
        rows(node).consistency(Consistency.STRONG).build(tagged(node, SHOP)).get(1L);
        await().until(() -> fleet.redis()
                .call("HEXISTS", "seawall::generations", "w:strong:100000000:")
                .equals(1L));
        awaitHeartbeat(writer);
        awaitHeartbeat(writer);
        link.refuse();

        assertThatThrownBy(() -> writer.invalidateTag(SHOP)).isInstanceOf(WriteNotConfirmedException.class);
        link.restore();
    }

    @Test
    void aColdMissWaitsForOneRoundTripAndAHitWithUnknownTagsForTwo() {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        Seawall node = fleet.node(Seawall.builder().redis(trips.uri()).redisTimeout(ofSeconds(10)));
        SeawallCache<Long, String> cache = tagging(node);
        Seawall other = fleet.node();
        tagging(other).get(2L, tagged(other, "a", "b", "c"));
        cache.get(3L, tagged(node, "loads the scripts"));
        fleet.awaitFills();

        assertThat(trips.count(() -> cache.get(1L))).isOne();
        assertThat(trips.count(() -> cache.get(2L))).isEqualTo(2);
    }

    @Test
    void aValueWithTooManyTagsIsReturnedAndNotCached() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = patient(node).build();
        String[] tags = IntStream.range(0, 257).mapToObj(i -> "t" + i).toArray(String[]::new);

        assertThat(cache.get(1L, tagged(node, tags))).isEqualTo("old");
        assertThat(cache.getIfPresent(1L)).isNull();
        assertThat(fleet.redis().call("KEYS", "seawall::tag:*")).isEqualTo(List.of());
        assertThat(log.at("WARN")).anyMatch(line -> line.contains("more than 256 tags"));

        tags[256] = tags[0];
        cache.get(1L, tagged(node, tags));
        assertThat(cache.getIfPresent(1L)).isEqualTo("old");
        await().until(() -> (Long) fleet.redis().call("PTTL", "seawall::tag:t255") > 600_000);
    }

    @Test
    void aValueWhoseTagsAreDamagedIsAMiss() {
        tagging(fleet.node()).get(1L);
        fleet.awaitFills();
        int insideTheName = 26;
        fleet.redis().call("SETRANGE", Fleet.keyOf(1), Integer.toString(insideTheName), "\t");
        table.put(1, "new");
        SeawallCache<Long, String> cache = tagging(fleet.node());

        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(cache.stats().undecodableEntries()).isOne();
    }

    @Test
    void aLocalNodeHeedsTagsToo() {
        Seawall node = fleet.own(Seawall.local());
        SeawallCache<Long, String> cache = tagging(node);
        awaitLocalHit(cache);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(2L);
        load.awaitReached();

        table.with(1, "new").put(2, "new");
        node.invalidateTag(SHOP);
        load.release();

        assertThat(List.of(slow.join(), cache.get(1L), cache.get(2L))).containsExactly("old", "new", "new");
        assertThat(table.loads()).isEqualTo(4);
    }

    @Test
    void tagsThatCouldNotCountAreRefused() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = patient(node).build();
        AtomicReference<LoadContext> ended = new AtomicReference<>();

        cache.get(1L, id -> {
            LoadContext load = node.currentLoad();
            assertThatThrownBy(() -> load.addTags(List.of(" "))).hasMessageContaining("tag is empty");
            assertThatThrownBy(() -> load.addTags(1, List.of(SHOP))).hasMessageContaining("java.lang.Integer");
            ended.set(load);
            return "row";
        });

        assertThatThrownBy(() -> ended.get().addTags(List.of(SHOP))).hasMessageContaining("has ended");
    }

    private static SeawallCache.Builder<Long, String> patient(Seawall node) {
        return rows(node).maxStaleness(ofMinutes(5));
    }

    private SeawallCache<Long, String> tagging(Seawall node) {
        return patient(node).build(tagged(node, SHOP));
    }

    private Loader<Long, String> tagged(Seawall node, String... tags) {
        return id -> {
            String row = table.load(id);
            node.currentLoad().addTags(List.of(tags));
            return row;
        };
    }

    private static void awaitLocalHit(SeawallCache<Long, String> cache) {
        long hits = cache.stats().localHits();
        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > hits);
    }
}

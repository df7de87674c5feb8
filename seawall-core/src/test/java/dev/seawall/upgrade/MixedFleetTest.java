package dev.seawall.upgrade;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.upgrade.Peer.Basket;
import dev.seawall.upgrade.Peer.Cache;
import dev.seawall.upgrade.Peer.CacheBuilder;
import dev.seawall.upgrade.Peer.Lock;
import dev.seawall.upgrade.Peer.Product;
import dev.seawall.upgrade.Peer.Sku;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A node of 0.1.0 beside one of today, on one Redis. Most tests run twice, with the parts swapped. Entries live for
 * minutes, so a value that a test waits for can only come of an invalidation.
 */
class MixedFleetTest {
    private static final Duration WINDOW = ofMillis(100);
    private static final String TAG = "shop";

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old").with(2, "two");

    enum Version {
        OLD,
        NEW;

        Version other() {
            return this == OLD ? NEW : OLD;
        }
    }

    enum Change {
        WRITE,
        PUT,
        TAG_WRITE,
        CLEAR
    }

    @AfterEach
    void neitherVersionMetSomethingUnexpected() {
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void theOldNodeRunsTheClassesAndScriptsOfItsOwnRelease() throws Exception {
        ClassLoader old = start(Version.OLD).getClass().getClassLoader();

        assertThat(old.loadClass("dev.seawall.Seawall").getMethods())
                .noneMatch(method -> method.getName().equals("suspend"));
        assertThat(old.getResource("dev/seawall/internal/protocol/heartbeat.lua")
                        .getPath())
                .contains("/target/0.1.0/");
        assertThat(old.getResource("dev/seawall/internal/recovery/heartbeat.lua"))
                .isNull();
    }

    @ParameterizedTest
    @EnumSource
    void eachReadsWhatTheOtherStored(Version storing) {
        Peer first = start(storing);
        Peer second = start(storing.other());
        table.put(3, "long enough to be compressed ".repeat(2000));
        List<Long> ids = List.of(1L, 2L, 3L, 404L);
        Sku sku = new Sku("north", 7);
        Map<Long, String> rows = rows(first).getAll(ids);
        tagged(first).get(1L);
        first.cache("products", Sku.class, Product.class)
                .build(key -> new Product("tea", 450))
                .get(sku);
        awaitHeartbeat(first);
        int loads = table.loads();

        assertThat(rows(second).getAll(ids)).hasSize(3).isEqualTo(rows);
        assertThat(tagged(second).get(1L)).isEqualTo("old");
        assertThat(second.cache("products", Sku.class, Product.class)
                        .build(key -> null)
                        .get(sku))
                .isEqualTo(new Product("tea", 450));
        assertThat(table.loads()).isEqualTo(loads);
    }

    @ParameterizedTest
    @EnumSource
    void eachSeesTheOthersWritesPutsTagWritesAndClears(Version writing) {
        Peer writerNode = start(writing);
        Peer readerNode = start(writing.other());

        for (Change change : Change.values()) {
            Cache<Long, String> writer = cacheFor(change, writerNode);
            Cache<Long, String> reader = cacheFor(change, readerNode);
            // The reader's local entry comes of its own fill, and then of its read of a fill or a put.
            for (String value : List.of("first " + change, "second " + change)) {
                awaitLocalHit(reader);
                int loads = table.loads();

                apply(change, writerNode, writer, value);
                awaitHeartbeat(writerNode);
                assertThat(writer.get(1L)).isEqualTo(value);
                awaitHeartbeat(writerNode);

                await(value).until(() -> reader.get(1L).equals(value));
                assertThat(table.loads() - loads).as("loads of %s", value).isEqualTo(change == Change.PUT ? 0 : 1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMissingKeyIsLoadedOnce(Version loading) {
        Peer loaderNode = start(loading);
        Peer waiterNode = start(loading.other());

        assertLoadedOnce(rows(loaderNode), rows(waiterNode), waiterNode);
        assertLoadedOnce(tagged(loaderNode), tagged(waiterNode), waiterNode);
    }

    private void assertLoadedOnce(Cache<Long, String> loader, Cache<Long, String> waiter, Peer waiterNode) {
        // The second time, the key is missing because it was written.
        for (int round = 0; round < 2; round++) {
            int loads = table.loads();
            Hold load = table.holdNextLoad();
            CompletableFuture<String> loading = loader.getAsync(1L);
            load.awaitReached();

            CompletableFuture<String> waiting = waiter.getAsync(1L);
            // More round trips than either version takes to find the lease.
            for (int trip = 0; trip < 4; trip++) {
                awaitHeartbeat(waiterNode);
            }
            assertThat(waiting).isNotDone();
            load.release();

            assertThat(List.of(loading.join(), waiting.join())).containsOnly("old");
            assertThat(table.loads()).isEqualTo(loads + 1);
            waiter.write(1L, () -> {});
            awaitHeartbeat(waiterNode);
            await().until(() -> loader.getIfPresent(1L) == null);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChangeOvertakesTheOthersLoad(Version writing) {
        Peer writerNode = start(writing);
        Peer readerNode = start(writing.other());

        for (Change change : Change.values()) {
            Cache<Long, String> writer = cacheFor(change, writerNode);
            Cache<Long, String> reader = cacheFor(change, readerNode);
            String before = table.row(1);
            Hold load = table.holdNextLoad();
            CompletableFuture<String> overtaken = reader.getAsync(1L);
            load.awaitReached();

            apply(change, writerNode, writer, "after " + change);
            awaitHeartbeat(writerNode);
            load.release();
            assertThat(overtaken.join()).isEqualTo(before);
            awaitHeartbeat(readerNode);

            assertThat(writer.get(1L)).isEqualTo("after " + change);
            await(change.name()).until(() -> reader.get(1L).equals("after " + change));
        }
    }

    @ParameterizedTest
    @EnumSource
    void anOpenWriteKeepsTheOthersLoadOutOfRedis(Version writing) {
        Peer writerNode = start(writing);
        Peer readerNode = start(writing.other());
        Cache<Long, String> reader = rows(readerNode);
        Cache<Long, String> witness = rows(start(writing.other()));

        rows(writerNode).write(1L, () -> {
            assertThat(reader.get(1L)).isEqualTo("old");
            awaitHeartbeat(readerNode);
            assertThat(witness.getIfPresent(1L)).isNull();
            table.put(1, "new");
        });

        await().until(() -> reader.get(1L).equals("new"));
    }

    @ParameterizedTest
    @EnumSource
    void aWriterWaitsOutTheWindowOfTheOthersStrongReaderThatIsCutOff(Version writing) {
        FaultProxy link = fleet.link();
        Peer writerNode = start(writing);
        Cache<Long, String> writer = rows(writerNode);
        Cache<Long, String> reader = builder(start(writing.other(), link), "rows")
                .strong()
                .maxStaleness(ofSeconds(1))
                .build(table::load);
        writer.get(2L);
        awaitLocalHit(reader);

        link.cut();
        writer.write(1L, () -> table.put(1, "new"));
        CompletableFuture<String> read = reader.getAsync(1L);
        link.restore();

        assertThat(read.join()).isEqualTo("new");
    }

    @Test
    void strongCachesSeeEachOthersWritesAtOnce() {
        List<Cache<Long, String>> caches = Stream.of(Version.values())
                .map(version -> builder(start(version), "rows").strong().build(table::load))
                .toList();

        for (int write = 0; write < 6; write++) {
            String value = "version " + write;
            Cache<Long, String> reader = caches.get(1 - write % 2);
            awaitLocalHit(reader);
            caches.get(write % 2).write(1L, () -> table.put(1, value));
            assertThat(reader.get(1L)).isEqualTo(value);
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachFollowsTheOthersKillSwitch(Version switching) {
        Peer operator = start(switching);
        Cache<Long, String> cache = rows(start(switching.other()));
        awaitLocalHit(cache);
        table.put(1, "behind the cache's back");

        operator.setCacheMode("rows", "BYPASS");
        await().until(() -> cache.mode().equals("BYPASS"));
        assertThat(cache.get(1L)).isEqualTo("behind the cache's back");

        operator.setCacheMode("rows", "NORMAL");
        await().until(() -> cache.mode().equals("NORMAL"));
        operator.setFleetMode("SHADOW");
        await().until(() -> cache.mode().equals("SHADOW"));
    }

    @ParameterizedTest
    @EnumSource
    void aKeyFilterThatOneBuiltIsWrittenAndReadByTheOther(Version building) {
        Peer builderNode = start(building);
        Peer otherNode = start(building.other());
        Cache<Long, String> writer = rows(otherNode);
        AtomicInteger scans = new AtomicInteger();
        Cache<Long, String> built = filtered(builderNode, scans);
        await().until(built::filterInUse);
        assertRejectsAbsentKeys(built);

        writer.write(3L, () -> table.put(3, "inserted"));
        awaitHeartbeat(otherNode);
        awaitHeartbeat(builderNode);
        // A rejected key may be loaded as a sample, so the count tells whether the filter had it.
        long rejections = built.rejections();
        assertThat(built.get(3L)).isEqualTo("inserted");
        assertThat(built.rejections()).isEqualTo(rejections);

        builderNode.close();
        Cache<Long, String> inherited = filtered(start(building.other()), scans);
        await().until(inherited::filterInUse);
        assertRejectsAbsentKeys(inherited);
        assertThat(inherited.getAll(List.of(1L, 2L, 3L))).hasSize(3);
        assertThat(scans).hasValue(1);
    }

    private Cache<Long, String> filtered(Peer node, AtomicInteger scans) {
        return builder(node, "rows")
                .bloomFilter(() -> {
                    scans.incrementAndGet();
                    return Stream.of(1L, 2L);
                })
                .build(table::load);
    }

    private static void assertRejectsAbsentKeys(Cache<Long, String> cache) {
        AtomicInteger absent = new AtomicInteger(1000);
        await().until(() -> cache.get((long) absent.incrementAndGet()) == null && cache.rejections() > 3);
    }

    @ParameterizedTest
    @EnumSource
    void theFirstBackFromAnOutageWaitsForTheOthersReplay(Version writing) {
        FaultProxy writersLink = fleet.link();
        FaultProxy readersLink = fleet.link();
        Peer writerNode = start(writing, writersLink);
        Peer readerNode = start(writing.other(), readersLink);
        Cache<Long, String> writer = rows(writerNode);
        Cache<Long, String> reader = rows(readerNode);
        writer.getAll(List.of(1L, 2L));
        awaitHeartbeat(writerNode);
        await().until(() -> writerNode.liveNodes() == 2 && readerNode.liveNodes() == 2);
        writersLink.refuse();
        readersLink.refuse();
        await().until(() -> !writerNode.usingRedis() && !readerNode.usingRedis());
        writer.write(1L, () -> table.put(1, "new"));

        readersLink.restore();
        await().during(ofMillis(600)).until(() -> reader.get(1L).equals("new") && !readerNode.usingRedis());
        writersLink.restore();
        await().until(() -> writerNode.usingRedis() && readerNode.usingRedis());

        assertThat(reader.get(1L)).isEqualTo("new");
        await("the entry that nobody wrote").until(() -> "two".equals(reader.getIfPresent(2L)));
    }

    @ParameterizedTest
    @EnumSource
    void aLockExcludesTheOtherAndPassesToItWithALaterToken(Version holding) {
        Peer holder = start(holding);
        Peer waiter = start(holding.other());
        Lock held = holder.lock("stock").join();

        assertThat(waiter.tryLock("stock")).isEmpty();
        CompletableFuture<Lock> next = waiter.lock("stock");
        awaitHeartbeat(waiter);
        assertThat(next).isNotDone();
        held.release().run();

        assertThat(next.join().fencingToken()).isGreaterThan(held.fencingToken());
        assertThat(holder.tryLock("stock")).isEmpty();
        next.join().release().run();
    }

    @Test
    void noUpdateOfAnAtomicValueOrACounterIsLost() {
        List<Peer> nodes = List.of(start(Version.OLD), start(Version.NEW));

        List<CompletableFuture<Void>> updaters = nodes.stream()
                .map(node -> fleet.run(() -> {
                    for (int update = 0; update < 100; update++) {
                        node.updateAtomicValue(
                                "tea",
                                Product.class,
                                new Product("tea", 0),
                                tea -> new Product("tea", tea.cents() + 1));
                        node.addToCounter("visits", 1);
                    }
                }))
                .toList();
        updaters.forEach(CompletableFuture::join);

        assertThat(nodes).allSatisfy(node -> {
            assertThat(node.atomicValue("tea", Product.class)).isEqualTo(new Product("tea", 200));
            assertThat(node.addToCounter("visits", 0)).isEqualTo(200);
        });
    }

    @Test
    void whatAStoppedFleetOfOldNodesStoredOpens() {
        Basket basket = new Basket(List.of(new Product("tea", 450), new Product("cup", 900)));
        Peer old = start(Version.OLD);
        rows(old).get(1L);
        tagged(old).get(2L);
        old.cache("baskets", Long.class, Basket.class).build(id -> basket).get(1L);
        old.updateAtomicValue("basket", Basket.class, basket, same -> same);
        old.addToCounter("visits", 41);
        builder(old, "switched-off").build(table::load).get(1L);
        old.setCacheMode("switched-off", "BYPASS");
        Lock lock = old.lock("stock").join();
        lock.release().run();
        old.close();

        Peer upgraded = start(Version.NEW);

        assertThat(rows(upgraded).getIfPresent(1L)).isEqualTo("old");
        assertThat(tagged(upgraded).getIfPresent(2L)).isEqualTo("two");
        assertThat(upgraded.cache("baskets", Long.class, Basket.class)
                        .build(id -> null)
                        .getIfPresent(1L))
                .as("an entry with a list, which 0.1.0 may have flattened")
                .isNull();
        assertThat(upgraded.atomicValue("basket", Basket.class)).isEqualTo(basket);
        assertThat(upgraded.addToCounter("visits", 1)).isEqualTo(42);
        assertThat(builder(upgraded, "switched-off").build(table::load).mode()).isEqualTo("BYPASS");
        Lock later = upgraded.lock("stock").join();
        assertThat(later.fencingToken()).isGreaterThan(lock.fencingToken());
        later.release().run();
    }

    @Test
    void theKeyFilterAndTheFleetsModeOfAStoppedFleetOfOldNodesOpen() {
        AtomicInteger scans = new AtomicInteger();
        Peer old = start(Version.OLD);
        await().until(filtered(old, scans)::filterInUse);
        old.close();

        Peer upgraded = start(Version.NEW);
        Cache<Long, String> inherited = filtered(upgraded, scans);
        await().until(inherited::filterInUse);
        assertRejectsAbsentKeys(inherited);
        assertThat(inherited.getAll(List.of(1L, 2L))).hasSize(2);
        assertThat(scans).hasValue(1);
        upgraded.close();

        Peer switching = start(Version.OLD);
        switching.setFleetMode("SHADOW");
        switching.close();

        Cache<Long, String> rows = rows(start(Version.NEW));
        rows.get(1L);
        assertThat(rows.mode()).isEqualTo("SHADOW");
    }

    private Peer start(Version version) {
        return start(version, fleet.redis().uri());
    }

    private Peer start(Version version, FaultProxy link) {
        return start(version, link.uri());
    }

    private Peer start(Version version, String uri) {
        Peer node = fleet.own(version == Version.OLD ? OldRelease.start(uri) : new ApiPeer(uri));
        await().until(node::usingRedis);
        return node;
    }

    private static CacheBuilder<Long, String> builder(Peer node, String name) {
        return node.cache(name, Long.class, String.class).maxStaleness(WINDOW);
    }

    private Cache<Long, String> rows(Peer node) {
        return builder(node, "rows").build(table::load);
    }

    private Cache<Long, String> tagged(Peer node) {
        return builder(node, "tagged").tagged(TAG).build(table::load);
    }

    private Cache<Long, String> cacheFor(Change change, Peer node) {
        return change == Change.TAG_WRITE
                ? tagged(node)
                : builder(node, change.name()).build(table::load);
    }

    private void apply(Change change, Peer node, Cache<Long, String> cache, String value) {
        switch (change) {
            case WRITE -> cache.write(1L, () -> table.put(1, value));
            case PUT ->
                cache.put(1L, () -> {
                    table.put(1, value);
                    return value;
                });
            case TAG_WRITE -> {
                table.put(1, value);
                node.invalidateTag(TAG);
            }
            case CLEAR -> {
                table.put(1, value);
                cache.clear();
            }
        }
    }

    private static void awaitLocalHit(Cache<Long, String> cache) {
        long hits = cache.localHits();
        await().until(() -> cache.get(1L) != null && cache.localHits() > hits);
    }

    /** After this, Redis has run what the node sent before, and the node has had the pushes that were on their way. */
    private static void awaitHeartbeat(Peer node) {
        long start = System.nanoTime();
        await().until(() -> System.nanoTime() - start >= node.heartbeatAge().toNanos());
    }
}

package dev.seawall.internal.generation;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Internals;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Deployment;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A tag that is named before its commit is marked, as a key is. A writer whose link is cut stands for one that has died. */
class TagMarksTest {
    private static final String TAG_KEY = "seawall::tag:shop";
    private static final String LOG_KEY = "seawall::tag-writes:{seawall::generations}";
    private static final Duration WINDOW = ofMinutes(5);

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");
    final Ticker ticker = new Ticker();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriterMayDieAfterItsCommit(boolean fromValue) {
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, String> cache = tagged(node, fromValue, ofMillis(500));
        cache.get(1L);
        fleet.awaitFills();
        FaultProxy link = fleet.link();
        Seawall writer = fleet.node(Internals.withMarkTerm(Seawall.builder().redis(link.uri()), ofMillis(800)));

        WriteScope write = writer.beginAsyncWrite().addTag("shop");
        write.marked().join();
        link.refuse();
        await().until(() -> cache.get(1L).equals("old") && table.loads() > 1);
        fleet.awaitFills();
        table.put(1, "new");
        ticker.advanceToHeartbeat(ofMillis(500), node);

        assertThat(cache.get(1L)).isEqualTo("new");
        // The mark lapses, and the key is shared again.
        SeawallCache<Long, String> remote = tagged(fleet.node(), fromValue, ofMillis(100));
        await().until(() -> cache.get(1L).equals("new") && "new".equals(remote.getIfPresent(1L)));
        link.restore();
        write.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void underAMarkANodeLoadsOnceAWindowAndSharesNothingUntilTheLastWriteEnds(boolean fromValue) {
        Seawall writer = fleet.node();
        SeawallCache<Long, String> cache = tagged(fleet.node(), fromValue, WINDOW);
        SeawallCache<Long, String> remote = tagged(fleet.node(), fromValue, WINDOW);
        cache.get(1L);
        fleet.awaitFills();
        WriteScope first = writer.beginAsyncWrite().addTag("shop");
        WriteScope second = writer.beginAsyncWrite().addTag("shop").awaitEnd();
        second.close();
        Fleet.awaitHeartbeat(writer);

        await().until(() -> cache.get(1L) != null && table.loads() > 1);
        fleet.awaitFills();
        cache.get(1L);
        assertThat(table.loads()).isEqualTo(2);
        assertThat(remote.getIfPresent(1L)).isNull();

        table.put(1, "new");
        first.close();
        await().until(() -> cache.get(1L).equals("new") && "new".equals(remote.getIfPresent(1L)));
    }

    @Test
    void aLoadThatADeadWriterOvertookIsNotStoredEvenIfTheTagIsEvicted() {
        SeawallCache<Long, String> cache = tagged(fleet.node(), true, WINDOW);
        WriteScope write = fleet.node().beginAsyncWrite().addTag("shop");
        write.marked().join();
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        table.put(1, "new");
        fleet.redis().call("DEL", TAG_KEY);
        load.release();

        assertThat(List.of(slow.join(), cache.get(1L))).containsExactly("old", "new");
        write.close();
    }

    @Test
    void aLostMarkIsSetAgainAndKeepingTheTagLeavesIt() {
        Seawall writer = fleet.node(ticker.drive(fleet.builder()));
        try (WriteScope write = writer.beginWrite()) {
            write.addTag("shop");
            fleet.redis().call("DEL", TAG_KEY);

            ticker.advanceUntil(ofMillis(700), () -> isMarked(fleet.redis().call("GET", TAG_KEY)));
            tagged(fleet.node(), false, WINDOW).get(1L);

            await().until(() -> (Long) fleet.redis().call("PTTL", TAG_KEY) > 600_000);
            assertThat(isMarked(fleet.redis().call("GET", TAG_KEY))).isTrue();
        }
        await().until(() -> !isMarked(fleet.redis().call("GET", TAG_KEY)));
    }

    /** The end waits for the log, which lies on another shard than the tag and the entry, so a read would overtake it. */
    @Test
    void theWritingNodeSeesItsWriteAtOnceEvenIfItsMarkWasLost() {
        Deployment deployment = Deployment.CLUSTER;
        List<Seawall> nodes = deployment.nodes(fleet, 2);
        Predicate<String> isApart = key -> deployment.primaryOf(key) != deployment.primaryOf(LOG_KEY);
        long id = LongStream.range(0, 100)
                .filter(n -> isApart.test(Fleet.keyOf(n)))
                .findFirst()
                .orElseThrow();
        long shop = LongStream.range(0, 100)
                .filter(n -> isApart.test(TAG_KEY + n))
                .findFirst()
                .orElseThrow();
        List<SeawallCache<Long, String>> caches = nodes.stream()
                .map(node -> rows(node)
                        .maxStaleness(WINDOW)
                        .tags(key -> List.of("shop" + shop))
                        .build(table))
                .toList();
        table.put(id, "old");
        caches.get(0).getIfPresent(id);

        try (WriteScope write = nodes.get(0).beginWrite()) {
            write.addTag("shop" + shop);
            deployment.primaryOf(TAG_KEY + shop).call("DEL", TAG_KEY + shop);
            caches.get(1).get(id);
            fleet.awaitFills();
            table.put(id, "new");
            deployment.primaryOf(LOG_KEY).call("CLIENT", "PAUSE", "200");
        }

        assertThat(caches.get(0).get(id)).isEqualTo("new");
    }

    /** As with a tag for a table and one for each row. Each thread owns a row. */
    @ParameterizedTest
    @EnumSource(names = {"STANDALONE", "CLUSTER"})
    void writersOfAHotTagReadTheirOwnWritesAndLeaveNoMark(Deployment deployment) {
        List<Seawall> nodes = deployment.nodes(fleet, 2);
        List<SeawallCache<Long, String>> caches = nodes.stream()
                .map(node -> rows(node).maxStaleness(WINDOW).build(id -> {
                    node.currentLoad().addTags(List.of("shop", "row" + id));
                    return table.load(id);
                }))
                .toList();

        List<CompletableFuture<Void>> writers = IntStream.range(0, 6)
                .mapToObj(row -> fleet.run(() -> {
                    for (int version = 1; version <= 10; version++) {
                        try (WriteScope write = nodes.get(row % 2).beginWrite()) {
                            write.addTags(version % 2 == 0 ? List.of("row" + row) : List.of("shop", "row" + row));
                            table.put(row, "version " + version);
                        }
                        assertThat(caches.get(row % 2).get((long) row)).isEqualTo("version " + version);
                        caches.get(row % 2).get((row + 1L) % 6);
                    }
                }))
                .toList();
        writers.forEach(CompletableFuture::join);

        await().until(() -> !isMarked(deployment.primaryOf(TAG_KEY).call("GET", TAG_KEY))
                && !isMarked(deployment.primaryOf(LOG_KEY).call("HVALS", LOG_KEY)));
        await().untilAsserted(() -> assertThat(caches)
                .allSatisfy(cache ->
                        assertThat(LongStream.range(0, 6).mapToObj(cache::get)).containsOnly("version 10")));
    }

    @Test
    void aStrongWriteOfATagIsRefusedUnlessItIsMarked() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        rows(node).tags(id -> List.of("shop")).consistency(Consistency.STRONG).build();
        link.cut();

        try (WriteScope write = node.beginWrite()) {
            assertThatThrownBy(() -> write.addTag("shop")).isInstanceOf(RedisUnavailableException.class);
        }
        link.restore();
    }

    @Test
    void aLocalNodeMarksTagsToo() {
        Seawall node = fleet.own(Seawall.local());
        SeawallCache<Long, String> cache = tagged(node, true, WINDOW);

        try (WriteScope write = node.beginWrite()) {
            write.addTags(List.of("shop", "other"));
            assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
            table.put(1, "new");
        }

        assertThat(List.of(cache.get(1L), cache.get(1L))).containsOnly("new");
        await().until(() -> "new".equals(cache.get(1L)) && cache.stats().localHits() > 0);
    }

    private static boolean isMarked(Object stored) {
        return String.valueOf(stored).contains("=");
    }

    private SeawallCache<Long, String> tagged(Seawall node, boolean fromValue, Duration window) {
        SeawallCache.Builder<Long, String> builder = rows(node).maxStaleness(window);
        return fromValue
                ? builder.build(id -> {
                    node.currentLoad().addTags(List.of("shop"));
                    return table.load(id);
                })
                : builder.tags(id -> List.of("shop")).build(table);
    }
}

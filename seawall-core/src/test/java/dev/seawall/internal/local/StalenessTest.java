package dev.seawall.internal.local;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The guarantees "bounded staleness", "a writer may die" and "no expired value". */
class StalenessTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private static final Duration WINDOW = ofSeconds(1);

    @Test
    void aPushEvictsLocalCopiesLongBeforeTheWindowEnds() {
        SeawallCache<Long, String> reader =
                rows(fleet.node()).maxStaleness(ofMinutes(5)).build(table);
        SeawallCache<Long, String> writer = rows(fleet.node()).build(table);
        reader.get(1L);

        writer.write(1L, () -> table.put(1, "new"));
        await().until(() -> reader.get(1L).equals("new"));

        table.put(1, "newer");
        writer.clear();
        await().until(() -> reader.get(1L).equals("newer"));

        table.put(1, "newest");
        fleet.redis().call("DEL", keyOf(1));
        await().until(() -> reader.get(1L).equals("newest"));
    }

    @Test
    void heartbeatsKeepALocalCopyPastTheWindow() {
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);

        ticker.advanceToHeartbeat(WINDOW.multipliedBy(2), node);
        cache.get(1L);

        assertThat(cache.stats().localHits()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNodeThatIsCutOffInSilenceIsStaleForAtMostTheWindow(boolean clear) {
        FaultProxy link = fleet.link();
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> reader = rows(fleet.node(
                        ticker.drive(Seawall.builder().redis(link.uri()))))
                .build(table);
        SeawallCache<Long, String> writer = rows(fleet.node()).build(table);
        reader.get(1L);

        link.cut();
        table.put(1, "new");
        (clear ? writer.clearAsync() : writer.invalidateAsync(1L)).join();
        ticker.advance(WINDOW);

        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void aNewConnectionDoesNotVouchForWhatTheOldOneRead() {
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(ticker.drive(Seawall.builder().redis(link.uri())));
        SeawallCache<Long, String> reader = rows(node).build(table);
        SeawallCache<Long, String> writer = rows(fleet.node()).build(table);
        reader.get(1L);

        link.refuse();
        awaitOutage(node);
        writer.write(1L, () -> table.put(1, "new"));
        link.restore();
        awaitRedis(node);
        ticker.advanceToHeartbeat(WINDOW, node);

        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void aCallerDoesNotJoinALoadFromBeforeTheWindow() {
        FaultProxy link = fleet.link();
        link.refuse();
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> reader = rows(fleet.node(
                        ticker.drive(Seawall.builder().redis(link.uri()))))
                .build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = reader.getAsync(1L);
        load.awaitReached();

        table.put(1, "new");
        ticker.advance(WINDOW);
        CompletableFuture<String> later = reader.getAsync(1L);
        load.release();

        assertThat(slow.join()).isEqualTo("old");
        assertThat(later.join()).isEqualTo("new");
    }

    @Test
    void aWriterThatVanishesJustPastItsCommitLeavesNothingStale() {
        Ticker ticker = new Ticker();
        FaultProxy link = fleet.link();
        Seawall.Builder builder = Seawall.builder().redis(link.uri());
        Internals.withMarkTerm(builder, ofSeconds(3));
        Seawall doomed = fleet.node(builder);
        Seawall readerNode = fleet.node(ticker.drive(fleet.builder()));
        Seawall witnessNode = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, String> reader = rows(readerNode).build(table);
        SeawallCache<Long, String> witness = rows(witnessNode).build(table);
        reader.get(1L);

        doomed.beginWrite().add(rows(doomed).build(), 1L);
        assertThat(reader.get(1L)).isEqualTo("old");
        assertThat(witness.get(1L)).isEqualTo("old");
        link.cut();
        table.put(1, "new");
        ticker.advanceToHeartbeat(WINDOW, readerNode, witnessNode);

        assertThat(reader.get(1L)).isEqualTo("new");
        assertThat(witness.get(1L)).isEqualTo("new");
        SeawallCache<Long, String> late = rows(fleet.node()).build(table);
        await("the mark to lapse").until(() -> reader.get(1L) != null && late.getIfPresent(1L) != null);
        fleet.kill(doomed);
    }

    @Test
    void aLocalCopyHasNoMoreTimeLeftThanItsEntry() {
        Duration ttl = ofSeconds(2);
        SeawallCache<Long, String> first = rows(fleet.node()).ttl(ttl).build(table);
        SeawallCache<Long, String> second = rows(fleet.node()).ttl(ttl).build(table);
        // Redis must not announce the expiry: the copy has to end by its own deadline.
        first.get(1L);
        fleet.awaitFills();
        fleet.redis().call("PERSIST", keyOf(1));
        table.put(1, "new");

        letRedisClockRun(ttl.dividedBy(2));
        second.get(1L);
        letRedisClockRun(ttl.dividedBy(2));

        assertThat(second.get(1L)).isEqualTo("new");
    }

    @Test
    void ttlsAreJitteredOnlyDownwards() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "row");
        LongStream.range(0, 200).forEach(cache::get);

        List<Long> left = LongStream.range(0, 200)
                .mapToObj(id -> (Long) fleet.redis().call("PTTL", keyOf(id)))
                .toList();

        assertThat(left).allSatisfy(millis -> assertThat(millis).isBetween(520_000L, 600_000L));
        assertThat(Collections.max(left) - Collections.min(left)).isGreaterThan(40_000);
    }

    @Test
    void anAbsentRowIsCachedBrieflyAndAWriteRemovesThat() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);

        assertThat(cache.get(2L)).isNull();
        assertThat(cache.get(2L)).isNull();
        assertThat(other.get(2L)).isNull();
        assertThat(table.loads()).isOne();
        assertThat((Long) fleet.redis().call("PTTL", keyOf(2))).isBetween(1L, 30_000L);

        cache.write(2L, () -> table.put(2, "inserted"));
        assertThat(cache.get(2L)).isEqualTo("inserted");
        await().until(() -> other.get(2L) != null);
    }

    @Test
    void aLostGenerationDoesNotBringClearedEntriesBack() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        cache.get(1L);
        table.put(1, "new");
        cache.clear();

        fleet.redis().call("DEL", "seawall::generations");

        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("new");
    }

    @Test
    void aClearLeavesOtherCachesAndNamespacesAlone() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> sibling =
                node.cache("sibling", Long.class, String.class).build(table);
        SeawallCache<Long, String> foreign =
                rows(fleet.node(fleet.builder().namespace("other"))).build(table);
        sibling.get(1L);
        foreign.get(1L);

        rows(node).build().clear();

        assertThat(sibling.getIfPresent(1L)).isEqualTo("old");
        assertThat(foreign.getIfPresent(1L)).isEqualTo("old");
        assertThat(String.valueOf(fleet.redis().call("INFO", "commandstats")))
                .doesNotContain("cmdstat_keys", "cmdstat_scan");
    }
}

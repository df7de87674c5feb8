package dev.seawall.internal.recovery;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.pace;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Internals;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One standalone Redis that is away, and comes back with all, some or none of its data. */
class OutageTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @RegisterExtension
    final Logs logs = new Logs();

    @Test
    void aNodeStartsAndServesWhileRedisIsDownAndUsesItOnceItIsUp() {
        fleet.redis().kill();
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table.with(2, "two"));

        assertThat(cache.get(1L)).isEqualTo("old");
        cache.write(1L, () -> table.put(1, "new"));
        assertThat(cache.get(1L)).isEqualTo("new");
        fleet.redis().restart();
        awaitRedis(node);

        cache.get(2L);
        fleet.awaitFills();
        assertThat(rows(fleet.node()).build().getIfPresent(2L)).isEqualTo("two");
        assertThat(logs.lines())
                .filteredOn(line -> line.contains("cannot be used"))
                .hasSize(1);
    }

    @Test
    void anOutageCostsOneLoadPerKeyAndWindow() {
        fleet.redis().kill();
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> cache = rows(fleet.node(ticker.drive(fleet.builder())))
                .maxStaleness(ofMinutes(1))
                .build(table);

        for (int window = 0; window < 3; window++) {
            IntStream.range(0, 100).forEach(read -> cache.get(1L));
            ticker.advance(ofMinutes(1));
        }

        assertThat(table.loads()).isEqualTo(3);
    }

    @Test
    void aCacheCanRefuseToLoadInAnOutage() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).refuseLoadsInOutage().build(table);
        link.refuse();

        assertThatThrownBy(() -> cache.get(1L)).isInstanceOf(RedisUnavailableException.class);
        assertThat(table.loads()).isZero();

        // A command can fail before its connection is known to be closed.
        awaitOutage(node);
        link.restore();
        awaitRedis(node);
        assertThat(cache.get(1L)).isEqualTo("old");
    }

    @Test
    void aConnectionThatDiesWithNoFinOrResetIsReplaced() {
        FaultProxy link = fleet.link();
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> cache = rows(fleet.node(
                        ticker.drive(Seawall.builder().redis(link.uri()))))
                .build(table);
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        cache.get(1L);

        link.blackholeExisting();
        other.write(1L, () -> table.put(1, "new"));
        other.get(2L, id -> "only in Redis");
        ticker.advance(ofSeconds(1));

        assertThat(cache.get(1L)).isEqualTo("new");
        await().until(() -> cache.getIfPresent(2L) != null);
    }

    @Test
    void aFrozenRedisCostsNoMoreThanTheCapAndUndoesNoWrite() {
        Table slow = new Table();
        LongStream.range(0, 1000).forEach(id -> slow.put(id, "old"));
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(8));
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        SeawallCache<Long, String> cache = rows(node).build(id -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            Thread.sleep(10);
            running.decrementAndGet();
            return slow.load(id);
        });
        Seawall otherNode = fleet.node();
        SeawallCache<Long, String> other = rows(otherNode).build(slow);
        other.getAll(LongStream.range(0, 1000).boxed().toList());
        AtomicBoolean reading = new AtomicBoolean(true);
        AtomicLong longest = new AtomicLong();
        LongAdder served = new LongAdder();
        List<CompletableFuture<Void>> readers = IntStream.range(0, 64)
                .mapToObj(seed -> fleet.run(() -> {
                    for (Random random = new Random(seed); reading.get(); pace(ofMillis(1))) {
                        long start = System.nanoTime();
                        cache.get((long) random.nextInt(1000));
                        longest.accumulateAndGet(System.nanoTime() - start, Math::max);
                        served.increment();
                    }
                }))
                .toList();

        fleet.redis().freeze();
        awaitOutage(node, otherNode);
        long servedBefore = served.sum();
        cache.write(1L, () -> slow.put(1, "new"));
        pace(ofSeconds(3));
        long servedWhileFrozen = served.sum() - servedBefore;
        fleet.redis().resume();
        long resumedAt = System.nanoTime();
        await().until(() -> {
            assertThat(List.of(cache.get(1L), other.get(1L))).containsOnly("new");
            return node.stats().usingRedis() && otherNode.stats().usingRedis();
        });
        long recovery = System.nanoTime() - resumedAt;
        reading.set(false);
        readers.forEach(CompletableFuture::join);

        System.out.printf(
                "%d loads at once, %d reads in 3 s, longest call %d ms, Redis in use after %d ms%n",
                most.get(), servedWhileFrozen, longest.get() / 1_000_000, recovery / 1_000_000);
        assertThat(most).hasValue(8);
        assertThat(servedWhileFrozen).isGreaterThan(100);
        assertThat(Duration.ofNanos(longest.get())).isLessThan(ofSeconds(3));
        assertThat(rows(fleet.node()).build(slow).get(1L)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteMadeInAnOutageIsReplayedAndTheRestStaysWarm(boolean clearOfAnotherCache) {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).build(table.with(2, "warm"));
        SeawallCache<Long, String> side =
                node.cache("side", Long.class, String.class).build(table);
        cache.getAll(List.of(1L, 2L));
        side.get(1L);

        link.refuse();
        letRedisClockRun(ofMillis(1200));
        table.put(1, "new");
        (clearOfAnotherCache ? side.clearAsync() : side.invalidateAsync(1L)).join();
        link.restore();
        awaitRedis(node);

        Seawall fresh = fleet.node();
        assertThat(fresh.cache("side", Long.class, String.class).build(table).get(1L))
                .isEqualTo("new");
        assertThat(rows(fresh).build().getIfPresent(2L)).isEqualTo("warm");
    }

    @Test
    void theFirstNodeBackWaitsForTheOthersToReplay() {
        FaultProxy early = fleet.link();
        FaultProxy late = fleet.link();
        Seawall first = fleet.node(Seawall.builder().redis(early.uri()).replayWait(ofMinutes(1)));
        Seawall second = fleet.node(Seawall.builder().redis(late.uri()).replayWait(ofMinutes(1)));
        SeawallCache<Long, String> reader =
                rows(first).maxStaleness(ofMillis(50)).build(table.with(2, "warm"));
        SeawallCache<Long, String> writer = rows(second).build(table);
        writer.getAll(List.of(1L, 2L));
        fleet.awaitFills();
        early.refuse();
        late.refuse();
        awaitOutage(first, second);
        writer.write(1L, () -> table.put(1, "new"));

        early.restore();
        await().during(ofSeconds(1))
                .until(() -> reader.get(1L).equals("new") && !first.stats().usingRedis());
        late.restore();
        awaitRedis(first, second);

        assertThat(reader.get(1L)).isEqualTo("new");
        assertThat(reader.getIfPresent(2L)).isEqualTo("warm");
    }

    @Test
    void aWrittenCacheIsClearedIfANodeNeverComesBack() {
        FaultProxy early = fleet.link();
        FaultProxy never = fleet.link();
        Seawall first = fleet.node(Seawall.builder().redis(early.uri()).replayWait(ofMillis(300)));
        SeawallCache<Long, String> writer = rows(fleet.node(never)).build(table);
        writer.invalidate(2L);
        writer.get(1L);
        early.refuse();
        never.refuse();
        writer.write(1L, () -> table.put(1, "new"));

        early.restore();
        await().until(() -> logs.lines().stream().anyMatch(line -> line.contains("are cleared: 'rows'")));
        awaitRedis(first);

        assertThat(rows(first).build(table).get(1L)).isEqualTo("new");
    }

    @Test
    void aDeadNodeDoesNotCostTheCacheWhileAnotherStaysConnected() {
        FaultProxy dead = fleet.link();
        FaultProxy flaky = fleet.link();
        fleet.node(dead);
        Seawall node = fleet.node(flaky);
        rows(fleet.node()).build(table).get(1L);

        dead.cut();
        flaky.refuse();
        awaitOutage(node);
        flaky.restore();
        awaitRedis(node);

        assertThat(rows(node).build().getIfPresent(1L)).isEqualTo("old");
    }

    @Test
    void aJournalThatOverflowsClearsItsCache() {
        FaultProxy link = fleet.link();
        Seawall.Builder builder = Seawall.builder().redis(link.uri());
        Internals.withJournalLimits(builder, new Journal.Limits(10, 10));
        Seawall node = fleet.node(builder);
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);

        link.refuse();
        cache.write(1L, () -> table.put(1, "new"));
        LongStream.range(2, 100).forEach(cache::invalidate);
        assertThat(node.stats().undeliveredInvalidations()).isOne();
        link.restore();
        awaitRedis(node);

        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingStaleIsReadAfterARestartFromAnOlderSnapshot(boolean writerHasLeft) {
        Seawall readers = fleet.node();
        SeawallCache<Long, String> reader =
                rows(readers).consistency(Consistency.STRONG).build(table);
        reader.get(1L);
        fleet.redis().call("SAVE");
        Seawall writers = fleet.node();
        rows(writers).consistency(Consistency.STRONG).build().write(1L, () -> table.put(1, "new"));
        if (writerHasLeft) {
            writers.close();
        }

        fleet.redis().kill();
        fleet.redis().restart();
        assertThat(fleet.redis().callForBytes("GET", keyOf(1)))
                .as("the snapshot was loaded")
                .isNotNull();

        await().until(() -> {
            assertThat(reader.get(1L)).isEqualTo("new");
            return readers.stats().usingRedis();
        });
        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("new");
    }

    @Test
    void aNodeThatStartsAfterSuchARestartTrustsNothingEither() {
        Seawall node = fleet.node();
        rows(node).build(table).get(1L);
        node.close();
        fleet.redis().call("SAVE");
        Seawall writer = fleet.node();
        rows(writer).build().write(1L, () -> table.put(1, "new"));
        writer.close();

        fleet.redis().kill();
        fleet.redis().restart();

        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("new");
    }

    @Test
    void aLoadThatSpansAReconnectIsNotStored() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();

        link.refuse();
        awaitOutage(node);
        link.restore();
        awaitRedis(node);
        load.release();

        assertThat(slow.join()).isEqualTo("old");
        assertThat(rows(fleet.node()).build().getIfPresent(1L)).isNull();
    }

    @Test
    void anInvalidationThatIsSentTwiceEndsNoOtherWritersMark() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> resender = rows(node).build(table);
        SeawallCache<Long, String> writer = rows(fleet.node()).build(table);

        writer.write(1L, () -> {
            resender.write(1L, link::holdReplies);
            await().until(() -> node.stats().undeliveredInvalidations() == 1);
            link.restore();
            awaitRedis(node);

            resender.get(1L);
            assertThat(resender.stats().misses()).isOne();
            assertThat(rows(fleet.node()).build().getIfPresent(1L)).isNull();
        });
    }
}

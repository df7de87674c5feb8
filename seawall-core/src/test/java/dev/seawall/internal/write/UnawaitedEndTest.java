package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Internals;
import dev.seawall.Invalidation;
import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.StubOutbox;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds while a write has returned and its end is still on its way. */
class UnawaitedEndTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");
    final Ticker ticker = new Ticker();

    FaultProxy link;
    Seawall node;
    SeawallCache<Long, String> cache;

    /** No time-out lets a write return here that should have waited. */
    Seawall.Builder writer() {
        link = fleet.link();
        return ticker.drive(Seawall.builder().redis(link.uri()).redisTimeout(ofMinutes(1)));
    }

    void start(Seawall.Builder builder) {
        node = fleet.node(builder);
        cache = rows(node).maxStaleness(ofMinutes(5)).build(table);
        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > 0);
        settle();
    }

    /** Lets the node hear of all changes so far. On a busy machine, that knowledge must not then grow old. */
    void settle() {
        ticker.resume();
        awaitHeartbeat(node);
        ticker.stop();
    }

    SeawallCache<Long, String> anotherNode() {
        SeawallCache<Long, String> other =
                rows(fleet.node()).maxStaleness(ofMinutes(5)).build(table);
        other.get(9L);
        settle();
        return other;
    }

    /** Redis evicts the mark, so that the row as it was before the commit is stored again. */
    void loseMarkAndCommit(SeawallCache<Long, String> other) {
        fleet.redis().call("DEL", keyOf(1));
        await().until(() -> other.get(1L) != null && redisHasValue());
        table.put(1, "new");
    }

    boolean redisHasValue() {
        byte[] entry = fleet.redis().callForBytes("GET", keyOf(1));
        return entry != null && entry[0] == (byte) 0xE0;
    }

    void write(Runnable action) {
        awaitDone(fleet.run(() -> cache.write(1L, action::run)));
    }

    static void awaitDone(CompletableFuture<?> call) {
        assertThat(call).succeedsWithin(ofSeconds(5));
    }

    static void assertWaits(CompletableFuture<?> call) {
        await().during(ofMillis(200)).until(() -> !call.isDone());
    }

    @Test
    void aReadDoesNotOvertakeAnEndThatMetNoscript() {
        start(writer());
        SeawallCache<Long, String> other = anotherNode();
        write(() -> {});
        settle();

        write(() -> {
            fleet.redis().call("SCRIPT", "FLUSH");
            loseMarkAndCommit(other);
            link.holdReplies();
        });
        CompletableFuture<String> read = fleet.call(() -> cache.get(1L));
        assertWaits(read);
        link.restore();

        assertThat(read.join()).isEqualTo("new");
    }

    @Test
    void aCopyThatWasMadeDuringTheWriteGoesBeforeItReturns() {
        start(writer());

        write(() -> {
            assertThat(fleet.call(() -> cache.get(1L)).join()).isEqualTo("old");
            table.put(1, "new");
            link.cut();
        });
        CompletableFuture<String> read = fleet.call(() -> cache.get(1L));
        assertWaits(read);
        link.restore();

        assertThat(read.join()).isEqualTo("new");
    }

    @Test
    void aPutIsReadBackOrLoadedAndNeverOlder() {
        start(writer());

        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 1L).put(cache, 1L, "put");
            link.cut();
        }
        CompletableFuture<String> read = fleet.call(() -> cache.getIfPresent(1L));
        assertWaits(read);
        link.restore();

        assertThat(read.join()).isEqualTo("put");
    }

    @Test
    void anEndThatItsLinkLostIsReplayedAndHidesTheOldValueUntilThen() {
        start(writer());
        SeawallCache<Long, String> other = anotherNode();

        write(() -> {
            loseMarkAndCommit(other);
            link.cut();
        });
        CompletableFuture<String> read = fleet.call(() -> cache.get(1L));
        link.refuse();
        ticker.resume();

        assertThat(read.join()).isEqualTo("new");
        assertThat(node.stats().undeliveredInvalidations()).isOne();
        link.restore();
        await().until(() -> other.get(1L).equals("new"));
    }

    @Test
    void aRoundWaitsForAnEndThatWasInFlightWhenAllLinksBroke() {
        start(writer().replayWait(ofSeconds(15)));
        FaultProxy readerLink = fleet.link();
        Seawall readerNode =
                fleet.node(Seawall.builder().redis(readerLink.uri()).replayWait(ofSeconds(15)));
        SeawallCache<Long, String> reader =
                rows(readerNode).maxStaleness(ofMillis(50)).build(table);
        reader.get(9L);
        settle();

        write(() -> {
            loseMarkAndCommit(reader);
            link.cut();
        });
        readerLink.refuse();
        Fleet.letRedisClockRun(ofMillis(1100));
        readerLink.restore();

        await().during(ofMillis(400)).until(() -> reader.get(1L).equals("new"));
        assertThat(readerNode.stats().usingRedis()).isFalse();
        link.reset();
        ticker.resume();
        link.restore();
        awaitRedis(node, readerNode);
        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void anEndFollowsItsSlot() {
        RedisCluster cluster = fleet.own(RedisCluster.start(3, 0));
        start(ticker.drive(Seawall.builder().redis(cluster.uri())));
        int slot = cluster.slotOf(keyOf(1));
        RedisServer source = cluster.ownerOf(slot);
        RedisServer target = cluster.primaries().stream()
                .filter(primary -> !primary.equals(source))
                .findFirst()
                .orElseThrow();

        write(() -> {
            cluster.moveSlots(slot, slot, target);
            table.put(1, "new");
        });

        assertThat(cache.get(1L)).isEqualTo("new");
        // The reservation goes sooner than it would lapse.
        await().atMost(ofSeconds(5)).until(() -> (target.callForBytes("GET", keyOf(1))[0] & 4) == 0);
    }

    @Test
    void aWriteWaitsIfItsMarkWentWithAnEarlierLink() {
        start(writer());
        WriteScope write = node.beginAsyncWrite().add(cache, 1L);
        write.marked().join();
        link.refuse();
        ticker.resume();
        awaitOutage(node);
        link.restore();
        awaitRedis(node);
        cache.get(2L);
        settle();

        assertEndIsAwaited(write);
    }

    @Test
    void aWriteWaitsIfItsMarkIsAboutToLapse() {
        start(writer());
        WriteScope write = node.beginAsyncWrite().add(cache, 1L);
        write.marked().join();
        link.holdReplies();
        ticker.advance(ofSeconds(6));

        assertEndIsAwaited(write);
    }

    void assertEndIsAwaited(WriteScope write) {
        link.holdReplies();
        CompletableFuture<Void> closed = write.closeAsync();
        assertWaits(closed);
        link.restore();
        awaitDone(closed);
    }

    @Test
    void writersWaitOnceAThousandEndsAreInFlight() {
        start(Internals.withMarkTerm(writer(), ofMinutes(1)));
        WriteScope many = node.beginAsyncWrite()
                .addAll(cache, LongStream.range(10, 1010).boxed().toList());
        WriteScope oneMore = node.beginAsyncWrite().add(cache, 1L);
        many.marked().join();
        oneMore.marked().join();
        awaitRedis(node);
        settle();
        link.holdReplies();

        awaitDone(many.closeAsync());
        assertEndIsAwaited(oneMore);
    }

    @Test
    void aWriteWaitsForAReaderThatDeclaredStrongJustBefore() {
        start(writer());
        link.holdReplies();
        WriteScope write = node.beginAsyncWrite();
        SeawallCache<Long, String> strong = rows(fleet.node())
                .consistency(Consistency.STRONG)
                .maxStaleness(ofMinutes(1))
                .build(table);
        await().until(() -> strong.get(1L) != null && strong.stats().localHits() > 0);
        write.add(cache, 1L);
        await().until(() -> !redisHasValue());
        // The declaration's push and the mark's reply arrive together, long before the node has read the declaration.
        CompletableFuture<Void> closed = write.closeAsync();
        link.restore();

        await().during(ofMillis(500)).until(() -> !closed.isDone());
        ticker.advanceUntil(ofSeconds(20), closed::isDone);
    }

    @Test
    void aKeyThatTheFilterLackedIsFoundAtOnce() {
        node = fleet.node(writer());
        cache = rows(node)
                .maxStaleness(ofMinutes(5))
                .keyFilter(KeyFilter.bitmap(100, () -> Stream.of(1L)))
                .build(table);
        await().until(() -> cache.stats().keyFilterInUse());
        cache.getAll(LongStream.range(10, 50).boxed().toList());
        assertThat(cache.stats().rejections()).isPositive();
        settle();

        awaitDone(fleet.run(() -> cache.write(8L, () -> {
            table.put(8, "inserted");
            link.cut();
        })));
        CompletableFuture<String> read = fleet.call(() -> cache.get(8L));
        assertWaits(read);
        link.restore();

        assertThat(read.join()).isEqualTo("inserted");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closingAndSuspendingWaitForTheEnd(boolean suspend) {
        start(writer());
        SeawallCache<Long, String> other = anotherNode();
        write(() -> {
            loseMarkAndCommit(other);
            link.cut();
        });
        assertThat(node.stats().openWrites()).isZero();
        assertThat(cache.stats().writes()).isOne();

        CompletableFuture<Void> stopped = fleet.run(suspend ? node::suspend : node::close);
        assertWaits(stopped);
        link.restore();
        awaitDone(stopped);

        assertThat(redisHasValue()).isFalse();
    }

    @Test
    void theOutboxLearnsLaterWhetherRedisConfirmed() {
        Settlements outbox = new Settlements();
        start(writer().outbox(outbox));

        write(link::holdReplies);
        assertThat(outbox.confirmed).isEmpty();
        link.restore();
        await().until(() -> outbox.confirmed.equals(List.of(true)));

        write(link::cut);
        link.refuse();
        ticker.resume();
        await().until(() -> outbox.confirmed.equals(List.of(true, false)));
        link.restore();
    }

    private static final class Settlements extends StubOutbox {
        final List<Boolean> confirmed = new CopyOnWriteArrayList<>();

        @Override
        public Receipt keep(List<Invalidation> invalidations) {
            return (committed, byRedis) -> {
                confirmed.add(byRedis);
                return completedFuture(null);
            };
        }
    }
}

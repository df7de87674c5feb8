package dev.seawall.internal.outage;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
import dev.seawall.Consistency;
import dev.seawall.Invalidation;
import dev.seawall.Mode;
import dev.seawall.Outbox.WriteLog.Row;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.MemoryOutbox;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One node that is cut off, and a log whose rows the test decides. W is 1 s. */
class WitnessTest {
    private static final Invalidation FIRST = Invalidation.ofKey("rows", "1");
    private static final Duration OVER_A_WINDOW = ofMillis(1200);

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();
    private final MemoryOutbox outbox = new MemoryOutbox();
    private final Table table = new Table().with(1, "old").with(2, "two");
    private FaultProxy link;
    private Seawall node;

    @BeforeEach
    void start() {
        link = fleet.link();
        node = fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).outbox(outbox)));
    }

    @Test
    void unchangedEntriesAnswerEveryKindOfReadAndAChangedOneIsLoadedOnce() {
        SeawallCache<Long, String> rows = warm(rows(node));
        assertThat(rows.get(404L)).isNull();
        cutOff();

        table.put(1, "new");
        outbox.add(FIRST, false);
        pass(OVER_A_WINDOW);
        assertThat(rows.get(1L)).isEqualTo("new");
        pass(ofSeconds(10));

        assertThat(rows.lookup(1L)).isEqualTo(new Answer<>("new", Answer.Origin.CURRENT));
        assertThat(rows.getIfPresent(2L)).isNotNull();
        assertThat(rows.getAll(List.of(1L, 2L, 404L))).hasSize(2);
        assertThat(rows.getAsync(2L).join()).isEqualTo("two");
        assertThat(table.loads()).isEqualTo(4);
        assertThat(node.stats().coveringOutage()).isTrue();
        assertThat(log.with("the outbox keeps this node's local entries current"))
                .hasSize(1);
    }

    @Test
    void taggedEntriesThatWereReadOnlyOnceAreCovered() {
        List<Long> ids = LongStream.range(100, 150).boxed().toList();
        ids.forEach(id -> table.put(id, "old"));
        SeawallCache<Long, String> byKey =
                rows(node).tags(id -> List.of("key:" + id)).build(table);
        SeawallCache<Long, String> byValue = node.cache("others", Long.class, String.class)
                .build(id -> {
                    node.currentLoad().addTags(List.of("value:" + id));
                    return table.load(id);
                });
        byKey.getAll(ids);
        ids.forEach(byValue::get);
        fleet.awaitFills();
        // One round trip extends the tags, and the next reads them again.
        ticker.advanceToHeartbeat(ofMillis(300), node);
        ticker.advanceToHeartbeat(ofMillis(300), node);
        cutOff();

        table.put(100, "new");
        outbox.add(Invalidation.ofTag("key:100"), false);
        outbox.add(Invalidation.ofTag("value:100"), false);
        pass(OVER_A_WINDOW);

        assertThat(byKey.getAll(ids)).containsEntry(100L, "new");
        assertThat(byValue.getAll(ids)).containsEntry(100L, "new");
        assertThat(table.loads() - 100).isEqualTo(2);
    }

    @Test
    void pollsEndWithTheOutage() {
        warm(rows(node));
        cutOff();
        pass(OVER_A_WINDOW);

        link.restore();
        ticker.advanceUntil(ofMillis(100), () -> node.stats().usingRedis());
        ticker.stop();
        ticker.advanceToHeartbeat(ofMillis(300), node);
        int polls = outbox.polls.get();
        for (int i = 0; i < 4; i++) {
            ticker.advanceToHeartbeat(ofMillis(260), node);
        }

        assertThat(outbox.polls).hasValue(polls);
        assertThat(node.stats().coveringOutage()).isFalse();
        ticker.resume();
    }

    @Test
    void aChangeThatIsCommittedAfterItsRowIsSeen() {
        SeawallCache<Long, String> rows = warm(rows(node));
        cutOff();
        Row ahead = outbox.add(FIRST, true);
        pass(OVER_A_WINDOW);
        assertThat(rows.get(1L)).isEqualTo("old");

        table.put(1, "new");
        outbox.rows.set(0, new Row(ahead.id(), FIRST, false));
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void whatRedisSaidCountsForNothingAgainstAWriteThatItNeverGot() {
        SeawallCache<Long, String> rows = warm(rows(node));
        table.put(1, "new");
        outbox.add(FIRST, false);
        cutOff();
        pass(ofMillis(500));
        link.restore();
        ticker.advanceUntil(ofMillis(20), () -> node.stats().usingRedis());
        ticker.advanceToHeartbeat(ofSeconds(1), node);
        assertThat(rows.get(1L)).isEqualTo("old");

        cutOff();
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void aGapThatOutlastsTheRowsVoidsEveryEntry() {
        SeawallCache<Long, String> rows = warm(rows(node));
        cutOff();
        pass(OVER_A_WINDOW);

        table.put(1, "new");
        ticker.advance(ofSeconds(5));
        pass(ofMillis(300));

        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void theBoundHoldsWhileTheLogCannotBeRead() {
        SeawallCache<Long, String> rows = warm(rows(node));
        cutOff();
        pass(OVER_A_WINDOW);
        assertThat(rows.get(1L)).isEqualTo("old");

        outbox.unreadable = true;
        table.put(1, "new");
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
        assertThat(node.stats().coveringOutage()).isFalse();
        assertThat(log.with("while it cannot be polled. The database is away")).hasSize(1);
    }

    @Test
    void aLoadFromAReplicaIsNotVouchedForUntilTheLagHasPassed() {
        SeawallCache<Long, String> rows = warm(rows(node).replicaLag(ofSeconds(2)));
        cutOff();
        outbox.add(FIRST, false);
        pass(OVER_A_WINDOW);
        assertThat(rows.get(1L)).isEqualTo("old");

        table.put(1, "new");
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void aStrongCacheIsNotCovered() {
        warm(node.cache("other", Long.class, String.class));
        SeawallCache<Long, String> rows = warm(rows(node).consistency(Consistency.STRONG));
        cutOff();

        table.put(1, "new");
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void aValueThatALoggedWriteReplacedIsNoBackup() {
        SeawallCache<Long, String> rows = warm(
                rows(node).serveStaleFor(ofMinutes(1)).refuseLoadsInOutage().fallback(id -> "none"));
        cutOff();

        outbox.add(FIRST, false);
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("none");
        assertThat(rows.lookup(2L).origin()).isEqualTo(Answer.Origin.CURRENT);
    }

    @Test
    void entriesAreReloadedBitByBitWithinFiveMinutes() {
        List<Long> ids = LongStream.range(100, 300).boxed().toList();
        ids.forEach(id -> table.put(id, "row"));
        SeawallCache<Long, String> rows = rows(node).ttl(ofMinutes(30)).build(table);
        rows.getAll(ids);
        fleet.awaitFills();
        cutOff();

        pass(ofSeconds(140));
        rows.getAll(ids);
        assertThat(table.loads()).isEqualTo(200);
        pass(ofSeconds(85));
        rows.getAll(ids);
        assertThat(table.loads()).isBetween(260, 340);
        pass(ofSeconds(76));
        rows.getAll(ids);
        assertThat(table.loads()).isEqualTo(400);
    }

    @Test
    void aNodeThatStillReachesRedisPassesOnAKillSwitch() {
        SeawallCache<Long, String> rows = warm(rows(node));
        SeawallCache<Long, String> others = warm(node.cache("others", Long.class, String.class));
        Seawall connected = fleet.node(fleet.builder().outbox(outbox));
        rows(connected).build(table);
        cutOff();

        table.put(1, "new");
        connected.setCacheMode("rows", Mode.BYPASS);
        await().until(() -> !outbox.rows.isEmpty());
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
        assertThat(others.get(1L)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSuspensionIsKeptUpAfterTheOutageHasSpreadToTheNodeThatPassedItOn(boolean byKillSwitch) {
        SeawallCache<Long, String> rows = warm(rows(node));
        FaultProxy secondLink = fleet.link();
        Seawall second = fleet.node(
                ticker.drive(Seawall.builder().redis(secondLink.uri()).outbox(outbox)));
        rows(second).build(table);
        cutOff();
        if (byKillSwitch) {
            second.setCacheMode("rows", Mode.BYPASS);
        } else {
            fleet.node();
        }
        await().until(() -> !outbox.rows.isEmpty());

        secondLink.refuse();
        awaitOutage(second);
        // As the table does after five seconds.
        outbox.rows.clear();
        pass(ofSeconds(2));
        assertThat(rows.get(1L)).isEqualTo("old");
        table.put(1, "new");
        pass(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void aNodeThatStartsInTheOutageSuspendsNothing() {
        SeawallCache<Long, String> rows = warm(rows(node));
        cutOff();
        fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).outbox(outbox)));

        pass(ofSeconds(4));
        rows.get(1L);

        assertThat(outbox.rows).isEmpty();
        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void aSuspensionByAnotherNodeIsLogged() {
        warm(rows(node));
        cutOff();
        outbox.suspend(null);

        pass(OVER_A_WINDOW);

        assertThat(node.stats().coveringOutage()).isFalse();
        assertThat(log.with("has seen a node without coverOutages")).hasSize(1);
    }

    @Test
    void aPollThatHangsIsLoggedAndTheBoundHolds() {
        SeawallCache<Long, String> rows = warm(rows(node));
        cutOff();
        pass(OVER_A_WINDOW);
        assertThat(rows.get(1L)).isEqualTo("old");

        outbox.hangs = true;
        pass(ofMillis(300));
        table.put(1, "new");
        ticker.advance(OVER_A_WINDOW);

        assertThat(rows.get(1L)).isEqualTo("new");
        assertThat(log.with("while its polls take over 1000 ms")).hasSize(1);
    }

    @Test
    void pollsThatFailNowAndThenAreLoggedOnceInAnOutage() {
        warm(rows(node));
        cutOff();

        for (int i = 0; i < 6; i++) {
            outbox.unreadable = i % 2 == 0;
            pass(OVER_A_WINDOW);
        }

        assertThat(log.with("while it cannot be polled")).hasSize(1);
        assertThat(log.with("the outbox keeps this node's local entries current"))
                .hasSize(1);
    }

    @Test
    void aNodeWithoutTheOptionCountsForAMinuteAfterItHasGone() {
        SeawallCache<Long, String> rows = warm(rows(node));
        fleet.node().close();
        awaitHeartbeat(node);
        await().until(() -> !outbox.rows.isEmpty());
        outbox.rows.clear();
        cutOff();
        table.put(1, "new");
        ticker.advance(OVER_A_WINDOW);
        assertThat(rows.get(1L)).isEqualTo("new");

        String ageByAMinute = """
                for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
                  local beat, rest = redis.call('HGET', KEYS[1], field):match('^(%d+)(:.*:left)$')
                  if beat then redis.call('HSET', KEYS[1], field, string.format('%.0f', beat - 61000) .. rest) end
                end""";
        fleet.redis().call("EVAL", ageByAMinute, "1", "seawall::members");
        link.restore();
        ticker.advanceUntil(ofMillis(100), () -> node.stats().usingRedis());
        ticker.advanceToHeartbeat(ofMinutes(1), node);
        awaitHeartbeat(node);
        awaitRedis(node);
        assertThat(rows.get(2L)).isEqualTo("two");
        outbox.rows.clear();
        cutOff();
        table.put(2, "unannounced");
        pass(OVER_A_WINDOW);

        assertThat(rows.get(2L)).isEqualTo("two");
    }

    private SeawallCache<Long, String> warm(SeawallCache.Builder<Long, String> builder) {
        SeawallCache<Long, String> cache = builder.build(table);
        cache.get(1L);
        cache.get(2L);
        return cache;
    }

    private void cutOff() {
        fleet.awaitFills();
        link.refuse();
        awaitOutage(node);
    }

    /** Lets time pass in steps that no row could fall between, with a poll at the end of each. */
    private void pass(Duration time) {
        Duration longest = ofSeconds(2);
        for (Duration left = time; !left.isZero() && !left.isNegative(); left = left.minus(longest)) {
            int polls = outbox.polls.get();
            ticker.advance(left.compareTo(longest) < 0 ? left : longest);
            await().pollInterval(ofMillis(1)).until(() -> outbox.polls.get() > polls);
        }
        ticker.advance(ofMillis(70));
    }
}

package dev.seawall.internal.tracking;

import static dev.seawall.internal.tracking.FakeSql.awaitCached;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Invalidation;
import dev.seawall.SeawallCache;
import dev.seawall.SqlTracking;
import dev.seawall.support.Fleet;
import dev.seawall.support.StubOutbox;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A write whose connection broke keeps its rows out of Redis for as long as the database may commit it. */
class LateCommitsTest {
    private static final String TAG = "seawall::tag:t/id=1";

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old").with(2, "other");
    final Ticker ticker = new Ticker();
    final AtomicInteger looks = new AtomicInteger();
    FakeSql writer;
    FakeSql reader;
    SeawallCache<Long, String> rows;

    /** Null while the database does not answer. */
    volatile Set<Long> busy = Set.of();

    @BeforeEach
    void start() {
        writer = new FakeSql(fleet.node(ticker.drive(fleet.builder())), table);
        reader = new FakeSql(fleet.node(), table);
        FakeSql.ageReports(fleet);
        rows = reader.rows();
        awaitCached(rows, 1);
        awaitCached(rows, 2);
    }

    private void breakDuringUpdate() {
        SqlTracking.Write write = writer.beginUpdate(1);
        write.beforeCommit(null);
        write.expectLateCommit(() -> {
            Set<Long> seen = busy;
            looks.incrementAndGet();
            if (seen == null) {
                throw new IOException("No route to the database");
            }
            return seen;
        });
        write.end(true);
    }

    /** Jumps ahead, and then goes on until the database has been asked so many times. */
    private void pass(Duration time, int moreLooks) {
        ticker.advance(time);
        int before = looks.get();
        ticker.advanceUntil(LateCommits.TICK, () -> looks.get() >= before + moreLooks || !isMarked(TAG));
    }

    private boolean isMarked(String tag) {
        return String.valueOf(fleet.redis().call("GET", tag)).contains("=");
    }

    private void assertReleased() {
        ticker.advanceUntil(LateCommits.TICK, () -> !isMarked(TAG));
        awaitCached(rows, 1);
    }

    @Test
    void theCommitIsSeenWheneverItLandsAndOtherRowsStayCached() {
        breakDuringUpdate();
        assertThat(rows.lookupLatest(1L)).isNull();
        rows.get(1L);
        fleet.awaitFills();

        table.put(1, "late");

        assertThat(rows.lookupLatest(1L)).isNull();
        await().until(() -> rows.get(1L).equals("late"));
        assertThat(rows.lookupLatest(2L)).isNotNull();
    }

    @Test
    void theMarksEndOnceTheStatementMustHaveArrivedAndItsSessionWasSeenIdle() {
        busy = null;
        breakDuringUpdate();
        pass(LateCommits.IN_TRANSIT.multipliedBy(2), 3);
        assertThat(isMarked(TAG)).as("with no answer").isTrue();

        busy = Set.of();
        int before = looks.get();
        await().until(() -> looks.get() > before);
        for (int i = 0; i < 5; i++) {
            ticker.advanceToHeartbeat(ofSeconds(10), writer.node);
        }
        assertThat(isMarked(TAG)).as("in transit").isTrue();

        busy = Set.of(7L, 8L);
        pass(LateCommits.IN_TRANSIT, 3);
        busy = Set.of(7L, 9L);
        pass(Duration.ZERO, 3);
        assertThat(isMarked(TAG)).as("running").isTrue();

        busy = Set.of(8L, 9L);
        assertReleased();
    }

    @Test
    void aDatabaseThatNeverAnswersIsGivenAnHour() {
        busy = null;
        breakDuringUpdate();

        ticker.advance(LateCommits.LONGEST_WAIT);

        assertReleased();
    }

    @Test
    void theMarksOutlastTheirNode() {
        breakDuringUpdate();

        fleet.kill(writer.node);

        assertThat(isMarkedForLong()).isTrue();
    }

    @Test
    void aCommitThatTakesAWhileGetsSuchMarksUntilItEnds() {
        SqlTracking.Write write = writer.beginUpdate(1);
        write.beforeCommit(null);

        await().until(this::isMarkedForLong);
        write.end(true);

        await().until(() -> !isMarked(TAG));
    }

    @Test
    void theirEndIsRepeatedUntilRedisHasIt() {
        FaultProxy link = fleet.link();
        writer = new FakeSql(fleet.node(link), table);
        await().until(() -> writer.hook.knownWatches().contains(FakeSql.BY_ID));
        SqlTracking.Write write = writer.beginUpdate(1);
        write.beforeCommit(null);
        await().until(this::isMarkedForLong);
        Fleet.awaitHeartbeat(writer.node);

        link.refuse();
        Fleet.awaitOutage(writer.node);
        write.end(true);
        link.restore();

        await().until(() -> !isMarkedForLong());
    }

    @Test
    void aWriterThatCannotReachRedisKeepsTellingItsOutbox() {
        AtomicInteger rows = new AtomicInteger();
        FaultProxy link = fleet.link();
        writer = new FakeSql(
                fleet.node(ticker.drive(fleet.builder().redis(link.uri()).outbox(new StubOutbox() {
                    @Override
                    public Receipt keep(List<Invalidation> stale) {
                        rows.addAndGet(stale.contains(Invalidation.ofTag("t/id=1")) ? 1 : 0);
                        return (committed, confirmed) -> CompletableFuture.completedFuture(null);
                    }
                }))),
                table);
        await().until(() -> writer.hook.knownWatches().contains(FakeSql.BY_ID));
        link.refuse();
        Fleet.awaitOutage(writer.node);
        breakDuringUpdate();
        int atTheBreak = rows.get();

        ticker.advanceUntil(LateCommits.TICK, () -> rows.get() >= atTheBreak + 2);

        fleet.kill(writer.node);
    }

    private boolean isMarkedForLong() {
        long inTenMinutes = System.currentTimeMillis() + Duration.ofMinutes(10).toMillis();
        return Pattern.compile("=(\\d+)")
                .matcher(String.valueOf(fleet.redis().call("GET", TAG)))
                .results()
                .anyMatch(end -> Long.parseLong(end.group(1)) > inTenMinutes);
    }

    @Test
    void aLostMarkIsRestoredAndANewWatchIsMarkedBeforeItsUse() {
        breakDuringUpdate();
        fleet.redis().call("DEL", TAG);
        SeawallCache<Long, String> lists = reader.cache("lists").build(id -> {
            reader.hook.currentLoad().dependOn(List.of(id == 0 ? "t" : "u"));
            return table.load(1L);
        });

        lists.get(0L);
        awaitCached(lists, 1);

        assertThat(isMarked("seawall::tag:t")).isTrue();
        assertThat(isMarked(TAG)).isTrue();
    }
}

package dev.seawall.internal.tracking;

import static dev.seawall.internal.tracking.FakeSql.awaitCached;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.Loader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SqlTracking;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.testkit.RoundTrips;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the entries of a tracked cache depend on, and which loads are not cached. */
class TrackedLoadTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs logs = new Logs();

    final Table table = new Table().with(1, "old").with(2, "other");
    FakeSql sql;
    SeawallCache<Long, String> rows;

    @BeforeEach
    void start() {
        sql = new FakeSql(fleet.node(), table);
        FakeSql.ageReports(fleet);
        rows = sql.rows();
        awaitCached(rows, 1);
    }

    @Test
    void aWriteEndsTheEntriesOfItsRowAndNoOthers() {
        awaitCached(rows, 2);
        awaitCached(rows, 3);
        FakeSql writer = new FakeSql(fleet.node(), table);

        writer.update(1, "new");
        writer.update(3, "inserted");

        await().until(() -> "new".equals(rows.get(1L)) && "inserted".equals(rows.get(3L)));
        assertThat(rows.lookupLatest(2L).value()).isEqualTo("other");
        awaitCached(rows, 1);
        assertThat(sql.node.invalidationsByTable("rows")).containsOnlyKeys("t");
    }

    @Test
    void aWritersOwnReadsSeeItsRowsAndStoreNone() {
        SqlTracking.Write write = sql.beginUpdate(1);
        table.with(1, "uncommitted").put(2, "uncommitted");

        assertThat(List.of(rows.get(1L), rows.get(2L))).containsOnly("uncommitted");
        assertThat(fleet.call(() -> rows.get(1L)).join()).isEqualTo("old");
        table.with(1, "old").put(2, "other");
        write.end(false);

        assertThat(rows.lookupLatest(1L).value()).isEqualTo("old");
        assertThat(rows.get(2L)).isEqualTo("other");
        sql.update(1, "new");
        assertThat(rows.get(1L)).isEqualTo("new");
    }

    @Test
    void aNestedReadPassesItsTagsUpHoweverItIsAnswered() {
        SeawallCache<Long, String> outer = sql.cache("outer").build(id -> "of " + rows.get(id));
        SeawallCache<Long, String> ofAll =
                sql.cache("all").build(id -> rows.getAll(List.of(id)).get(id));
        SeawallCache<Long, String> ofJoiner = sql.cache("joiner").build(id -> {
            var leader = fleet.call(() -> rows.get(id));
            return rows.get(id) + (leader.join() == null ? "?" : "");
        });
        List<SeawallCache<Long, String>> all = List.of(outer, ofAll, ofJoiner);
        all.forEach(cache -> List.of(1L, 2L).forEach(id -> awaitCached(cache, id)));

        sql.update(1, "new");

        assertThat(all).allSatisfy(cache -> assertThat(cache.lookupLatest(2L)).isNotNull());
        assertThat(all).allSatisfy(cache -> assertThat(cache.get(1L)).contains("new"));
    }

    @Test
    void aLocalHitAlonePassesItsTagsUp() {
        SeawallCache<Long, String> outer = sql.cache("outer").build(id -> {
            // Outside this load, and late enough for it.
            fleet.run(() -> rows.lookupLatest(id)).join();
            long hits = rows.stats().localHits();
            String row = rows.get(id);
            assertThat(rows.stats().localHits()).isEqualTo(hits + 1);
            return row;
        });
        awaitCached(outer, 1);

        sql.update(1, "new");

        assertThat(outer.getIfPresent(1L)).isNull();
    }

    @Test
    void tooManyTagsWidenToTheTable() {
        SeawallCache<Long, String> wide = sql.cache("wide").build(id -> {
            LongStream.range(100, 200).forEach(rows::get);
            return "wide";
        });
        awaitCached(wide, 1);

        assertThat(sql.hook.knownWatches()).containsOnly("t", FakeSql.BY_ID);
        sql.update(5, "not among them");
        assertThat(wide.getIfPresent(1L)).isNull();
    }

    @Test
    void whatIsNotKnownIsNotCachedAndLoggedOnce() {
        SeawallCache<Long, String> plain =
                sql.node.cache("plain", Long.class, String.class).build(table);
        SeawallCache<Long, String> failing = sql.cache("failing").build(id -> {
            throw new IllegalStateException(sql.select(id));
        });
        List<SqlTracking.Write> writes = new ArrayList<>();
        Map<String, Loader<Long, String>> loaders = new HashMap<>();
        loaders.put("ran no SQL", table);
        loaders.put("it calls a function", id -> {
            sql.hook.currentLoad().untrackable("it calls a function");
            return sql.select(id);
        });
        loaders.put("'plain', which does not track SQL", id -> sql.select(id) + plain.get(id));
        loaders.put("cache 'failing' failed", id -> {
            assertThatThrownBy(() -> failing.get(id)).isInstanceOf(IllegalStateException.class);
            return sql.select(id);
        });
        loaders.put("had changed rows", id -> {
            writes.add(sql.beginUpdate(id));
            return sql.select(id);
        });
        SeawallCache<Long, String> cache = sql.cache("unknown").build();

        loaders.forEach((reason, loader) -> {
            for (int i = 0; i < 2; i++) {
                assertThat(cache.get(1L, loader)).startsWith("old");
                writes.forEach(write -> write.end(false));
                assertThat(cache.lookupIfPresent(1L)).as(reason).isNull();
            }
            assertThat(logs.with(reason)).singleElement().asString().contains("cache 'unknown'");
        });
    }

    @Test
    void anAsynchronousLoaderIsCachedOnlyIfItPropagatesItsLoad() {
        SeawallCache<Long, String> carried = sql.cache("carried")
                .buildAsync(id -> CompletableFuture.supplyAsync(
                        () -> {
                            sql.hook.currentLoad().dependOn(List.of(FakeSql.BY_ID, "t/id=" + id));
                            return "carried";
                        },
                        sql.node.currentLoad().propagateTo(task -> new Thread(task).start())));
        SeawallCache<Long, String> lost = sql.cache("lost").buildAsync(id -> {
            String seen = sql.select(id);
            return fleet.call(() -> seen + " and what another thread read");
        });

        awaitCached(carried, 1);
        lost.get(1L);

        assertThat(lost.lookupIfPresent(1L)).isNull();
        sql.update(1, "new");
        assertThat(carried.lookupIfPresent(1L)).isNull();
    }

    @Test
    void aPutOnlyEvictsAndAnUntrackedEntryIsAMiss() {
        try (WriteScope write = sql.node.beginWrite()) {
            write.put(rows, 1L, "put").awaitEnd();
        }
        Seawall other = new FakeSql(fleet.node(), table).node;
        Fleet.rows(other).build(id -> "untracked").get(2L);
        fleet.awaitFills();

        assertThat(rows.lookupIfPresent(1L)).isNull();
        assertThat(rows.get(2L)).isEqualTo("other");
        assertThatThrownBy(() -> sql.cache("filtered")
                        .keyFilter(KeyFilter.bloom(1000, 0.01, Stream::<Long>empty))
                        .build())
                .hasMessageContaining("trackSql");
    }

    @Test
    void aLoadThatAWriteOvertookIsNotStored() {
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = rows.getAsync(2L);
        load.awaitReached();

        new FakeSql(fleet.node(), table).update(2, "new");
        load.release();

        assertThat(slow.join()).isEqualTo("other");
        fleet.awaitFills();
        assertThat(rows.lookupLatest(2L)).isNull();
    }

    @Test
    void missesAndCommitsWaitForFewRoundTrips() {
        RoundTrips trips = fleet.own(RoundTrips.to(fleet.redis()));
        FakeSql far =
                new FakeSql(fleet.node(Seawall.builder().redis(trips.uri()).redisTimeout(ofSeconds(10))), table);
        SeawallCache<Long, String> cache =
                far.cache("rows").maxStaleness(ofMinutes(1)).build(far::select);
        awaitCached(cache, 2);
        far.update(9, "to load the scripts");
        sql.update(2, "new");
        Fleet.awaitHeartbeat(sql.node);
        Fleet.awaitHeartbeat(far.node);

        assertThat(trips.count(() -> assertThat(cache.get(2L)).isEqualTo("new")))
                .isLessThanOrEqualTo(2);
        Fleet.awaitHeartbeat(far.node);
        assertThat(trips.count(() -> cache.get(3L))).isEqualTo(1);
        Fleet.awaitHeartbeat(far.node);
        assertThat(trips.count(() -> {
                    SqlTracking.Write unwatched = far.hook.beginWrite(watches -> List.of());
                    unwatched.beforeCommit(null);
                    unwatched.end(true);
                }))
                .isZero();
        assertThat(trips.count(() -> far.update(2, "newer"))).isEqualTo(1);
    }
}

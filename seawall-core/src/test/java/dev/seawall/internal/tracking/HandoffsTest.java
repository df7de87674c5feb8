package dev.seawall.internal.tracking;

import static dev.seawall.internal.tracking.FakeSql.awaitCached;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.seawall.OverloadedException;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An entry depends on what other threads may have read for its loader, and on no more. Each loader reads row 2 itself. */
class HandoffsTest {
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs logs = new Logs();

    final Table table = new Table().with(1, "old").with(2, "other");
    final ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(2);
    FakeSql sql;
    SeawallCache<Long, String> rows;
    int caches;

    @BeforeEach
    void start() {
        pool.prestartAllCoreThreads();
        sql = new FakeSql(fleet.node(), table);
        FakeSql.ageReports(fleet);
        rows = sql.rows();
        awaitCached(rows, 1);
        awaitCached(rows, 2);
    }

    @AfterEach
    void stop() {
        pool.shutdownNow();
    }

    private static <T> T on(Executor executor, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        executor.execute(task);
        try {
            return task.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    private SeawallCache<Long, String> loading(Callable<String> more) {
        return sql.cache("outer" + caches++).build(id -> sql.select(2) + " " + more.call());
    }

    private Executor decorated(Executor executor) {
        return task -> executor.execute(sql.hook.decorate(task));
    }

    private void assertFollowsRowOne(SeawallCache<Long, String> cache, Runnable read) {
        sql.update(1, "old");
        awaitStored(cache, read);
        sql.update(1, "new");
        assertThat(cache.get(0L)).endsWith("new");
    }

    private void assertFollowsRowOne(SeawallCache<Long, String> cache) {
        assertFollowsRowOne(cache, () -> cache.get(0L));
    }

    private static void awaitStored(SeawallCache<Long, String> cache, Runnable read) {
        await().pollInSameThread().until(() -> {
            read.run();
            return cache.lookupLatest(0L) != null;
        });
    }

    @Test
    void anEntryFollowsTheQueriesThatItsLoaderHandedOff() {
        for (Executor executor : List.of(pool, ForkJoinPool.commonPool(), NEW_THREAD, decorated(pool))) {
            assertFollowsRowOne(loading(() -> on(executor, () -> sql.select(1))));
        }
        assertThat(logs.with("'outer0' also depend")).singleElement().asString().contains("pool-");
    }

    @Test
    void anEntryFollowsTheCachedReadsThatItsLoaderHandedOff() {
        SeawallCache<Long, String> remote = sql.cache("remote").maxLocalBytes(0).build(sql::select);
        SeawallCache<Long, String> missing = sql.cache("missing").build(id -> sql.select(1));
        long[] keys = {0};
        for (Callable<String> read : List.<Callable<String>>of(
                () -> rows.get(1L),
                () -> remote.get(1L),
                () -> missing.get(keys[0]++),
                () -> missing.getAsync(keys[0]++).join())) {
            SeawallCache<Long, String> outer = loading(() -> on(pool, read));
            assertFollowsRowOne(outer, () -> {
                awaitCached(rows, 1);
                outer.get(0L);
            });
        }
    }

    @Test
    void aLoaderOnAPoolMayHandOffToThatPoolInTheSameWay() {
        for (Callable<String> read : List.<Callable<String>>of(() -> sql.select(1), () -> rows.get(1L))) {
            SeawallCache<Long, String> outer = loading(() -> on(pool, read));
            assertFollowsRowOne(outer, () -> on(pool, () -> outer.get(0L)));
        }
    }

    @Test
    void anEntryFollowsTheRowsThatAHandedOffLoadFailedOnOrDeclined() {
        SeawallCache<Long, String> picky = sql.cache("picky").build(id -> {
            String row = sql.select(1);
            if (id == 0) {
                throw new NoSuchElementException(row);
            }
            sql.node.currentLoad().doNotCache();
            return row;
        });
        for (long id : List.of(0L, 1L)) {
            assertFollowsRowOne(loading(() -> on(pool, () -> {
                try {
                    return picky.get(id);
                } catch (NoSuchElementException e) {
                    return e.getMessage();
                }
            })));
        }
    }

    @Test
    void aHandedOffReadOfAnUntrackedCacheIsNotStored() {
        SeawallCache<Long, String> plain = sql.node
                .cache("plain", Long.class, String.class)
                .maxStaleness(ofMinutes(1))
                .build(table);
        // A miss, and then local hits.
        for (Executor executor : List.of(pool, pool, decorated(pool))) {
            SeawallCache<Long, String> outer = loading(() -> on(executor, () -> plain.get(1L)));

            outer.get(0L);

            assertThat(outer.lookupLatest(0L)).isNull();
        }
        assertThat(plain.stats().localHits()).isEqualTo(2);
    }

    @Test
    void aHandedOffHitThatAWriteHadOvertakenIsNotStored() {
        // With no pushes, a copy answers for its whole window.
        fleet.redis().call("ACL", "SETUSER", "default", "-client|tracking");
        FakeSql deaf = new FakeSql(fleet.node(), table);
        SeawallCache<Long, String> inner =
                deaf.cache("inner").maxStaleness(ofMinutes(1)).build(deaf::select);
        SeawallCache<Long, String> outer =
                deaf.cache("outer").build(id -> deaf.select(2) + " " + on(pool, () -> inner.get(1L)));
        awaitCached(inner, 1);
        inner.get(1L);
        sql.update(1, "new");
        Fleet.letRedisClockRun(ofMillis(20));

        assertThat(outer.get(0L)).isEqualTo("other old");

        assertThat(outer.lookupLatest(0L)).isNull();
    }

    @Test
    void whatAHandedOffTaskCannotTrackIsNotStored() {
        SeawallCache<Long, String> outer = loading(() -> on(pool, () -> {
            sql.hook.currentLoad().untrackable("it calls now()");
            return "noon";
        }));

        outer.get(0L);

        assertThat(outer.lookupLatest(0L)).isNull();
        assertThat(logs.with("now()")).singleElement().asString().contains("-thread-' may have worked for its loader");
    }

    @Test
    void aLoadWithNoSqlOfItsOwnIsStoredOnlyForATaskThatIsKnownToBeItsOwn() {
        SeawallCache<Long, String> presumed = sql.cache("presumed").build(id -> on(pool, () -> sql.select(1)));

        presumed.get(0L);

        assertThat(presumed.lookupLatest(0L)).isNull();
        assertFollowsRowOne(
                sql.cache("known").singleThreadedLoads().build(id -> on(decorated(pool), () -> sql.select(1))));
    }

    @Test
    void aReadThatWasShedMeanwhileLeavesTheEntryAndThoseBuiltFromItOneWindow() {
        SeawallCache<Long, String> shed = sql.cache("shed").build(id -> {
            throw new OverloadedException("Too many loads");
        });
        SeawallCache<Long, String> outer = loading(() ->
                on(pool, () -> shed.getAsync(1L).exceptionally(e -> "none").join()));

        SeawallCache<Long, String> top = sql.cache("top").build(outer::get);

        for (SeawallCache<Long, String> cache : List.of(outer, top)) {
            awaitStored(cache, () -> cache.get(0L));
        }

        await().pollInSameThread().until(() -> outer.lookupLatest(0L) == null && top.lookupLatest(0L) == null);
    }

    /** Runs the reads while a load stands still, and writes row 1 afterwards. */
    private boolean survivesAfter(Callable<?> reads) throws Exception {
        return survivesAfter(sql.cache("outer" + caches++), reads);
    }

    private boolean survivesAfter(SeawallCache.Builder<Long, String> cache, Callable<?> reads) throws Exception {
        Hold load = new Hold();
        SeawallCache<Long, String> outer = cache.build(id -> {
            load.stopHere();
            return sql.select(2);
        });
        CompletableFuture<String> asked = fleet.call(() -> outer.get(0L));
        load.awaitReached();
        reads.call();
        load.release();
        asked.join();
        await().pollInSameThread().until(() -> outer.lookupLatest(0L) != null);
        assertThat(outer.stats().loads()).isEqualTo(1);
        sql.update(1, "new");
        awaitCached(rows, 1);
        return outer.lookupLatest(0L) != null;
    }

    private String readRowOne() {
        var load = sql.hook.currentLoad();
        if (load != null) {
            load.dependOn(List.of(FakeSql.BY_ID, "t/id=1"));
        }
        return rows.get(1L) + rows.getAsync(3L).join();
    }

    @Test
    void anUnknownTaskAddsItsRowsUnlessLoadsAreSingleThreaded() throws Exception {
        assertThat(survivesAfter(() -> on(pool, this::readRowOne))).isFalse();
        assertThat(survivesAfter(sql.cache("alone").singleThreadedLoads(), () -> on(pool, this::readRowOne)))
                .isTrue();
    }

    @Test
    void aTaskThatOthersSubmittedOrThatRepeatsAddsNothing() throws Exception {
        ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
        try {
            assertThat(survivesAfter(() -> on(decorated(pool), this::readRowOne)))
                    .isTrue();
            assertThat(survivesAfter(() -> on(
                            task -> {
                                var unused = scheduler.scheduleWithFixedDelay(task, 0, 1, HOURS);
                            },
                            this::readRowOne)))
                    .isTrue();
        } finally {
            scheduler.shutdownNow();
        }
    }

    @Test
    void aServersRequestsAddNothingThoughOtherTasksOfItsPoolDo() throws Exception {
        ExecutorService handlers = Executors.newSingleThreadExecutor();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(handlers);
        server.createContext("/", exchange -> {
            readRowOne();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        try {
            URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
            assertThat(survivesAfter(() -> uri.toURL().openStream().readAllBytes()))
                    .isTrue();
            assertFollowsRowOne(loading(() -> on(handlers, () -> sql.select(1))));
        } finally {
            server.stop(0);
            handlers.shutdownNow();
        }
    }
}

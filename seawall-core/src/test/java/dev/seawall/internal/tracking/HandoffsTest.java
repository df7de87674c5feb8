package dev.seawall.internal.tracking;

import static dev.seawall.internal.tracking.FakeSql.awaitCached;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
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
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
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

    private static <T> T on(Executor executor, Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        executor.execute(task);
        return task.get();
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
        assertThat(logs.with("'outer0' also depends"))
                .singleElement()
                .asString()
                .contains("pool-");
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
    void aLoaderOnAPoolMayHandOffToThatPool() {
        // As applications do for their logging context.
        Executor wrapping = task -> pool.execute(() -> task.run());
        for (Executor executor : List.of(pool, wrapping)) {
            for (Callable<String> read : List.<Callable<String>>of(() -> sql.select(1), () -> rows.get(1L))) {
                SeawallCache<Long, String> outer = loading(() -> on(executor, read));
                assertFollowsRowOne(
                        outer,
                        () -> CompletableFuture.runAsync(() -> outer.get(0L), executor)
                                .join());
            }
        }
    }

    @Test
    void aThreadThatALoaderStartsIsNoOtherCallerThoughItRunsTheSameCode() {
        SeawallCache<Long, String> outer =
                loading(() -> viaOneSite(NEW_THREAD, () -> rows.get(1L)).join());

        assertFollowsRowOne(
                outer, () -> viaOneSite(NEW_THREAD, () -> outer.get(0L)).join());
    }

    private static CompletableFuture<String> viaOneSite(Executor executor, Supplier<String> work) {
        return CompletableFuture.supplyAsync(() -> work.get(), executor);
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
    void aLoadWithNoSqlOfItsOwnIsNotStoredForWhatOthersRead() {
        SeawallCache<Long, String> outer = sql.cache("outer").build(id -> on(pool, () -> sql.select(1)));

        outer.get(0L);

        assertThat(outer.lookupLatest(0L)).isNull();
    }

    @Test
    void aReadThatWasShedMeanwhileLeavesTheEntryOneWindow() {
        SeawallCache<Long, String> shed = sql.cache("shed").build(id -> {
            throw new OverloadedException("Too many loads");
        });
        SeawallCache<Long, String> outer = loading(() ->
                on(pool, () -> shed.getAsync(1L).exceptionally(e -> "none").join()));

        awaitStored(outer, () -> outer.get(0L));

        await().pollInSameThread().until(() -> outer.lookupLatest(0L) == null);
    }

    /** Runs the reads while a load that was asked for on the executor stands still, and writes row 1 afterwards. */
    private boolean survivesAfter(Executor asker, Callable<?> reads) throws Exception {
        Hold load = new Hold();
        SeawallCache<Long, String> outer = loading(() -> {
            load.stopHere();
            return "alone";
        });
        CompletableFuture<String> asked = viaOneSite(asker, () -> outer.get(0L));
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
    void otherCallersAddNothingButAnUnknownTaskDoes() throws Exception {
        awaitCached(rows, 3);

        assertThat(survivesAfter(pool, () -> viaOneSite(pool, this::readRowOne).join()))
                .isTrue();
        assertThat(survivesAfter(pool, () -> on(decorated(pool), this::readRowOne)))
                .isTrue();
        assertThat(survivesAfter(pool, () -> on(pool, this::readRowOne))).isFalse();
    }

    @Test
    void aServersThreadsAddNothing() throws Exception {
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
            assertThat(survivesAfter(pool, () -> uri.toURL().openStream().readAllBytes()))
                    .isTrue();
        } finally {
            server.stop(0);
            handlers.shutdownNow();
        }
    }
}

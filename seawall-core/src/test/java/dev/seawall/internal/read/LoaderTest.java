package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.seawall.LoadException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Style;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where loaders run, and what their failures and their own reads do. */
class LoaderTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private static final ThreadLocal<String> tenant = new InheritableThreadLocal<>();

    @ParameterizedTest
    @EnumSource
    void eachTierAnswersInTurn(Style style) {
        SeawallCache<Long, String> first = rows(fleet.node()).build(table);
        SeawallCache<Long, String> second = rows(fleet.node()).build(table);

        assertThat(style.getIfPresent(first, 1L)).isNull();
        assertThat(style.get(first, 1L)).isEqualTo("old");
        fleet.awaitFills();
        assertThat(style.getIfPresent(second, 1L)).isEqualTo("old");
        assertThat(style.get(second, 1L)).isEqualTo("old");

        assertThat(first.stats()).extracting("misses", "loads").containsExactly(2L, 1L);
        assertThat(second.stats()).extracting("redisHits", "localHits", "loads").containsExactly(1L, 1L, 0L);
    }

    @Test
    void aBlockingReadLoadsOnItsOwnThreadAndAnAsynchronousOneInheritsNothing() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> String.valueOf(tenant.get()));
        tenant.set("acme");
        try {
            assertThat(cache.get(1L)).isEqualTo("acme");
            assertThat(cache.getAsync(2L).join()).isEqualTo("null");
            assertThat(cache.getAsync(3L, id -> completedFuture(String.valueOf(tenant.get())))
                            .join())
                    .isEqualTo("null");
        } finally {
            tenant.remove();
        }
    }

    @Test
    void noLoaderOrCallbackRunsOnAnIoThreadOrTheTimer() {
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> cache = rows(fleet.node(link)).buildAsync(id -> completedFuture(threadName()));
        link.delay(ofMillis(30));

        List<CompletableFuture<String>> names = List.of(
                cache.getAsync(1L),
                cache.getAsync(1L).thenApply(value -> threadName()),
                cache.getIfPresentAsync(2L).thenApply(value -> threadName()),
                cache.getAllAsync(List.of(3L, 4L)).thenApply(values -> threadName()),
                cache.invalidateAsync(5L).thenApply(done -> threadName()),
                cache.writeAsync(6L, () -> completedFuture(1)).thenApply(done -> threadName()));

        assertThat(names).map(CompletableFuture::join).noneMatch(name -> name.matches("lettuce.*|seawall-timer.*"));
    }

    @Test
    void aFailureReachesAllWhoSharedTheLoadAndIsNotCached() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        CompletableFuture<String> query = new CompletableFuture<>();
        IllegalStateException failure = new IllegalStateException("boom");
        CompletableFuture<String> leader = cache.getAsync(1L, id -> query);
        await().until(() -> cache.stats().loads() == 1);
        CompletableFuture<String> joiner = cache.getAsync(1L);
        CompletableFuture<String> elsewhere = other.getAsync(1L);

        query.completeExceptionally(failure);

        assertThatThrownBy(leader::join).cause().isSameAs(failure);
        assertThatThrownBy(joiner::join).cause().isSameAs(failure);
        assertThat(elsewhere.join()).isEqualTo("old");
        assertThat(cache.get(1L)).isEqualTo("old");
    }

    @ParameterizedTest
    @EnumSource
    void aCheckedFailureIsWrappedAndItsLeaseIsFreedAtOnce(Style style) {
        IOException failure = new IOException("boom");
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> {
            throw failure;
        });

        assertThatThrownBy(() -> style.get(cache, 1L))
                .isInstanceOf(LoadException.class)
                .hasCause(failure);

        fleet.awaitFills();
        assertThat(fleet.redis().callForBytes("GET", keyOf(1))).isNull();
        assertThat(cache.stats().loadFailures()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterruptStopsOnlyItsOwnCaller(boolean ofTheLoader) throws InterruptedException {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).fallback(id -> "fallback").build(table);
        Hold load = table.holdNextLoad();
        AtomicReference<Throwable> failure = new AtomicReference<>();
        AtomicBoolean flagKept = new AtomicBoolean();
        Thread victim = new Thread(() -> {
            failure.set(catchThrowable(() -> cache.get(1L)));
            flagKept.set(Thread.interrupted());
        });
        if (ofTheLoader) {
            victim.start();
            load.awaitReached();
        }
        CompletableFuture<String> bystander = cache.getAsync(1L);
        if (!ofTheLoader) {
            load.awaitReached();
            victim.start();
        }

        victim.interrupt();
        victim.join();
        load.release();

        assertThat(failure.get()).isInstanceOf(LoadException.class).hasCauseInstanceOf(InterruptedException.class);
        assertThat(flagKept).isTrue();
        assertThat(bystander.join()).isEqualTo("old");
    }

    @Test
    void cancellingOneFutureLeavesTheLoadToTheOthers() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> first = cache.getAsync(1L);
        load.awaitReached();
        CompletableFuture<String> second = cache.getAsync(1L);

        first.cancel(true);
        load.release();

        assertThat(second.join()).isEqualTo("old");
        assertThat(table.loads()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aLoaderThatReadsItsOwnKeyFailsAtOnce(Style style) {
        Seawall node = fleet.node();
        AtomicReference<SeawallCache<Long, String>> outer = new AtomicReference<>();
        SeawallCache<Long, String> inner =
                node.cache("inner", Long.class, String.class).build(id -> style.get(outer.get(), id));
        outer.set(rows(node).build(id -> style.get(inner, id)));

        assertThatThrownBy(() -> style.get(outer.get(), 1L))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("'rows' reads the key that it is loading");
    }

    @ParameterizedTest
    @EnumSource
    void aLoaderReadsOtherKeysAndCachesWhileTheGateIsFull(Style style) {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        SeawallCache<Long, String> leaf =
                node.cache("leaf", Long.class, String.class).build(id -> "leaf" + id);
        AtomicReference<SeawallCache<Long, String>> self = new AtomicReference<>();
        self.set(rows(node)
                .build(id -> id > 0
                        ? style.get(self.get(), id - 1)
                        : style.getAll(leaf, List.of(1L, 2L, 3L)).values().toString()));

        assertThat(style.get(self.get(), 5L)).isEqualTo("[leaf1, leaf2, leaf3]");
        assertThat(leaf.stats().shedLoads()).isZero();
    }

    @Test
    void aLoaderDoesNotWaitForALoadThatIsQueuedBehindIt() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        SeawallCache<Long, String> cache = rows(node).build(table);
        AtomicReference<CompletableFuture<String>> queued = new AtomicReference<>();

        String value = cache.get(2L, id -> {
            queued.set(fleet.call(() -> cache.get(1L)));
            await().until(() -> node.stats().queuedLoads() == 1);
            return cache.get(1L);
        });

        assertThat(List.of(value, queued.get().join())).containsOnly("old");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void tenThousandVirtualThreadsMissAtOnce() throws Exception {
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> {
            Thread.sleep(5);
            return "row";
        });

        List<Future<String>> reads = virtual.invokeAll(LongStream.range(0, 10_000)
                .<Callable<String>>mapToObj(id -> () -> cache.get(id % 500))
                .toList());

        virtual.shutdown();
        assertThat(reads).map(Future::get).containsOnly("row");
        assertThat(cache.stats().loads()).isEqualTo(500);
    }

    @Test
    void tenThousandAsynchronousReadsMissAtOnce() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> "row");

        List<CompletableFuture<String>> reads =
                LongStream.range(0, 10_000).mapToObj(cache::getAsync).toList();

        assertThat(reads).map(CompletableFuture::join).containsOnly("row");
    }

    @Test
    void aNestedLoadThatOutlivesItsLoaderKeepsTheSlot() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        SeawallCache<Long, String> cache = rows(node).build(table);
        Hold nested = table.holdNextLoad();

        cache.get(2L, id -> {
            CompletableFuture<String> slow = cache.getAsync(1L);
            nested.awaitReached();
            return slow.getNow("gave up");
        });

        assertThat(node.stats().runningLoads()).isOne();
        nested.release();
    }

    @Test
    void aWorkerThatOneCallerStartedDoesNotKeepItsContext() {
        fleet.redis().kill();
        SeawallCache<Long, String> cache = rows(fleet.node()).buildAsync(id -> completedFuture("for " + tenant.get()));
        tenant.set("acme");
        try {
            assertThat(cache.getAsync(1L).join()).isEqualTo("for null");
        } finally {
            tenant.remove();
        }
    }

    @Test
    void aBlockingReadOfAnAsynchronousLoaderCanBeInterrupted() {
        CompletableFuture<String> query = new CompletableFuture<>();
        Thread caller = Thread.currentThread();
        SeawallCache<Long, String> cache = rows(fleet.node()).buildAsync(id -> {
            caller.interrupt();
            return query;
        });

        assertThatThrownBy(() -> cache.get(1L)).hasCauseInstanceOf(InterruptedException.class);

        assertThat(Thread.interrupted()).isTrue();
        query.complete("late");
    }

    @Test
    void aKeyThatIsChangedDuringItsReadIsRefused() {
        FaultProxy link = fleet.link();
        SeawallCache<List<String>, String> cache = fleet.node(link)
                .cache("lists", new TypeToken<List<String>>() {}, String.class)
                .build(key -> "for " + key);
        List<String> key = new ArrayList<>(List.of("a"));

        link.holdReplies();
        CompletableFuture<String> read = cache.getAsync(key);
        key.set(0, "b");
        link.restore();

        assertThatThrownBy(read::join).hasMessageContaining("was changed while it was being read");
        assertThat(cache.get(List.of("a"))).isEqualTo("for [a]");
    }

    private static String threadName() {
        return Thread.currentThread().getName();
    }
}

package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.cache.UnfinishedLoads;
import dev.seawall.internal.gate.BulkKeys;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.gate.Permit;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.tracking.TrackedCache;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one cache's loads through the gate, and runs them. No loader is called from anywhere else. */
public final class LoadExecutor<K, V> {
    private static final Logger log = LoggerFactory.getLogger(LoadExecutor.class);
    private static final int STAGE_LIMIT_IN_LOADS = 10;

    private final CacheSettings<K, V> settings;
    private final Requests<K> requests;
    private final Counters counters;
    private final UnfinishedLoads unfinished;
    private final @Nullable Lane lane;
    private final @Nullable TrackedCache tracked;
    private final RunningLoads running;
    private final IntSupplier doubts;
    private final Clock clock;
    private final Threads threads;
    private final MissMerger<K, V> merger;
    private final AtomicBoolean doubtLogged = new AtomicBoolean();
    private final AtomicBoolean slownessLogged = new AtomicBoolean();

    /** What a loader returned for one key. */
    public record Loaded<V>(Object identity, @Nullable V value, RunningLoad load) {
        public boolean isDeclined() {
            return load.isDeclined(identity);
        }

        /** Returns the TTL that the loader gave, or null for the cache's. */
        @Nullable
        Duration ttl() {
            return load.ttlOf(identity);
        }

        Answer<V> answer() {
            return new Answer<>(value, load.origin());
        }
    }

    /**
     * @param lane null for a cache with no gate
     * @param doubts changes when the calling thread may have read uncommitted rows
     */
    public LoadExecutor(
            CacheSettings<K, V> settings,
            Requests<K> requests,
            Counters counters,
            UnfinishedLoads unfinished,
            @Nullable Lane lane,
            @Nullable TrackedCache tracked,
            RunningLoads running,
            IntSupplier doubts,
            Clock clock,
            Threads threads) {
        this.settings = settings;
        this.requests = requests;
        this.counters = counters;
        this.unfinished = unfinished;
        this.lane = lane;
        this.tracked = tracked;
        this.running = running;
        this.doubts = doubts;
        this.clock = clock;
        this.threads = threads;
        merger = new MissMerger<>(this, threads.timer(), settings.maxLoadTime());
    }

    /** Returns the source itself, unless the node's loads are observed. It is called on the thread that asks for the load. */
    public Source<K, V> observed(Source<K, V> source, Priority priority) {
        LoadObserver observer = running.observer();
        return observer == null ? source : source.wrappedBy(rows -> observer.around(rows, settings.name(), priority));
    }

    /** Completes on the call's executor. A checked exception becomes a {@link LoadException}. */
    public CompletableFuture<List<Loaded<V>>> run(Call call, Source<K, V> source, List<Miss<K>> misses) {
        Source<K, V> bulk = source.mergesInto();
        return bulk != null
                        && misses.size() == 1
                        && !call.isImpatient()
                        && (tracked == null || call.dependent == null)
                        && call.priority == Priority.CALLER
                        && suspectsAmong(misses).isEmpty()
                ? merger.run(call, source, bulk, misses.get(0))
                : runNow(call, source, misses);
    }

    /** Like {@link #run}, with a result for each key, so that a key which keeps failing does not fail the others. */
    List<CompletableFuture<Loaded<V>>> runEach(Call call, Source<K, V> source, List<Miss<K>> misses) {
        return BulkSplit.load(misses, suspectsAmong(misses), part -> run(call, source, part));
    }

    private List<Integer> suspectsAmong(List<Miss<K>> misses) {
        return lane == null ? List.of() : lane.suspectsAmong(identitiesOf(misses));
    }

    private List<Object> identitiesOf(List<Miss<K>> misses) {
        return misses.stream().map(miss -> miss.request().identity()).toList();
    }

    /** Like {@link #run}, and merges with no other call. */
    CompletableFuture<List<Loaded<V>>> runNow(Call call, Source<K, V> source, List<Miss<K>> misses) {
        CompletableFuture<Void> slotReturned = new CompletableFuture<>();
        if (lane == null) {
            return call.resume(dispatch(call, source, misses, new Slot(null, slotReturned)));
        }
        return admit(
                        call,
                        lane,
                        misses.size() == 1 ? misses.get(0).request().identity() : new BulkKeys(identitiesOf(misses)),
                        slotReturned)
                .whenComplete((permit, refusal) -> {
                    if (refusal != null) {
                        slotReturned.complete(null);
                    }
                    if (refusal != null && Futures.causeOf(refusal) instanceof OverloadedException) {
                        counters.count(Counter.SHED_LOADS);
                    }
                })
                .thenCompose(permit -> call.resume(dispatch(call, source, misses, new Slot(permit, slotReturned))));
    }

    /** To wait at a gate while an outer load holds a slot there could deadlock, so nested loads take turns in that slot. */
    private CompletableFuture<Permit> admit(Call call, Lane lane, Object key, CompletableFuture<Void> slotReturned) {
        CompletableFuture<Void> turn = call.outer == null ? null : call.outer.lendSlot(lane, slotReturned);
        if (turn == null) {
            return enter(call, lane, key);
        }
        return call.await(threads.timer().until(turn, settings.maxLoadTime().toNanos()))
                .thenCompose(waited -> {
                    if (turn.isDone()) {
                        return completedFuture(lane.nested(key));
                    }
                    slotReturned.complete(null);
                    return enter(call, lane, key);
                });
    }

    private static CompletableFuture<Permit> enter(Call call, Lane lane, Object key) {
        return call.await(call.mayHoldConnection() ? lane.enterWithConnection(key) : lane.enter(call.priority, key));
    }

    private CompletableFuture<List<Loaded<V>>> dispatch(
            Call call, Source<K, V> source, List<Miss<K>> misses, Slot slot) {
        Executor loaders = lane == null ? threads.ungatedLoaders() : threads.loaders();
        Executor executor = source.blocks() && !call.isBlocking() ? loaders : call;
        CompletableFuture<List<Loaded<V>>> loaded = new CompletableFuture<>();
        try {
            // A copy is awaited, so that an interrupt ends the wait and the slot is held until the load ends.
            executor.execute(() -> Futures.relay(call.await(Futures.from(invoke(call, source, misses, slot))), loaded));
        } catch (RuntimeException | OutOfMemoryError noThread) {
            slot.abandon();
            loaded.completeExceptionally(noThread);
        }
        return loaded;
    }

    private CompletableFuture<List<Loaded<V>>> invoke(Call call, Source<K, V> source, List<Miss<K>> misses, Slot slot) {
        counters.count(Counter.LOADS);
        RunningLoad load =
                new RunningLoad(clock, running, settings, lane, misses, requests::identityOfAny, tracked, call.outer);
        UnfinishedLoads.Load progress = unfinished.begin(load.beganAt(), settings.maxLoadTime());
        CompletableFuture<List<@Nullable V>> rows;
        try {
            Duration viewAge = call.transaction == null ? Duration.ZERO : call.transaction.viewAgeForLoad();
            if (!viewAge.isZero()) {
                load.readsFromSnapshot(viewAge);
            }
            if (load.tracked != null) {
                running.handoffs.begin(load.tracked);
                load.tracked.noteBegin(call.transaction);
            }
            call.restoreInterrupt();
            List<K> keys = misses.stream()
                    .map(miss -> requests.unchanged(miss.request()))
                    .toList();
            int doubtsBefore = doubts.getAsInt();
            rows = withDeadline(running.within(load, () -> source.rows().of(keys)));
            if (doubts.getAsInt() != doubtsBefore) {
                declineUncommitted(load);
            }
            if (load.tracked != null) {
                load.tracked.noteReturn();
            }
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            rows = failedFuture(failure);
        }
        return rows.handle((values, thrown) -> {
            Throwable failure = thrown == null ? null : Futures.causeOf(thrown);
            long took = clock.now() - load.beganAt();
            progress.end(took, failure == null);
            finishTracking(call, source, load, misses, failure != null);
            // A nested load may outlive the loader that began it, and is still running in this slot.
            Futures.detach(load.end().thenRun(() -> slot.release(failure)));
            noteLoadTime(took);
            counters.count(failure == null ? Counter.LOAD_SUCCESSES : Counter.LOAD_FAILURES);
            if (failure != null) {
                throw new CompletionException(Futures.unchecked(failure));
            }
            return IntStream.range(0, values.size())
                    .mapToObj(i -> new Loaded<>(misses.get(i).request().identity(), values.get(i), load))
                    .toList();
        });
    }

    private void finishTracking(
            Call call, Source<K, V> source, RunningLoad load, List<Miss<K>> misses, boolean hasFailed) {
        if (load.tracked != null) {
            running.handoffs.end(load.tracked);
            load.tracked.finish(source.blocks(), hasFailed);
        }
        if (call.dependent != null) {
            call.dependent.inherit(settings, load, identitiesOf(misses), hasFailed);
        }
    }

    private void noteLoadTime(long nanos) {
        counters.add(Counter.LOAD_NANOS, nanos);
        if (nanos > settings.maxLoadTime().toNanos() && !slownessLogged.getAndSet(true)) {
            log.warn(
                    "A load of cache '{}' took {} ms. Other callers wait only for maxLoadTime, which is {} ms, and then"
                            + " load the key again. Raise it if such loads are normal.",
                    settings.name(),
                    Duration.ofNanos(nanos).toMillis(),
                    settings.maxLoadTime().toMillis());
        }
    }

    private void declineUncommitted(RunningLoad load) {
        load.doNotCache();
        if (!doubtLogged.getAndSet(true)) {
            log.info(
                    "A load of cache '{}' read dirty rows or objects that its caller's session held, or ran in a"
                            + " transaction that was rolled back or left open. Such loads are returned and not cached.",
                    settings.name());
        }
    }

    /** A blocking loader ends with its thread. Nothing else would end a stage that never completes, or free its slot. */
    private <T> CompletableFuture<T> withDeadline(CompletableFuture<T> stage) {
        if (!stage.isDone()) {
            Duration limit = settings.maxLoadTime().multipliedBy(STAGE_LIMIT_IN_LOADS);
            Futures.detach(threads.timer().until(stage, limit.toNanos()).whenComplete((over, closed) -> {
                if (!stage.isDone()) {
                    stage.completeExceptionally(Objects.requireNonNullElse(
                            closed, new TimeoutException("The loader's stage did not complete in " + limit)));
                }
            }));
        }
        return stage;
    }

    /** A permit, if the cache has a gate, and the signal to the outer load that it may have been borrowed from. */
    private record Slot(@Nullable Permit permit, CompletableFuture<Void> returned) {
        void release(@Nullable Throwable failure) {
            if (permit != null) {
                permit.release(failure);
            }
            returned.complete(null);
        }

        void abandon() {
            if (permit != null) {
                permit.abandon();
            }
            returned.complete(null);
        }
    }
}

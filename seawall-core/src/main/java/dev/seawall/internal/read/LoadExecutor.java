package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.gate.Permit;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one cache's loads through the gate, and runs them. No loader is called from anywhere else. */
final class LoadExecutor<K, V> {
    private static final Logger log = LoggerFactory.getLogger(LoadExecutor.class);
    private static final int STAGE_LIMIT_IN_LOADS = 10;

    private final CacheState<K, V> cache;
    private final Backend backend;
    private final Lane lane;
    private final RunningLoads running;
    private final Merger<K, V> merger;
    private final IntSupplier doubts;
    private final AtomicBoolean doubtLogged = new AtomicBoolean();

    /** What a loader returned for one key. */
    record Loaded<V>(@Nullable V value, RunningLoad load) {}

    /** @param doubts changes when the calling thread may have read uncommitted rows */
    LoadExecutor(CacheState<K, V> cache, Backend backend, Lane lane, RunningLoads running, IntSupplier doubts) {
        this.doubts = doubts;
        this.cache = cache;
        this.backend = backend;
        this.lane = lane;
        this.running = running;
        merger = new Merger<>(this, backend.threads().timer(), cache.settings().maxLoadTime());
    }

    /** Completes on the call's executor. A checked exception becomes a {@link LoadException}. */
    CompletableFuture<List<Loaded<V>>> run(Call call, Source<K, V> source, List<Miss<K>> misses) {
        Source<K, V> bulk = source.mergesInto();
        return bulk != null && misses.size() == 1 && !call.isImpatient() && call.priority == Priority.CALLER
                ? merger.run(call, source, bulk, misses.get(0))
                : runNow(call, source, misses);
    }

    /** Like {@link #run}, and merges with no other call. */
    CompletableFuture<List<Loaded<V>>> runNow(Call call, Source<K, V> source, List<Miss<K>> misses) {
        CompletableFuture<Void> slotReturned = new CompletableFuture<>();
        return admit(call, slotReturned)
                .whenComplete((permit, refusal) -> {
                    if (refusal != null) {
                        slotReturned.complete(null);
                    }
                    if (refusal != null && Futures.causeOf(refusal) instanceof OverloadedException) {
                        cache.count(Counter.SHED_LOADS);
                    }
                })
                .thenCompose(permit -> call.resume(dispatch(call, source, misses, new Slot(permit, slotReturned))));
    }

    /** To wait at the gate while the outer load holds a slot could deadlock, so nested loads take turns in that slot. */
    private CompletableFuture<Permit> admit(Call call, CompletableFuture<Void> slotReturned) {
        CompletableFuture<Void> turn = call.outer == null ? null : call.outer.lendSlot(slotReturned);
        if (turn == null) {
            return enter(call);
        }
        return call.await(backend.threads()
                        .timer()
                        .until(turn, cache.settings().maxLoadTime().toNanos()))
                .thenCompose(waited -> {
                    if (turn.isDone()) {
                        return completedFuture(lane.nested());
                    }
                    slotReturned.complete(null);
                    return enter(call);
                });
    }

    private CompletableFuture<Permit> enter(Call call) {
        return call.await(call.mayHoldConnection() ? lane.enterWithConnection() : lane.enter(call.priority));
    }

    private CompletableFuture<List<Loaded<V>>> dispatch(
            Call call, Source<K, V> source, List<Miss<K>> misses, Slot slot) {
        Executor executor =
                source.blocks() && !call.isBlocking() ? backend.threads().loaders() : call;
        CompletableFuture<List<Loaded<V>>> loaded = new CompletableFuture<>();
        try {
            // A copy is awaited, so that an interrupt ends the wait and the slot is held until the load ends.
            executor.execute(() -> Futures.relay(call.await(Futures.from(invoke(call, source, misses, slot))), loaded));
        } catch (RuntimeException noThread) {
            slot.abandon();
            loaded.completeExceptionally(noThread);
        }
        return loaded;
    }

    private CompletableFuture<List<Loaded<V>>> invoke(Call call, Source<K, V> source, List<Miss<K>> misses, Slot slot) {
        cache.count(Counter.LOADS);
        RunningLoad load = new RunningLoad(backend.clock(), cache, misses, call.outer);
        CompletableFuture<List<@Nullable V>> rows;
        try {
            Duration viewAge = call.transaction == null ? Duration.ZERO : call.transaction.viewAgeForLoad();
            if (!viewAge.isZero()) {
                load.readsFromSnapshot(viewAge);
            }
            call.restoreInterrupt();
            List<K> keys =
                    misses.stream().map(miss -> unchanged(miss.request())).toList();
            int doubtsBefore = doubts.getAsInt();
            rows = withDeadline(running.within(load, () -> source.rows().of(keys)));
            if (doubts.getAsInt() != doubtsBefore) {
                declineUncommitted(load);
            }
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            rows = failedFuture(failure);
        }
        return rows.handle((values, thrown) -> {
            Throwable failure = thrown == null ? null : Futures.causeOf(thrown);
            // A nested load may outlive the loader that began it, and is still running in this slot.
            Futures.detach(load.end().thenRun(() -> slot.release(failure)));
            cache.group().counters().add(Counter.LOAD_NANOS, backend.clock().now() - load.beganAt());
            cache.count(failure == null ? Counter.LOAD_SUCCESSES : Counter.LOAD_FAILURES);
            if (failure != null) {
                throw new CompletionException(Futures.unchecked(failure));
            }
            return values.stream().map(value -> new Loaded<>(value, load)).toList();
        });
    }

    private void declineUncommitted(RunningLoad load) {
        load.doNotCache();
        if (!doubtLogged.getAndSet(true)) {
            log.info(
                    "A load of cache '{}' read dirty rows or objects that its caller's session held, or ran in a"
                            + " transaction that was rolled back or left open. Such loads are returned and not cached.",
                    cache.name());
        }
    }

    /** Otherwise one key's row would be stored under another key. */
    K unchanged(Request<K> request) {
        if (!cache.keys().identityOf(request.key()).equals(request.identity())) {
            throw new IllegalArgumentException("A key of cache '" + cache.name()
                    + "' was changed while it was being read. Pass a copy, or use an immutable key.");
        }
        return request.key();
    }

    /** A blocking loader ends with its thread. Nothing else would end a stage that never completes, or free its slot. */
    private <T> CompletableFuture<T> withDeadline(CompletableFuture<T> stage) {
        if (!stage.isDone()) {
            Duration limit = cache.settings().maxLoadTime().multipliedBy(STAGE_LIMIT_IN_LOADS);
            Futures.detach(backend.threads()
                    .timer()
                    .until(stage, limit.toNanos())
                    .whenComplete((over, closed) -> {
                        if (!stage.isDone()) {
                            stage.completeExceptionally(Objects.requireNonNullElse(
                                    closed, new TimeoutException("The loader's stage did not complete in " + limit)));
                        }
                    }));
        }
        return stage;
    }

    /** A permit, and the signal to the outer load that it may have been borrowed from. */
    private record Slot(Permit permit, CompletableFuture<Void> returned) {
        void release(@Nullable Throwable failure) {
            permit.release(failure);
            returned.complete(null);
        }

        void abandon() {
            permit.abandon();
            returned.complete(null);
        }
    }
}

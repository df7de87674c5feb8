package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.gate.Permit;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Takes one cache's loads through the gate, and runs them. No loader is called from anywhere else. */
final class Loads<K, V> {
    private final CacheState<K, V> cache;
    private final Backend backend;
    private final Lane lane;
    private final RunningLoads running;

    /** What a loader returned for one key. */
    record Loaded<V>(@Nullable V value, Load load) {}

    Loads(CacheState<K, V> cache, Backend backend, Lane lane, RunningLoads running) {
        this.cache = cache;
        this.backend = backend;
        this.lane = lane;
        this.running = running;
    }

    /** Completes on the call's executor. A checked exception becomes a {@link LoadException}. */
    CompletableFuture<List<Loaded<V>>> run(Call call, Source<K, V> source, List<Miss<K>> misses) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        return (call.outer == null ? enter(call) : borrow(call, call.outer, ended))
                .whenComplete((permit, refusal) -> {
                    if (refusal != null && Futures.causeOf(refusal) instanceof OverloadedException) {
                        cache.count(Counter.SHED_LOADS);
                    }
                })
                .thenCompose(permit -> call.resume(dispatch(call, source, misses, permit)))
                .whenComplete((loaded, failure) -> ended.complete(null));
    }

    private CompletableFuture<Permit> enter(Call call) {
        return call.await(lane.enter(Priority.CALLER));
    }

    /** To wait at the gate while the outer load holds a slot could deadlock, so nested loads take turns in that slot. */
    private CompletableFuture<Permit> borrow(Call call, Load outer, CompletableFuture<Void> returned) {
        CompletableFuture<Void> turn = outer.lendPermit(returned);
        long patience = cache.settings().maxLoadTime().toNanos();
        return call.await(backend.threads().timer().until(turn, patience))
                .thenCompose(
                        waited -> turn.isDone() && !outer.hasEnded() ? completedFuture(lane.nested()) : enter(call));
    }

    private CompletableFuture<List<Loaded<V>>> dispatch(
            Call call, Source<K, V> source, List<Miss<K>> misses, Permit permit) {
        Executor executor =
                source.blocks() && !call.isBlocking() ? backend.threads().loaders() : call;
        CompletableFuture<List<Loaded<V>>> loaded = new CompletableFuture<>();
        try {
            executor.execute(() -> Futures.relay(invoke(call, source, misses, permit), loaded));
        } catch (RuntimeException noThread) {
            permit.abandon();
            loaded.completeExceptionally(noThread);
        }
        return loaded;
    }

    private CompletableFuture<List<Loaded<V>>> invoke(
            Call call, Source<K, V> source, List<Miss<K>> misses, Permit permit) {
        cache.count(Counter.LOADS);
        Load load = new Load(backend.clock(), cache, misses, call.outer);
        CompletableFuture<List<@Nullable V>> rows;
        try {
            if (call.transaction != null && !call.transaction.viewAge().isZero()) {
                load.readsFromSnapshot(call.transaction.viewAge());
            }
            call.restoreInterrupt();
            List<K> keys = misses.stream().map(Miss::key).toList();
            rows = withDeadline(running.within(load, () -> source.rows().of(keys)));
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            rows = failedFuture(failure);
        }
        return rows.handle((values, thrown) -> {
            load.end();
            Throwable failure = thrown == null ? null : Futures.causeOf(thrown);
            permit.release(failure);
            if (failure != null) {
                cache.count(Counter.LOAD_FAILURES);
                throw new CompletionException(Futures.unchecked(failure));
            }
            return values.stream().map(value -> new Loaded<>(value, load)).toList();
        });
    }

    /** A blocking loader ends with its thread. Nothing else would end a stage that never completes, or free its permit. */
    private <T> CompletableFuture<T> withDeadline(CompletableFuture<T> stage) {
        if (!stage.isDone()) {
            Duration limit = cache.settings().maxLoadTime().multipliedBy(10);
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
}

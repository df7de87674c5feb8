package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Merges the single-key misses of concurrent callers into bulk loads. A caller loads at once while few merged loads are
 * running. Otherwise it queues, and the first in the queue loads for all of it when one of them ends.
 */
final class MissMerger<K, V> {
    private static final int MAX_RUNNING = 2;
    private static final int MAX_KEYS = 500;

    /** After this a caller loads anyway, so that slow loads do not hold up other keys. */
    private static final Duration LONGEST_QUEUEING = Duration.ofMillis(100);

    private final LoadExecutor<K, V> loads;
    private final Timer timer;
    private final Duration maxLoadTime;

    // Guarded by this object's lock.
    private final Set<Waiter<K, V>> queue = new LinkedHashSet<>();
    private int running;
    private int exhaustions = Heap.exhaustions();

    private static final class Waiter<K, V> {
        final Miss<K> miss;
        final CompletableFuture<Void> called = new CompletableFuture<>();

        /** Empty if the load was given up, and the waiter has to load for itself. */
        final CompletableFuture<Optional<LoadExecutor.Loaded<V>>> result = new CompletableFuture<>();

        Waiter(Miss<K> miss) {
            this.miss = miss;
        }
    }

    MissMerger(LoadExecutor<K, V> loads, Timer timer, Duration maxLoadTime) {
        this.loads = loads;
        this.timer = timer;
        this.maxLoadTime = maxLoadTime;
    }

    CompletableFuture<List<LoadExecutor.Loaded<V>>> run(
            Call call, Source<K, V> single, Source<K, V> bulk, Miss<K> miss) {
        Waiter<K, V> waiter = new Waiter<>(miss);
        synchronized (this) {
            if (exhaustions != Heap.exhaustions()) {
                // A load that the heap ran out under may never end.
                exhaustions = Heap.exhaustions();
                running = 0;
            }
            queue.add(waiter);
            if (running < MAX_RUNNING || queue.size() >= MAX_KEYS) {
                waiter.called.complete(null);
            }
        }
        return call.await(timer.until(waiter.called, LONGEST_QUEUEING.toNanos()))
                .whenComplete((woken, interrupted) -> {
                    if (interrupted != null) {
                        leave(waiter);
                    }
                })
                .thenCompose(woken -> {
                    List<Waiter<K, V>> group = gather(waiter);
                    return group.isEmpty()
                            ? awaitLeader(call, single, waiter)
                            : loadFor(call, group.size() == 1 ? single : bulk, group);
                });
    }

    /** Returns the waiter and those that it is to load for, or nothing if another loads for it. */
    private synchronized List<Waiter<K, V>> gather(Waiter<K, V> leader) {
        if (!queue.remove(leader)) {
            return List.of();
        }
        running++;
        List<Waiter<K, V>> group =
                Stream.concat(Stream.of(leader), queue.stream()).limit(MAX_KEYS).toList();
        group.forEach(queue::remove);
        return group;
    }

    private CompletableFuture<List<LoadExecutor.Loaded<V>>> loadFor(
            Call call, Source<K, V> source, List<Waiter<K, V>> group) {
        List<Miss<K>> misses = group.stream().map(waiter -> waiter.miss).toList();
        return Futures.attempt(() -> loads.runNow(call, source, misses))
                .whenComplete((loaded, thrown) -> {
                    callNext();
                    Throwable failure = thrown == null ? null : Futures.causeOf(thrown);
                    for (int i = 0; i < group.size(); i++) {
                        Waiter<K, V> waiter = group.get(i);
                        if (failure == null || call.wasInterrupted(failure)) {
                            waiter.result.complete(failure == null ? Optional.of(loaded.get(i)) : Optional.empty());
                        } else {
                            waiter.result.completeExceptionally(failure);
                        }
                        waiter.called.complete(null);
                    }
                })
                .thenApply(loaded -> loaded.subList(0, 1));
    }

    private CompletableFuture<List<LoadExecutor.Loaded<V>>> awaitLeader(
            Call call, Source<K, V> single, Waiter<K, V> waiter) {
        return call.await(timer.until(waiter.result, maxLoadTime.toNanos()))
                .thenCompose(woken -> waiter.result.isDone()
                        ? waiter.result
                        : completedFuture(Optional.<LoadExecutor.Loaded<V>>empty()))
                .thenCompose(loaded -> loaded.isPresent()
                        ? completedFuture(List.of(loaded.get()))
                        : loads.runNow(call, single, List.of(waiter.miss)));
    }

    private synchronized void leave(Waiter<K, V> waiter) {
        queue.remove(waiter);
    }

    private void callNext() {
        Optional<Waiter<K, V>> next;
        synchronized (this) {
            running = Math.max(0, running - 1);
            next = queue.stream().findFirst();
        }
        next.ifPresent(waiter -> waiter.called.complete(null));
    }
}

package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Gathers the misses of one call into as few loads as it can. Each key goes its own way, and the loader is called when
 * no key is left on its way to Redis. So a call fills its own leases while it waits for those of others, and two calls
 * can never wait for each other.
 */
public final class Batch<K, V> {
    private final Call call;
    private final Source<K, V> source;
    private final LoadExecutor<K, V> loads;

    private final boolean alone;
    private boolean tookTurns;

    private int moving;
    private List<Miss<K>> misses = new ArrayList<>();
    private CompletableFuture<List<CompletableFuture<LoadExecutor.Loaded<V>>>> next = new CompletableFuture<>();

    public Batch(Call call, Source<K, V> source, LoadExecutor<K, V> loads, int keys) {
        this.call = call;
        this.source = source;
        this.loads = loads;
        moving = keys;
        alone = keys == 1;
    }

    /** Marks a batch of one key that has waited for the loads of the keys before it. */
    Batch<K, V> inTurn() {
        tookTurns = true;
        return this;
    }

    boolean tookTurns() {
        return tookTurns;
    }

    /** Returns whether the load of another key may take up the thread that a waiting key needs. */
    boolean mayStall() {
        return !alone && call.isBlocking();
    }

    /** Puts a key in the next load. */
    public CompletableFuture<LoadExecutor.Loaded<V>> load(Miss<K> miss) {
        if (alone) {
            return Futures.attempt(() -> loads.run(call, source, List.of(miss))).thenApply(all -> all.get(0));
        }
        CompletableFuture<LoadExecutor.Loaded<V>> loaded;
        synchronized (this) {
            int index = misses.size();
            misses.add(miss);
            loaded = next.thenCompose(all -> all.get(index));
        }
        return whileWaiting(loaded);
    }

    /** Keeps a key that waits from holding up the load of the others. */
    <T> CompletableFuture<T> whileWaiting(CompletableFuture<T> wait) {
        if (alone) {
            return wait;
        }
        CompletableFuture<T> resumed = wait.whenComplete((result, failure) -> start());
        stop();
        return resumed;
    }

    /** Notes that a key needs nothing more, for now or for good. */
    public void stop() {
        List<Miss<K>> ready;
        CompletableFuture<List<CompletableFuture<LoadExecutor.Loaded<V>>>> result;
        synchronized (this) {
            if (--moving > 0 || misses.isEmpty()) {
                return;
            }
            ready = misses;
            result = next;
            misses = new ArrayList<>();
            next = new CompletableFuture<>();
        }
        Futures.relay(Futures.attempt(() -> completedFuture(loads.runEach(call, source, ready))), result);
    }

    private synchronized void start() {
        moving++;
    }
}

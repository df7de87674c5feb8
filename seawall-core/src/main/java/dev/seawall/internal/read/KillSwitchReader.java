package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;

/** While the kill switch is thrown, answers each read by a load of its own, which it shares with no other caller. */
public final class KillSwitchReader<K, V> implements Reader<K, V> {
    private final CacheGroup group;
    private final Shadow<K, V> shadow;
    private final Reader<K, V> next;

    /** Loads a key in shadow mode. */
    public interface Shadow<K, V> {
        CompletableFuture<LoadExecutor.Loaded<V>> load(Call call, Batch<K, V> batch, Request<K> request);
    }

    public KillSwitchReader(CacheGroup group, Shadow<K, V> shadow, Reader<K, V> next) {
        this.group = group;
        this.shadow = shadow;
        this.next = next;
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        Mode mode = group.mode();
        if (mode == Mode.NORMAL) {
            return next.read(call, batch, request);
        }
        // A load that may see uncommitted rows is neither a measure for the cache nor a value for it.
        boolean shadows = mode == Mode.SHADOW && !request.loadsAlone() && !call.isPrivate();
        return Futures.attempt(() ->
                        shadows ? shadow.load(call, batch, request.alone()) : batch.load(new Miss<>(request, null)))
                .thenApply(LoadExecutor.Loaded::answer)
                .whenComplete((answer, failure) -> group.counters().countMiss(failure));
    }

    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return group.mode() == Mode.NORMAL ? next.peek(call, request) : completedFuture(new Probe.NotAsked<>());
    }
}

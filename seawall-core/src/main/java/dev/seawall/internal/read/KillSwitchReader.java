package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.CodecException;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A read while the kill switch is thrown. It is answered by a load of its own, which it shares with no other caller. In shadow,
 * the cache goes through its motions beside that load, and nothing that goes wrong there reaches the caller.
 */
final class KillSwitchReader<K, V> {
    private static final Logger log = LoggerFactory.getLogger(KillSwitchReader.class);

    private final ReadPath<K, V> path;
    private final CacheState<K, V> cache;
    private final Comparisons<K, V> comparisons;
    private final Supplier<@Nullable Filter> filterOfName;
    private final AtomicBoolean warnedOfFill = new AtomicBoolean();

    KillSwitchReader(ReadPath<K, V> path, Supplier<@Nullable Filter> filterOfName) {
        this.path = path;
        this.filterOfName = filterOfName;
        cache = path.cache();
        comparisons = path.comparisons();
    }

    CompletableFuture<Answer<V>> lookUp(Mode mode, Call call, Batch<K, V> batch, Request<K> request) {
        // A load that may see uncommitted rows is neither a measure for the cache nor a value for it.
        boolean shadows = mode == Mode.SHADOW && !request.loadsAlone() && !call.isPrivate();
        return Futures.attempt(() -> shadows ? shadow(call, batch, request.alone()) : load(batch, request))
                .thenApply(loaded -> new Answer<>(loaded.value(), loaded.load().origin()))
                .whenComplete((answer, failure) -> {
                    cache.count(Counter.MISSES);
                    batch.stop();
                });
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> shadow(Call call, Batch<K, V> batch, Request<K> request) {
        Filter filter = filterOfName.get();
        if (filter == null) {
            return compareOrFill(call, batch, request);
        }
        long oldest = call.oldest(call.startedAt, cache.settings().maxStaleness());
        return call.resume(filter.excludes(request.address(), oldest))
                .thenCompose(excluded ->
                        excluded ? checkRejection(filter, batch, request) : compareOrFill(call, batch, request));
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> checkRejection(
            Filter filter, Batch<K, V> batch, Request<K> request) {
        return load(batch, request).thenApply(loaded -> {
            if (loaded.value() != null) {
                Futures.detach(filter.found(request.address()));
            }
            return loaded;
        });
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> compareOrFill(Call call, Batch<K, V> batch, Request<K> request) {
        return call.resume(comparisons.inspector().look(request)).thenCompose(stored -> {
            Sighting<V> seen = stored == null ? null : comparisons.inspector().open(stored);
            if (seen == null) {
                return lease(call, request).thenCompose(lease -> loadAndFill(call, batch, new Miss<>(request, lease)));
            }
            return load(batch, request).thenApply(loaded -> {
                comparisons.record(request, seen, loaded.load(), comparisons.compare(seen, loaded));
                return loaded;
            });
        });
    }

    private CompletableFuture<@Nullable Lease> lease(Call call, Request<K> request) {
        CompletableFuture<Probe<V>> probed = Futures.attempt(() ->
                new EntryReader<>(cache, path.backend(), call, request, backup -> {}).probe(EntryReader.Want.REFRESH));
        return Futures.orElse(probed, new Probe.Outage<>())
                .thenApply(probe -> probe instanceof Probe.Missing<V> missing ? missing.lease() : null);
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> loadAndFill(Call call, Batch<K, V> batch, Miss<K> miss) {
        return batch.load(miss)
                .exceptionallyCompose(failure -> path.fills().fail(call, miss, failure))
                .thenCompose(loaded -> fill(call, miss, loaded).thenApply(over -> loaded));
    }

    private CompletableFuture<Void> fill(Call call, Miss<K> miss, LoadExecutor.Loaded<V> loaded) {
        double jitter = cache.settings().expiry().jitter();
        return Futures.attempt(() -> call.resume(path.fills().settle(miss, loaded, null, jitter)))
                .exceptionallyCompose(failure -> path.fills().fail(call, miss, failure))
                .handle((share, failure) -> {
                    if (failure != null) {
                        cache.count(Counter.UNCACHEABLE_VALUES);
                        log.atLevel(warnedOfFill.getAndSet(true) ? Level.DEBUG : Level.WARN)
                                .log(
                                        "Cache '{}' could not store a value. Outside shadow mode, this read would have failed: {}",
                                        cache.name(),
                                        withoutValue(Futures.causeOf(failure)));
                    }
                    return null;
                });
    }

    /** The message of an application's exception may quote the value. */
    private static String withoutValue(Throwable failure) {
        return failure instanceof CodecException
                ? failure.toString()
                : failure.getClass().getName();
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> load(Batch<K, V> batch, Request<K> request) {
        return batch.load(new Miss<>(request, null));
    }
}

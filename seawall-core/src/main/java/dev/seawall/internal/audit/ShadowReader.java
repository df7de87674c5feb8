package dev.seawall.internal.audit;

import dev.seawall.CodecException;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.read.Batch;
import dev.seawall.internal.read.Call;
import dev.seawall.internal.read.EntryReader;
import dev.seawall.internal.read.Fills;
import dev.seawall.internal.read.KillSwitchReader;
import dev.seawall.internal.read.LoadExecutor;
import dev.seawall.internal.read.Miss;
import dev.seawall.internal.read.Probe;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A load in shadow mode. Beside it the cache is compared with the result, or filled, and nothing that goes wrong there
 * reaches the caller.
 */
public final class ShadowReader<K, V> implements KillSwitchReader.Shadow<K, V> {
    private static final Logger log = LoggerFactory.getLogger(ShadowReader.class);

    private final CacheSettings<K, V> settings;
    private final Counters counters;
    private final @Nullable Filter filter;
    private final EntryReader<K, V> entries;
    private final Fills<K, V> fills;
    private final Comparisons<K, V> comparisons;
    private final AtomicBoolean warnedOfFill = new AtomicBoolean();

    public ShadowReader(
            CacheSettings<K, V> settings,
            Counters counters,
            @Nullable Filter filter,
            EntryReader<K, V> entries,
            Fills<K, V> fills,
            Comparisons<K, V> comparisons) {
        this.settings = settings;
        this.counters = counters;
        this.filter = filter;
        this.entries = entries;
        this.fills = fills;
        this.comparisons = comparisons;
    }

    @Override
    public CompletableFuture<LoadExecutor.Loaded<V>> load(Call call, Batch<K, V> batch, Request<K> request) {
        if (filter == null) {
            return compareOrFill(call, batch, request);
        }
        long oldest = call.oldest(call.startedAt, settings.maxStaleness());
        return call.resume(filter.excludes(request.address(), oldest))
                .thenCompose(excluded ->
                        excluded ? checkRejection(filter, batch, request) : compareOrFill(call, batch, request));
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> checkRejection(
            Filter filter, Batch<K, V> batch, Request<K> request) {
        return loadOnly(batch, request).thenApply(loaded -> {
            if (loaded.value() != null) {
                Futures.detach(filter.found(request.address()));
            }
            return loaded;
        });
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> compareOrFill(Call call, Batch<K, V> batch, Request<K> request) {
        return call.resume(comparisons.inspector().look(request)).thenCompose(stored -> {
            Sample<V> seen = stored == null ? null : comparisons.inspector().open(stored);
            if (seen == null) {
                return lease(call, request).thenCompose(lease -> loadAndFill(call, batch, new Miss<>(request, lease)));
            }
            return loadOnly(batch, request).thenApply(loaded -> {
                comparisons.record(request, seen, loaded.load(), comparisons.compare(seen, loaded));
                return loaded;
            });
        });
    }

    private CompletableFuture<@Nullable Lease> lease(Call call, Request<K> request) {
        CompletableFuture<Probe<V>> probed =
                Futures.attempt(() -> entries.probe(call, request, EntryReader.Want.REFRESH));
        return Futures.orElse(probed, new Probe.Outage<>())
                .thenApply(probe -> probe instanceof Probe.Missing<V> missing ? missing.lease() : null);
    }

    private CompletableFuture<LoadExecutor.Loaded<V>> loadAndFill(Call call, Batch<K, V> batch, Miss<K> miss) {
        return fills.givingUpOnFailure(miss, batch.load(miss))
                .thenCompose(loaded -> fill(call, miss, loaded).thenApply(over -> loaded));
    }

    private CompletableFuture<Void> fill(Call call, Miss<K> miss, LoadExecutor.Loaded<V> loaded) {
        double jitter = settings.expiry().jitter();
        return fills.givingUpOnFailure(miss, Futures.attempt(() -> call.resume(fills.store(miss, loaded, jitter))))
                .handle((stored, failure) -> {
                    if (failure != null) {
                        counters.count(Counter.UNCACHEABLE_VALUES);
                        log.atLevel(warnedOfFill.getAndSet(true) ? Level.DEBUG : Level.WARN)
                                .log(
                                        "Cache '{}' could not store a value. Outside shadow mode, this read would have failed: {}",
                                        settings.name(),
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

    private CompletableFuture<LoadExecutor.Loaded<V>> loadOnly(Batch<K, V> batch, Request<K> request) {
        return batch.load(new Miss<>(request, null));
    }
}

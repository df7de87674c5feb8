package dev.seawall.internal.refresh;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.read.Batch;
import dev.seawall.internal.read.Call;
import dev.seawall.internal.read.EntryReader;
import dev.seawall.internal.read.Fills;
import dev.seawall.internal.read.LoadExecutor;
import dev.seawall.internal.read.Miss;
import dev.seawall.internal.read.Probe;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.read.Requests;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.runtime.Futures;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Loads keys into Redis for which no caller waits. It takes no {@link Flight}, since callers would join that and wait
 * while Redis still has a value for them, and it leaves alone any key that another load has leased.
 */
public final class Preloads<K, V> {
    private final CacheSettings<K, V> settings;
    private final CacheGroup group;
    private final Requests<K> requests;
    private final EntryReader<K, V> entries;
    private final LoadExecutor<K, V> loads;
    private final Fills<K, V> fills;

    enum Result {
        STORED,
        /** It was loaded in vain. */
        UNSTORED,
        /** It is there, or somebody else is loading or writing it. */
        LEFT,
        OUTAGE
    }

    public Preloads(
            CacheSettings<K, V> settings,
            CacheGroup group,
            Requests<K> requests,
            EntryReader<K, V> entries,
            LoadExecutor<K, V> loads,
            Fills<K, V> fills) {
        this.settings = settings;
        this.group = group;
        this.requests = requests;
        this.entries = entries;
        this.loads = loads;
        this.fills = fills;
    }

    /** {@code spread} is the largest share by which to shorten the TTLs. */
    CompletableFuture<List<Result>> run(
            Call call, Source<K, V> source, List<Request<K>> keys, EntryReader.Want want, double spread) {
        if (group.mode() == Mode.BYPASS) {
            return completedFuture(Collections.nCopies(keys.size(), Result.LEFT));
        }
        Batch<K, V> batch = new Batch<>(call, loads.observed(source, Priority.BACKGROUND), loads, keys.size());
        List<CompletableFuture<Result>> results = keys.stream()
                .map(request -> Futures.attempt(() -> entries.probe(call, request, want))
                        .thenCompose(probe -> act(call, batch, request, probe, spread))
                        .whenComplete((result, failure) -> batch.stop()))
                .toList();
        return Futures.all(results)
                .thenApply(done -> results.stream().map(CompletableFuture::join).toList());
    }

    private CompletableFuture<Result> act(
            Call call, Batch<K, V> batch, Request<K> request, Probe<V> probe, double spread) {
        Lease lease = probe instanceof Probe.Missing<V> missing ? missing.lease() : null;
        if (lease == null || lease.isSilent()) {
            if (probe instanceof Probe.Missing<V>) {
                request.generations().spare();
            }
            return completedFuture(probe instanceof Probe.Outage<V> ? Result.OUTAGE : Result.LEFT);
        }
        // A provisional value is due at once, and reloading it now would only give another.
        if (probe instanceof Probe.Missing<V> missing
                && missing.replacesValue()
                && lease.isTooEarlyFor(settings.replicaLag())) {
            return call.resume(lease.release()).thenApply(released -> Result.LEFT);
        }
        Miss<K> miss = new Miss<>(request, lease);
        CompletableFuture<Boolean> stored = batch.load(miss).thenCompose(loaded -> {
            // Nobody waits for this load, so its caller was free to reuse the key meanwhile.
            requests.unchanged(request);
            return call.resume(fills.store(miss, loaded, spread));
        });
        return fills.givingUpOnFailure(miss, stored).thenApply(taken -> taken ? Result.STORED : Result.UNSTORED);
    }
}

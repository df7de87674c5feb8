package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Mode;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Loads keys into Redis for which no caller waits. It takes no {@link Flight}, since callers would join that and wait
 * while Redis still has a value for them, and it leaves alone any key that another load has leased.
 */
final class Preloads<K, V> {
    private final ReadPath<K, V> path;

    enum Result {
        STORED,
        /** It was loaded in vain. */
        UNSTORED,
        /** It is there, or somebody else is loading or writing it. */
        LEFT,
        OUTAGE
    }

    Preloads(ReadPath<K, V> path) {
        this.path = path;
    }

    /** {@code spread} is the largest share by which to shorten the TTLs. */
    CompletableFuture<List<Result>> run(
            Call call, Source<K, V> source, List<Request<K>> requests, EntryReader.Want want, double spread) {
        if (path.cache().mode() == Mode.BYPASS) {
            return completedFuture(Collections.nCopies(requests.size(), Result.LEFT));
        }
        Batch<K, V> batch =
                new Batch<>(call, path.observed(source, Priority.BACKGROUND), path.loads(), requests.size());
        List<CompletableFuture<Result>> results = requests.stream()
                .map(request -> Futures.attempt(
                                () -> new EntryReader<>(path.cache(), path.backend(), call, request, backup -> {})
                                        .probe(want))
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
        if (probe instanceof Probe.Missing<V> missing && missing.replacesValue() && isTooEarlyForReplica(lease)) {
            return call.resume(lease.release()).thenApply(released -> Result.LEFT);
        }
        Miss<K> miss = new Miss<>(request, lease);
        return batch.load(miss)
                .thenCompose(loaded -> {
                    // Nobody waits for this load, so its caller was free to reuse the key meanwhile.
                    path.loads().unchanged(request);
                    return call.resume(path.fills().settle(miss, loaded, null, spread));
                })
                .thenApply(share -> share.isStored() ? Result.STORED : Result.UNSTORED)
                .exceptionallyCompose(failure -> path.fills().fail(call, miss, failure));
    }

    /** A provisional value is due at once, and reloading it now would only give another. */
    private boolean isTooEarlyForReplica(Lease lease) {
        Duration lag = path.cache().settings().replicaLag();
        return !lag.isZero() && !lease.isQuietSince(path.backend().clock().now() - lag.toNanos());
    }
}

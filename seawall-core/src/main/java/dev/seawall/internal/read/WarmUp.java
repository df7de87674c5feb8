package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run through a stream of keys, a few batches at a time. Nodes that run it together share the work, because each
 * passes over the keys that another has leased or filled.
 */
final class WarmUp<K, V> {
    private static final Logger log = LoggerFactory.getLogger(WarmUp.class);

    private static final int BULK_KEYS = 200;
    private static final int BULK_LOADS = 2;
    private static final int SINGLE_LOADS = 8;

    /** What is loaded together must not expire together. */
    private static final double SPREAD = 0.5;

    private static final int RIPENING_KEYS = 10_000;
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration PROGRESS = Duration.ofSeconds(5);

    private final String cache;
    private final Duration replicaLag;
    private final Backend backend;
    private final Lookups<K, V> lookups;
    private final Preloads<K, V> preloads;
    private final Source<K, V> source;
    private final LongConsumer progress;
    private final Queue<CompletableFuture<Integer>> inFlight = new ArrayDeque<>();
    private final Queue<Ripening<K>> ripening = new ArrayDeque<>();
    private final AtomicLong loaded = new AtomicLong();

    private long done;
    private int ripeningKeys;
    private long reportedAt;

    /** A batch whose keys Redis has begun to watch for writes, and the end of the replica's lag after that. */
    private record Ripening<K>(List<Request<K>> requests, CompletableFuture<Void> ripe) {}

    WarmUp(
            String cache,
            Duration replicaLag,
            Backend backend,
            Lookups<K, V> lookups,
            Preloads<K, V> preloads,
            Source<K, V> source,
            LongConsumer progress) {
        this.cache = cache;
        this.replicaLag = replicaLag;
        this.backend = backend;
        this.lookups = lookups;
        this.preloads = preloads;
        this.source = source;
        this.progress = progress;
        reportedAt = backend.clock().now();
    }

    /** Returns how many keys this node stored. */
    long run(Stream<? extends K> keys) {
        Map<Object, Request<K>> batch = new LinkedHashMap<>();
        keys.sequential().forEach(key -> {
            Request<K> request = lookups.request(key, null);
            batch.put(request.identity(), request);
            if (batch.size() == (source.bulk() ? BULK_KEYS : 1)) {
                send(batch);
            }
        });
        if (!batch.isEmpty()) {
            send(batch);
        }
        while (!ripening.isEmpty()) {
            loadOldestRipening();
        }
        while (!inFlight.isEmpty()) {
            awaitOldest();
        }
        log.info("Warmed cache '{}': {} keys, of which this node stored {}", cache, done, loaded);
        return loaded.get();
    }

    /** A replica's row is stored for good only if no write is on record for the lag before its load, so that comes first. */
    private void send(Map<Object, Request<K>> batch) {
        List<Request<K>> requests = List.copyOf(batch.values());
        batch.clear();
        if (replicaLag.isZero()) {
            load(requests);
            return;
        }
        await(attempt(requests, EntryReader.Want.SILENT_LEASE, patienceEnd()));
        ripening.add(new Ripening<>(
                requests, backend.threads().timer().delay(replicaLag.plus(PAUSE).toNanos())));
        ripeningKeys += requests.size();
        while (!ripening.isEmpty()
                && (ripeningKeys > RIPENING_KEYS || ripening.element().ripe().isDone())) {
            loadOldestRipening();
        }
    }

    private void loadOldestRipening() {
        Ripening<K> oldest = ripening.remove();
        ripeningKeys -= oldest.requests().size();
        await(oldest.ripe());
        load(oldest.requests());
    }

    private void load(List<Request<K>> requests) {
        if (inFlight.size() == (source.bulk() ? BULK_LOADS : SINGLE_LOADS)) {
            awaitOldest();
        }
        inFlight.add(attempt(requests, EntryReader.Want.LEASE, patienceEnd()).thenApply(warm -> requests.size()));
    }

    private long patienceEnd() {
        return backend.clock().now() + PATIENCE.toNanos();
    }

    private <T> T await(CompletableFuture<T> future) {
        Call waiting = Call.blocking(backend.clock().now(), null, null, false);
        return waiting.drive(waiting.await(future));
    }

    /** Tries again while the gate sheds the batch or Redis is away. */
    private CompletableFuture<Void> attempt(List<Request<K>> requests, EntryReader.Want want, long givesUpAt) {
        Call call = Call.async(backend.clock().now(), null, backend.threads().workers())
                .inBackground();
        return preloads.run(call, source, requests, want, SPREAD)
                .thenAccept(results -> {
                    loaded.addAndGet(Collections.frequency(results, Preloads.Result.STORED));
                    if (results.contains(Preloads.Result.OUTAGE)) {
                        throw backend.redis().unavailable();
                    }
                })
                .exceptionallyCompose(thrown -> {
                    Throwable failure = Futures.causeOf(thrown);
                    boolean passing =
                            failure instanceof OverloadedException || failure instanceof RedisUnavailableException;
                    return passing && backend.clock().now() < givesUpAt
                            ? backend.threads()
                                    .timer()
                                    .delay(PAUSE.toNanos())
                                    .thenComposeAsync(rested -> attempt(requests, want, givesUpAt), call)
                            : failedFuture(failure);
                });
    }

    private void awaitOldest() {
        done += await(inFlight.remove());
        progress.accept(done);
        if (backend.clock().now() - reportedAt > PROGRESS.toNanos()) {
            reportedAt = backend.clock().now();
            log.info("Warming cache '{}': {} keys so far", cache, done);
        }
    }
}

package dev.seawall.internal.refresh;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.read.Call;
import dev.seawall.internal.read.EntryReader;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.read.Requests;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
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
public final class WarmUp<K, V> {
    private static final Logger log = LoggerFactory.getLogger(WarmUp.class);

    private static final int BULK_KEYS = 200;
    private static final int BULK_LOADS = 2;
    private static final int SINGLE_LOADS = 8;

    /** What is loaded together must not expire together. */
    private static final double SPREAD = 0.5;

    private static final int MAX_WATCHED_KEYS = 10_000;
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration PROGRESS = Duration.ofSeconds(5);

    private final CacheSettings<K, V> settings;
    private final Requests<K> checks;
    private final Preloads<K, V> preloads;
    private final Redis redis;
    private final Clock clock;
    private final Threads threads;
    private final Source<K, V> source;
    private final LongConsumer progress;
    private final Duration replicaLag;
    private final Queue<CompletableFuture<Integer>> inFlight = new ArrayDeque<>();
    private final Queue<Watched<K>> watched = new ArrayDeque<>();
    private final AtomicLong loaded = new AtomicLong();

    private long done;
    private int watchedKeys;
    private long reportedAt;

    /** A batch whose keys Redis has begun to watch for writes, and the end of the replica's lag after that. */
    private record Watched<K>(List<Request<K>> requests, CompletableFuture<Void> lagOver) {}

    public WarmUp(
            CacheSettings<K, V> settings,
            Requests<K> checks,
            Preloads<K, V> preloads,
            Redis redis,
            Clock clock,
            Threads threads,
            Source<K, V> source,
            LongConsumer progress) {
        this.settings = settings;
        this.checks = checks;
        this.preloads = preloads;
        this.redis = redis;
        this.clock = clock;
        this.threads = threads;
        this.source = source;
        this.progress = progress;
        replicaLag = settings.replicaLag();
        reportedAt = clock.now();
    }

    /** Returns how many keys this node stored. */
    public long run(Stream<? extends K> keys) {
        Map<Object, Request<K>> batch = new LinkedHashMap<>();
        keys.sequential().forEach(key -> {
            Request<K> request = checks.of(key);
            batch.put(request.identity(), request);
            if (batch.size() == (source.bulk() ? BULK_KEYS : 1)) {
                send(batch);
            }
        });
        if (!batch.isEmpty()) {
            send(batch);
        }
        while (!watched.isEmpty()) {
            loadOldestWatched();
        }
        while (!inFlight.isEmpty()) {
            awaitOldest();
        }
        log.info("Warmed cache '{}': {} keys, of which this node stored {}", settings.name(), done, loaded);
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
        watched.add(new Watched<>(
                requests, threads.timer().delay(replicaLag.plus(PAUSE).toNanos())));
        watchedKeys += requests.size();
        while (!watched.isEmpty()
                && (watchedKeys > MAX_WATCHED_KEYS
                        || watched.element().lagOver().isDone())) {
            loadOldestWatched();
        }
    }

    private void loadOldestWatched() {
        Watched<K> oldest = watched.remove();
        watchedKeys -= oldest.requests().size();
        await(oldest.lagOver());
        load(oldest.requests());
    }

    private void load(List<Request<K>> requests) {
        if (inFlight.size() == (source.bulk() ? BULK_LOADS : SINGLE_LOADS)) {
            awaitOldest();
        }
        inFlight.add(attempt(requests, EntryReader.Want.LEASE, patienceEnd()).thenApply(warm -> requests.size()));
    }

    private long patienceEnd() {
        return clock.now() + PATIENCE.toNanos();
    }

    private <T> T await(CompletableFuture<T> future) {
        Call waiting = Call.detached(clock.now());
        return waiting.drive(waiting.await(future));
    }

    /** Tries again while the gate sheds the batch or Redis is away. */
    private CompletableFuture<Void> attempt(List<Request<K>> requests, EntryReader.Want want, long givesUpAt) {
        Call call = Call.async(clock.now(), null, threads.workers()).inBackground();
        return preloads.run(call, source, requests, want, SPREAD)
                .thenAccept(results -> {
                    loaded.addAndGet(Collections.frequency(results, Preloads.Result.STORED));
                    if (results.contains(Preloads.Result.OUTAGE)) {
                        throw redis.unavailable();
                    }
                })
                .exceptionallyCompose(thrown -> {
                    Throwable failure = Futures.causeOf(thrown);
                    boolean passing =
                            failure instanceof OverloadedException || failure instanceof RedisUnavailableException;
                    return passing && clock.now() < givesUpAt
                            ? threads.timer()
                                    .delay(PAUSE.toNanos())
                                    .thenComposeAsync(rested -> attempt(requests, want, givesUpAt), call)
                            : failedFuture(failure);
                });
    }

    private void awaitOldest() {
        done += await(inFlight.remove());
        progress.accept(done);
        if (clock.now() - reportedAt > PROGRESS.toNanos()) {
            reportedAt = clock.now();
            log.info("Warming cache '{}': {} keys so far", settings.name(), done);
        }
    }
}

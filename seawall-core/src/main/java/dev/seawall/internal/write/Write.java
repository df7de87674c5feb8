package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.RedisUnavailableException;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.protocol.CacheGeneration;
import dev.seawall.internal.protocol.Invalidation;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One write, from its first mark to its end. Its lock keeps a renewal from being sent after the end; sending does not
 * block.
 */
final class Write {
    private final Backend backend;
    private final Consumer<Write> onEnd;
    private final long token;
    private final long begunAt;

    private final Map<CacheState<?, ?>, Changes> changes = new LinkedHashMap<>();
    private long markedAt;
    private volatile boolean ended;

    private static final class Changes {
        final Map<Object, Address> keys = new LinkedHashMap<>();
        boolean cleared;

        /** Whether the caller was let go ahead with any of it. */
        volatile boolean accepted;
    }

    Write(Backend backend, Consumer<Write> onEnd) {
        this.backend = backend;
        this.onEnd = onEnd;
        token = backend.tokens().next();
        begunAt = backend.clock().now();
        markedAt = begunAt;
    }

    /** Adds keys that are about to change. The future fails if the cache is STRONG and Redis did not take the marks. */
    synchronized CompletableFuture<Void> mark(CacheState<?, ?> cache, Collection<Address> keys) {
        Changes of = changesOf(cache);
        keys.forEach(key -> of.keys.put(key.identity(), key));
        CompletableFuture<Void> marks =
                Futures.all(keys.stream().map(key -> setMark(cache, key)).toList());
        return marks.handle((done, failure) -> {
            keys.forEach(key -> cache.local().forget(key.identity()));
            if (failure != null && cache.settings().strong()) {
                throw refusal(cache, failure);
            }
            of.accepted = true;
            return null;
        });
    }

    /** Adds keys whose change is committed already. */
    synchronized void add(CacheState<?, ?> cache, Collection<Address> keys) {
        Changes of = changesOf(cache);
        keys.forEach(key -> of.keys.put(key.identity(), key));
        of.accepted = true;
    }

    synchronized void clear(CacheState<?, ?> cache) {
        Changes of = changesOf(cache);
        of.cleared = true;
        of.accepted = true;
    }

    /** Adds a clear whose cause is not committed yet, and refuses it as {@link #mark} would. */
    void announceClear(CacheState<?, ?> cache) {
        if (cache.settings().strong()
                && !backend.redis().reaches(backend.generations().key())) {
            throw refusal(cache, backend.redis().unavailable());
        }
        clear(cache);
    }

    synchronized boolean covers(CacheState<?, ?> cache, Object identity) {
        Changes of = changes.get(cache);
        return of != null && (of.cleared || of.keys.containsKey(identity));
    }

    boolean hasEnded() {
        return ended;
    }

    long begunAt() {
        return begunAt;
    }

    synchronized void renewMarksOlderThan(Duration age) {
        long now = backend.clock().now();
        if (!ended && now - markedAt >= age.toNanos()) {
            markedAt = now;
            changes.forEach((cache, of) -> of.keys.values().forEach(key -> Futures.detach(setMark(cache, key))));
        }
    }

    /**
     * Invalidates all that the write named. Only the first call does anything.
     *
     * @param committed whether the database may have changed; if not, nobody is owed a wait or an exception
     */
    CompletableFuture<Void> end(boolean committed) {
        synchronized (this) {
            if (ended) {
                return Futures.done();
            }
            ended = true;
        }
        onEnd.accept(this);
        List<CompletableFuture<Void>> caches = new ArrayList<>();
        changes.forEach((cache, of) -> caches.add(invalidate(cache, of)
                .thenCompose(
                        acknowledged -> committed && of.accepted ? confirm(cache, acknowledged) : Futures.done())));
        return Futures.all(caches);
    }

    private CompletableFuture<Boolean> invalidate(CacheState<?, ?> cache, Changes of) {
        List<CompletableFuture<Boolean>> deliveries = new ArrayList<>();
        for (Address key : of.keys.values()) {
            deliveries.add(backend.journal()
                    .deliver(Invalidation.ofEntry(key.redisKey(), cache.generation(), token, cache.lifetimes())));
        }
        if (of.cleared) {
            deliveries.add(backend.journal().deliver(backend.generations().clearOf(cache.generation())));
        }
        // Only now: a copy that was dropped before Redis let go of the old value could be read back from there.
        return Futures.all(deliveries).thenApply(delivered -> {
            of.keys.keySet().forEach(cache.local()::forget);
            if (of.cleared) {
                cache.local().forgetAll();
            }
            cache.openWrites().decrementAndGet();
            cache.count(Counter.WRITES);
            return deliveries.stream().allMatch(CompletableFuture::join);
        });
    }

    /** Waits until no reader that is owed it can accept a value from before the acknowledgement. */
    private CompletableFuture<Void> confirm(CacheState<?, ?> cache, boolean acknowledged) {
        boolean strong = cache.settings().strong();
        if (!acknowledged) {
            return strong ? failedFuture(notConfirmed(cache, backend.redis().unavailable())) : Futures.done();
        }
        CacheGeneration generation = cache.generation();
        Duration known = generation.windowToWait();
        if (known.isZero()) {
            return Futures.done();
        }
        long acknowledgedAt = backend.clock().now();
        Timer timer = backend.threads().timer();
        return timer.delay(known.toNanos())
                // A node with a wider window may have declared it just before the write.
                .thenCompose(waited -> Futures.settled(generation.since(acknowledgedAt)))
                .thenCompose(checked -> generation.windowToWait().compareTo(known) > 0
                        ? timer.delay(generation.windowToWait().minus(known).toNanos())
                        : Futures.done())
                .exceptionallyCompose(closed -> strong ? failedFuture(notConfirmed(cache, closed)) : Futures.done());
    }

    private Changes changesOf(CacheState<?, ?> cache) {
        if (ended) {
            throw new IllegalStateException("This write has ended. Begin another, or call invalidate.");
        }
        return changes.computeIfAbsent(cache, first -> {
            cache.openWrites().incrementAndGet();
            return new Changes();
        });
    }

    private CompletableFuture<?> setMark(CacheState<?, ?> cache, Address key) {
        return backend.marks().set(key.redisKey(), token, cache.lifetimes());
    }

    private static RedisUnavailableException refusal(CacheState<?, ?> cache, Throwable failure) {
        return new RedisUnavailableException("A write to the STRONG cache '" + cache.name()
                + "' was refused, and must not be committed: " + Failures.describe(failure));
    }

    private static WriteNotConfirmedException notConfirmed(CacheState<?, ?> cache, Throwable cause) {
        return new WriteNotConfirmedException(
                "A write to the STRONG cache '" + cache.name() + "' is committed, but not confirmed: other nodes may"
                        + " serve the old value until Redis is told. Do not repeat the change to the database.",
                Futures.causeOf(cause));
    }
}

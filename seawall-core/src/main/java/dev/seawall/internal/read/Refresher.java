package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.write.OpenWrites;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Reloads one cache's keys in the background, on threads of that cache's own. A lease sees to it that one node does each. */
final class Refresher<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Refresher.class);

    private static final int MAX_KEYS = 20_000;
    private static final Duration USUAL_REST = Duration.ofSeconds(1);
    private static final Duration LONGEST_REST = Duration.ofMinutes(1);
    private static final Duration REST_AFTER_SUCCESS = Duration.ofMillis(10);
    private static final int RESTS_PER_TTL = 20;

    private final CacheState<K, V> cache;
    private final Backend backend;
    private final OpenWrites writes;
    private final Lookups<K, V> lookups;
    private final Preloads<K, V> preloads;
    private final Executor threads;
    private final long usualRest;
    private final AtomicBoolean failing = new AtomicBoolean();

    /** By the hash of the key, which may be long. A collision delays a reload, and a loss costs a look at Redis. */
    private final Cache<Integer, Rest> rests;

    /** When a key may next be tried, and how long it rests if that try is in vain too. */
    private record Rest(long until, long next) {}

    Refresher(ReadPath<K, V> path, OpenWrites writes, Lookups<K, V> lookups, Preloads<K, V> preloads) {
        this.writes = writes;
        this.lookups = lookups;
        this.preloads = preloads;
        cache = path.cache();
        backend = path.backend();
        threads = backend.threads().newRefreshers();
        usualRest =
                Math.min(USUAL_REST.toNanos(), cache.settings().expiry().ttl().toNanos() / RESTS_PER_TTL);
        rests = Caffeine.newBuilder()
                .maximumSize(MAX_KEYS)
                .executor(backend.threads().sweeper())
                .build();
    }

    boolean isResting(Object identity) {
        Rest rest = rests.getIfPresent(identity.hashCode());
        return rest != null && backend.clock().now() < rest.until();
    }

    /**
     * Captures the calling thread's context, and returns what starts the reload, from any thread and without blocking.
     *
     * @param keepLocally whether to leave a local copy too
     */
    Runnable prepare(K key, Source<K, V> source, boolean keepLocally) {
        // A loader that came with the call may use the caller's connection, and see its uncommitted rows.
        if (!source.isCachesOwn() && isInWrite()) {
            return () -> {};
        }
        Object identity = cache.keys().identityOf(key);
        AtomicReference<Preloads.Result> result = new AtomicReference<>(Preloads.Result.UNSTORED);
        Runnable reload =
                cache.settings().refreshContext().apply(() -> result.set(reload(key, identity, source, keepLocally)));
        return () -> start(identity.hashCode(), () -> {
            result.set(Preloads.Result.UNSTORED);
            reload.run();
            return requireNonNull(result.get());
        });
    }

    private boolean isInWrite() {
        return writes.view() != null || writes.isInScope();
    }

    private void start(int slot, Supplier<Preloads.Result> reload) {
        long now = backend.clock().now();
        Rest before = rests.getIfPresent(slot);
        if (before != null && now < before.until()) {
            return;
        }
        long next = before == null || now - before.until() > LONGEST_REST.toNanos() ? usualRest : before.next();
        Rest running = new Rest(now + cache.settings().maxLoadTime().toNanos(), next);
        if (before == null
                ? rests.asMap().putIfAbsent(slot, running) != null
                : !rests.asMap().replace(slot, before, running)) {
            return;
        }
        try {
            threads.execute(() -> rests.put(slot, restAfter(attempt(reload), next)));
        } catch (RejectedExecutionException full) {
            rests.put(slot, restAfter(Preloads.Result.LEFT, next));
        }
    }

    private Rest restAfter(Preloads.Result result, long next) {
        long now = backend.clock().now();
        return switch (result) {
            case STORED -> new Rest(now + REST_AFTER_SUCCESS.toNanos(), usualRest);
            case UNSTORED -> new Rest(now + next, Math.min(LONGEST_REST.toNanos(), 2 * next));
            case LEFT, OUTAGE -> new Rest(now + usualRest, next);
        };
    }

    private Preloads.Result attempt(Supplier<Preloads.Result> reload) {
        try {
            Preloads.Result result = reload.get();
            failing.set(false);
            return result;
        } catch (OverloadedException shed) {
            return Preloads.Result.LEFT;
        } catch (RuntimeException failure) {
            boolean news = !backend.threads().isClosing() && !failing.getAndSet(true);
            log.atLevel(news ? Level.WARN : Level.DEBUG)
                    .setCause(failure)
                    .log(
                            "A background reload of cache '{}' failed. The old value stays until it expires.",
                            cache.name());
            return Preloads.Result.UNSTORED;
        }
    }

    private Preloads.Result reload(K key, Object identity, Source<K, V> source, boolean keepLocally) {
        Request<K> request = lookups.request(key, null);
        // The reader may have reused its key, or the context may have brought its transaction along.
        if (!request.identity().equals(identity) || isInWrite()) {
            return Preloads.Result.LEFT;
        }
        Call call = Call.blocking(backend.clock().now(), null, null, false).inBackground();
        double jitter = cache.settings().expiry().jitter();
        Preloads.Result result = call.drive(
                        preloads.run(call, source, List.of(request), EntryReader.Want.REFRESH, jitter))
                .get(0);
        if (result == Preloads.Result.STORED) {
            cache.count(Counter.REFRESHES);
        }
        if (keepLocally) {
            call.drive(lookups.peek(call, request));
        }
        return result;
    }
}

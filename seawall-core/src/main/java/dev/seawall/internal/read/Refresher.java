package dev.seawall.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.protocol.Backend;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Reloads one cache's keys in the background. A lease sees to it that one node does each. */
final class Refresher<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Refresher.class);

    private static final int MAX_KEYS = 20_000;
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);
    private static final int RESTS_PER_TTL = 20;

    private final CacheState<K, V> cache;
    private final Backend backend;
    private final Lookups<K, V> lookups;
    private final Preloads<K, V> preloads;
    private final long rest;
    private final AtomicBoolean failing = new AtomicBoolean();

    /** When each key may next be tried. Forgetting one costs a needless look at Redis. */
    private final Cache<Object, Long> restingUntil;

    Refresher(ReadPath<K, V> path, Lookups<K, V> lookups, Preloads<K, V> preloads) {
        this.lookups = lookups;
        this.preloads = preloads;
        cache = path.cache();
        backend = path.backend();
        rest = Math.min(LONGEST_REST.toNanos(), cache.settings().expiry().ttl().toNanos() / RESTS_PER_TTL);
        restingUntil = Caffeine.newBuilder()
                .maximumSize(MAX_KEYS)
                .executor(backend.threads().sweeper())
                .build();
    }

    boolean isResting(Object identity) {
        Long until = restingUntil.getIfPresent(identity);
        return until != null && backend.clock().now() < until;
    }

    /**
     * Captures the calling thread's context, and returns what starts the reload, from any thread and without blocking.
     *
     * @param keepLocally whether to leave a local copy too
     */
    Runnable prepare(K key, Source<K, V> source, boolean keepLocally) {
        Object identity = cache.identityOf(key);
        Runnable reload = cache.settings().refreshContext().apply(() -> reload(key, source, keepLocally));
        return () -> {
            if (claim(identity) && !backend.threads().tryRefresh(() -> runThenRest(identity, reload))) {
                rest(identity);
            }
        };
    }

    private boolean claim(Object identity) {
        long now = backend.clock().now();
        Long before = restingUntil.getIfPresent(identity);
        long until = now + cache.settings().maxLoadTime().toNanos();
        return before == null
                ? restingUntil.asMap().putIfAbsent(identity, until) == null
                : now >= before && restingUntil.asMap().replace(identity, before, until);
    }

    private void runThenRest(Object identity, Runnable reload) {
        try {
            reload.run();
            failing.set(false);
        } catch (RuntimeException failure) {
            boolean news = !(failure instanceof OverloadedException)
                    && !backend.threads().isClosing()
                    && !failing.getAndSet(true);
            log.atLevel(news ? Level.WARN : Level.DEBUG)
                    .setCause(failure)
                    .log(
                            "A background reload of cache '{}' failed. The old value stays until it expires.",
                            cache.name());
        } finally {
            rest(identity);
        }
    }

    private void rest(Object identity) {
        restingUntil.put(identity, backend.clock().now() + rest);
    }

    private void reload(K key, Source<K, V> source, boolean keepLocally) {
        Request<K> request = lookups.request(key, null);
        Call call = Call.blocking(backend.clock().now(), null, null, false).inBackground();
        double jitter = cache.settings().expiry().jitter();
        List<Preloads.Result> results =
                call.drive(preloads.run(call, source, List.of(request), Prober.Want.REFRESH, jitter));
        if (results.contains(Preloads.Result.LOADED)) {
            cache.count(Counter.REFRESHES);
        }
        if (keepLocally) {
            call.drive(lookups.peek(call, request));
        }
    }
}

package dev.seawall.internal.read;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.recovery.Backend;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps one cache's pinned keys loaded. Each has a local copy, so Redis reports its loss and no polling is needed. */
final class Pins<K, V> {
    private static final int MAX_PINS = 10_000;
    private static final Duration TICK = Duration.ofMillis(100);

    private final CacheState<K, V> cache;
    private final Backend backend;
    private final Refresher<K, V> refresher;
    private final Map<Object, Runnable> reloads = new ConcurrentHashMap<>();
    private final AtomicBoolean checking = new AtomicBoolean();
    private boolean started;

    Pins(CacheState<K, V> cache, Backend backend, Refresher<K, V> refresher) {
        this.cache = cache;
        this.backend = backend;
        this.refresher = refresher;
    }

    void add(Request<K> request, Source<K, V> source) {
        Runnable reload = refresher.prepare(request.key(), source, true);
        synchronized (this) {
            if (reloads.size() >= MAX_PINS && !reloads.containsKey(request.identity())) {
                throw new IllegalStateException("Cache '" + cache.name() + "' has " + MAX_PINS
                        + " pinned keys, which is the limit. Use warmUp and refreshAhead for more.");
            }
            reloads.put(request.identity(), reload);
            if (!started) {
                started = true;
                backend.threads().timer().every(TICK, this::checkSoon);
            }
        }
        reload.run();
    }

    void remove(Object identity) {
        reloads.remove(identity);
    }

    private void checkSoon() {
        if (checking.compareAndSet(false, true)) {
            backend.threads().workers().execute(this::check);
        }
    }

    private void check() {
        try {
            reloads.forEach((identity, reload) -> {
                long now = backend.clock().now();
                Copy<V> copy = cache.local()
                        .fresh(
                                identity,
                                now,
                                now - cache.settings().maxStaleness().toNanos());
                if (copy == null || copy.isDue(now)) {
                    reload.run();
                }
            });
        } finally {
            checking.set(false);
        }
    }
}

package dev.seawall.internal.refresh;

import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.read.Reader;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.read.Requests;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Keeps one cache's pinned keys loaded. Each has a local copy, so Redis reports its loss and no polling is needed. */
public final class Pins<K, V> {
    private static final int MAX_PINS = 10_000;
    private static final Duration TICK = Duration.ofMillis(100);

    private final CacheSettings<K, V> settings;
    private final Requests<K> requests;
    private final LocalCopies<V> local;
    private final Refresher<K, V> refresher;
    private final Reader<K, V> reader;
    private final Clock clock;
    private final Threads threads;
    private final Map<Object, Runnable> reloads = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable CompletableFuture<Void>> checking = new AtomicReference<>();
    private boolean started;

    public Pins(
            CacheSettings<K, V> settings,
            Requests<K> requests,
            LocalCopies<V> local,
            Refresher<K, V> refresher,
            Reader<K, V> reader,
            Clock clock,
            Threads threads) {
        this.settings = settings;
        this.requests = requests;
        this.local = local;
        this.refresher = refresher;
        this.reader = reader;
        this.clock = clock;
        this.threads = threads;
    }

    public void add(K key, Source<K, V> source) {
        Request<K> request = requests.of(key);
        Runnable reload = refresher.prepare(key, source, reader);
        synchronized (this) {
            if (reloads.size() >= MAX_PINS && !reloads.containsKey(request.identity())) {
                throw new IllegalStateException("Cache '" + settings.name() + "' has " + MAX_PINS
                        + " pinned keys, which is the limit. Use warmUp and refreshAhead for more.");
            }
            reloads.put(request.identity(), reload);
            if (!started) {
                started = true;
                threads.timer().every(TICK, this::checkSoon);
            }
        }
        reload.run();
    }

    public void remove(K key) {
        reloads.remove(requests.identityOf(key));
    }

    private void checkSoon() {
        var unused = Futures.shared(
                checking, () -> Futures.quietly(CompletableFuture.runAsync(this::check, threads.workers())));
    }

    private void check() {
        reloads.forEach((identity, reload) -> {
            long now = clock.now();
            Copy<V> copy =
                    local.fresh(identity, now, now - settings.maxStaleness().toNanos());
            if (copy == null || copy.isDue(now)) {
                reload.run();
            }
        });
    }
}

package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.CodecException;
import dev.seawall.Mode;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Degradation;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers with the last known value or the fallback, if the cache opted in, when a lookup fails or is slow. */
final class Fallbacks<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Fallbacks.class);

    private final CacheState<K, V> cache;
    private final Backend backend;
    private final Degradation<K, V> settings;

    Fallbacks(CacheState<K, V> cache, Backend backend) {
        this.cache = cache;
        this.backend = backend;
        settings = cache.settings().degradation();
    }

    CompletableFuture<Answer<V>> behind(CompletableFuture<Answer<V>> lookup, Call call, K key, Address address) {
        if (!settings.isOn()) {
            return lookup;
        }
        Duration after = settings.fallbackAfter();
        // A blocking call's lookup goes on only as long as its caller stays.
        if (after == null || call.isBlocking()) {
            return recovering(lookup, call, key, address);
        }
        long left = call.startedAt + after.toNanos() - backend.clock().now();
        return call.resume(backend.threads().timer().until(lookup, left)).thenCompose(woken -> {
            Answer<V> backup = lookup.isDone() ? null : backup(key, address);
            return backup == null ? recovering(lookup, call, key, address) : completedFuture(backup);
        });
    }

    @Nullable
    Answer<V> ifOverdue(Call call, K key, Address address) {
        Duration after = settings.fallbackAfter();
        return after != null && !call.isBlocking() && backend.clock().now() - call.startedAt >= after.toNanos()
                ? backup(key, address)
                : null;
    }

    private CompletableFuture<Answer<V>> recovering(
            CompletableFuture<Answer<V>> lookup, Call call, K key, Address address) {
        return lookup.exceptionallyCompose(thrown -> {
            Throwable failure = Futures.causeOf(thrown);
            // These are faults of the program or wishes of the caller, which a backup would only hide.
            boolean beyondHelp = failure instanceof Error
                    || failure instanceof CodecException
                    || failure instanceof RecursiveLoadException
                    || call.wasInterrupted(failure);
            Answer<V> backup = beyondHelp ? null : backup(key, address);
            if (backup == null) {
                return failedFuture(failure);
            }
            log.debug(
                    "Cache '{}' answers with a backup after a {}",
                    cache.name(),
                    failure.getClass().getName());
            return completedFuture(backup);
        });
    }

    private @Nullable Answer<V> backup(K key, Address address) {
        Copy<V> stale = settings.servesStale() && cache.mode() == Mode.NORMAL
                ? cache.local().backup(address.identity(), settings.serveStaleFor())
                : null;
        if (stale != null) {
            cache.count(Counter.STALE_ANSWERS);
            return new Answer<>(stale.value(), Answer.Origin.STALE);
        }
        if (settings.fallback() == null) {
            return null;
        }
        cache.count(Counter.FALLBACK_ANSWERS);
        return new Answer<>(settings.fallback().apply(key), Answer.Origin.FALLBACK);
    }
}

package dev.seawall.internal.cache;

import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a cache does when it has no current value to give.
 *
 * @param serveStaleFor zero if stale serving is off
 */
public record Degradation<K, V>(
        @Nullable Function<? super K, ? extends @Nullable V> fallback,
        Duration serveStaleFor,
        @Nullable Duration fallbackAfter,
        boolean waitersTakeFallback,
        boolean refuseInOutage) {

    public boolean servesStale() {
        return !serveStaleFor.isZero();
    }

    public boolean isOn() {
        return fallback != null || servesStale();
    }
}

package dev.seawall;

import org.jspecify.annotations.Nullable;

/**
 * A value, and whether it is covered by the cache's guarantees.
 *
 * @param value null if there is no such row
 * @param origin where it came from
 * @param <V> the type of the value
 */
public record Answer<V>(@Nullable V value, Origin origin) {
    /** Where a value came from. */
    public enum Origin {
        /** The cache or the loader. */
        CURRENT,
        /** An old value, under {@link SeawallCache.Builder#serveStaleFor} or {@link SeawallCache.Builder#expiryGrace}. */
        STALE,
        /** The function given to {@link SeawallCache.Builder#fallback}. */
        FALLBACK
    }

    /** Leaves the value out, so that logging an answer does not log it. */
    @Override
    public String toString() {
        return "Answer[" + origin + (value == null ? ", no such row]" : "]");
    }
}

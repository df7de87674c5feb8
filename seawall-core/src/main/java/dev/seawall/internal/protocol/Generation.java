package dev.seawall.internal.protocol;

import dev.seawall.internal.redis.Watch;
import org.jspecify.annotations.Nullable;

/**
 * A cache's generation as one read of Redis found it. An entry counts only if it carries this id.
 *
 * @param clearedAt when the cache was last cleared, on Redis's clock, or 0
 * @param knownSince when the namespace's epoch began, on Redis's clock; nothing is known of earlier writes
 */
public record Generation(
        int id,
        long clearedAt,
        long knownSince,
        long readAt,
        @Nullable Watch watch) {
    /** Returns the latest instant at which this was the cache's generation. */
    public long currentAt() {
        return watch == null ? readAt : Math.max(readAt, watch.confirmedAt());
    }
}

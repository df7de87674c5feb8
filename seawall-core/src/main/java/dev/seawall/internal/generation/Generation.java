package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Watch;
import org.jspecify.annotations.Nullable;

/**
 * The generation of a cache, a tag or both, as a read of Redis found it. An entry counts only if it carries this id.
 *
 * @param clearedAt when it was last replaced by a write, on Redis's clock, or 0
 * @param knownSince since when its writes are on record, on Redis's clock
 */
public record Generation(
        int id,
        long clearedAt,
        long knownSince,
        long readAt,
        @Nullable Watch watch) {
    /** Returns the latest instant at which this was the generation. */
    public long currentAt() {
        return watch == null ? readAt : Math.max(readAt, watch.confirmedAt());
    }

    /** Returns the generation of an entry that depends on both. A sum, since tags come in no fixed order. */
    Generation and(Generation other) {
        return new Generation(
                id + other.id,
                Math.max(clearedAt, other.clearedAt),
                Math.max(knownSince, other.knownSince),
                Math.min(currentAt(), other.currentAt()),
                null);
    }

    /** Returns this generation with a last write that is no earlier than a time on Redis's clock. */
    public Generation clearedSince(long time) {
        return time <= clearedAt ? this : new Generation(id, time, knownSince, readAt, watch);
    }
}

package dev.seawall.internal.protocol;

import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Script;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A write as Redis must learn of it. Sending it again does no harm beyond a miss.
 *
 * @param key the Redis key that it changes
 * @param field the generation that it renews, or nothing if the key is an entry
 * @param cache the cache that it concerns, or null for all
 */
public record Invalidation(
        String key, String field, @Nullable CacheGeneration cache, Supplier<Command> command) {
    private static final Script INVALIDATE = Scripts.onEntry("invalidate.lua");

    /** Returns the invalidation of one entry, which also ends the mark with this token if there is one. */
    public static Invalidation ofEntry(String key, CacheGeneration cache, long markToken, Lifetimes lifetimes) {
        return new Invalidation(
                key,
                "",
                cache,
                () -> INVALIDATE.on(
                        key, Scripts.bytes(markToken), lifetimes.tombstone().toMillis()));
    }

    /** Two invalidations with the same target have the same effect. No entry's key starts with a colon. */
    String target() {
        return isClear() ? targetOf(field) : key;
    }

    static String targetOf(String field) {
        return ":" + field;
    }

    boolean isClear() {
        return !field.isEmpty();
    }
}

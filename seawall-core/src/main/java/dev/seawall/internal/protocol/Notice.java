package dev.seawall.internal.protocol;

import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Script;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A write as Redis must learn of it. Sending it again does no harm beyond a miss.
 *
 * @param key the Redis key that it changes
 * @param target the same for two invalidations that have the same effect
 * @param cache the cache whose clear can stand in for it, or null if only a new epoch can
 */
public record Notice(
        Kind kind,
        String key,
        String target,
        @Nullable CacheGeneration cache,
        Supplier<Command> command,
        Runnable onAcknowledged) {
    private static final Script INVALIDATE = Scripts.onEntry("invalidate.lua");

    enum Kind {
        /** Of an entry or a tag. */
        KEY,
        /** Of a cache, or of all caches. */
        CLEAR,
        /** What keeps a key filter in step with a write. */
        FILTER
    }

    /** Returns the invalidation of one entry, which also ends the mark with this token if there is one. */
    public static Notice ofEntry(String key, CacheGeneration cache, long markToken, Duration tombstone) {
        Supplier<Command> command = () -> INVALIDATE.on(key, Scripts.bytes(markToken), tombstone.toMillis());
        return new Notice(Kind.KEY, key, key, cache, command, () -> {});
    }

    /** Returns this invalidation with another command for its first sending. The journal does not keep that one. */
    public Notice firstSentAs(Command first) {
        AtomicReference<@Nullable Command> unsent = new AtomicReference<>(first);
        Supplier<Command> commands = () -> Objects.requireNonNullElseGet(unsent.getAndSet(null), command);
        return new Notice(kind, key, target, cache, commands, onAcknowledged);
    }

    /** Returns the target of a field of the generations hash. No Redis key of Seawall's starts with a colon. */
    static String targetOf(String field) {
        return ":" + field;
    }

    boolean isClear() {
        return kind == Kind.CLEAR;
    }
}

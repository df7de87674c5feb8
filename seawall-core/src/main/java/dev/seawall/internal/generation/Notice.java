package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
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
        Runnable onAcknowledged,
        Sending sending) {
    public Notice(
            Kind kind,
            String key,
            String target,
            @Nullable CacheGeneration cache,
            Supplier<Command> command,
            Runnable onAcknowledged) {
        this(kind, key, target, cache, command, onAcknowledged, Supplier::get);
    }

    /** One attempt at a notice, which may take more than its own command. */
    public interface Sending {
        /** Completes with the command's reply if Redis has all of the notice. */
        CompletableFuture<Reply> attempt(Supplier<CompletableFuture<Reply>> sendCommand);
    }

    /** What a notice changes. */
    public enum Kind {
        /** Of an entry or a tag. */
        KEY,
        /** Of a cache, or of all caches. */
        CLEAR,
        /** What keeps a key filter in step with a write. */
        FILTER
    }

    /** Returns this invalidation with another command for its first sending. The journal does not keep that one. */
    public Notice firstSentAs(Command first) {
        AtomicReference<@Nullable Command> unsent = new AtomicReference<>(first);
        Supplier<Command> commands = () -> Objects.requireNonNullElseGet(unsent.getAndSet(null), command);
        return new Notice(kind, key, target, cache, commands, onAcknowledged, sending);
    }

    /** Makes one attempt, and fails unless Redis acknowledges it. */
    public CompletableFuture<Reply> sendBy(Function<Command, CompletableFuture<Reply>> sender) {
        return sending.attempt(() -> sender.apply(command.get()));
    }

    /** Returns the target of a field of the generations hash. No Redis key of Seawall's starts with a colon. */
    public static String targetOf(String field) {
        return ":" + field;
    }

    public boolean isClear() {
        return kind == Kind.CLEAR;
    }
}

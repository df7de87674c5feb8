package dev.seawall.internal.local;

import dev.seawall.internal.protocol.Generation;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import org.jspecify.annotations.Nullable;

/** A value with the evidence of how fresh it is. This class is the one freshness rule. */
public final class Copy<V> {
    private final Content<V> content;
    private final long expiresAt;
    private final long knownAt;
    private final @Nullable Watch watch;
    private final long inRedisAt;
    private final int generation;

    /** How often this node had cleared the cache when the read began. Set before the copy is published. */
    int clears;

    private Copy(
            Content<V> content, long expiresAt, long knownAt, @Nullable Watch watch, long inRedisAt, int generation) {
        this.content = content;
        this.expiresAt = expiresAt;
        this.knownAt = knownAt;
        this.watch = watch;
        this.inRedisAt = inRedisAt;
        this.generation = generation;
    }

    /**
     * Returns a copy of what Redis held. It stays current for as long as both the entry and the generation do.
     *
     * @param knownAt an instant at which it was current, whatever becomes of those two
     */
    public static <V> Copy<V> ofEntry(
            Content<V> content, long expiresAt, long knownAt, long inRedisAt, @Nullable Watch watch, int generation) {
        return new Copy<>(content, expiresAt, knownAt, watch, inRedisAt, generation);
    }

    /** Returns a copy that Redis does not vouch for. The watch can revoke it, and cannot extend it. */
    public static <V> Copy<V> ofLoad(Content<V> content, long expiresAt, long beganAt, @Nullable Watch watch) {
        return new Copy<>(content, expiresAt, beganAt, watch, Clock.NEVER, 0);
    }

    public @Nullable V value() {
        return content.value();
    }

    /** Returns whether a read that began at {@code start} may be answered with it. */
    boolean answers(long start, long window, @Nullable Generation current) {
        return start < expiresAt && currentAt(current) > start - window;
    }

    /** Returns the instant from which it no longer answers a read. */
    long staleFrom(long window, @Nullable Generation current) {
        return Math.min(expiresAt, currentAt(current) + window);
    }

    /** Returns whether word of a write has come, so that there is no need to use up the window. */
    boolean isRevoked(@Nullable Generation current) {
        return (watch != null && watch.isBroken()) || (isFromRedis() && current != null && current.id() != generation);
    }

    private long currentAt(@Nullable Generation current) {
        if (!isFromRedis() || current == null || current.id() != generation) {
            return knownAt;
        }
        long entryCurrentAt = watch == null ? inRedisAt : Math.max(inRedisAt, watch.confirmedAt());
        return Math.max(knownAt, Math.min(entryCurrentAt, current.currentAt()));
    }

    boolean isFromRedis() {
        return inRedisAt != Clock.NEVER;
    }

    @Nullable
    Watch watch() {
        return watch;
    }

    long weight() {
        return content.weight();
    }
}

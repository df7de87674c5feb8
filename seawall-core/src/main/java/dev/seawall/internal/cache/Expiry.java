package dev.seawall.internal.cache;

import dev.seawall.Answer;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Life;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * When one cache's values end, and when they are reloaded before that.
 *
 * @param ttlOf gives a value its own TTL, or null for the cache's
 * @param refreshShare the last share of its TTL in which a read reloads a value, or 0 if reads do not
 * @param grace how long past its TTL a value is served while it is reloaded
 * @param limit gives the longest TTL that the server allows for now
 */
public record Expiry<K, V>(
        Duration ttl,
        Duration absentTtl,
        double jitter,
        @Nullable BiFunction<? super K, ? super V, @Nullable Duration> ttlOf,
        double refreshShare,
        Duration grace,
        Supplier<Duration> limit) {
    public static final double DEFAULT_REFRESH_SHARE = 1.0 / 3;

    private static final Duration LONGEST = Duration.ofDays(3650);

    /**
     * Returns a time to live, shortened at random by up to the given share. Zero means not to cache the value.
     *
     * @param given what the value's loader or put has asked for, if anything
     */
    public Duration nextTtl(K key, @Nullable V value, @Nullable Duration given, double spread) {
        long nanos = nominalTtl(key, value, given).toNanos();
        return Duration.ofNanos(
                nanos - (long) (nanos * spread * ThreadLocalRandom.current().nextDouble()));
    }

    /** Returns whether a reader could not work out the value's TTL, so that its entry must hold it. */
    public boolean hasOwnTtl(@Nullable V value, @Nullable Duration given) {
        if (value == null) {
            return given != null && given.compareTo(absentTtl) < 0;
        }
        // A function may give another TTL later, as one does that counts down to midnight.
        return ttlOf != null || (given != null && !given.equals(ttl));
    }

    /**
     * Returns the life of a stored value. It has a due time even if reads do not refresh, since a pin does.
     *
     * @param ownTtl the TTL that its entry holds, if any
     */
    public Life lifeOf(K key, @Nullable V value, long deadline, @Nullable Duration ownTtl) {
        long ttlNanos = (ownTtl != null ? ownTtl : nominalTtl(key, value, null)).toNanos();
        long dueAt = deadline - (long) (dueShare() * ttlNanos);
        return new Life(dueAt, deadline, value == null ? deadline : deadline + grace.toNanos());
    }

    /** Returns the TTL, in nanoseconds, that {@link #lifeOf} took a value to have. */
    public long assumedTtl(Life life) {
        return (long) ((life.deadline() - life.dueAt()) / dueShare());
    }

    private double dueShare() {
        return refreshShare > 0 ? refreshShare : DEFAULT_REFRESH_SHARE;
    }

    /** Returns whether a read can set off a reload in the background. */
    public boolean readsRefresh() {
        return refreshShare > 0 || !grace.isZero();
    }

    public boolean isRefreshedByRead(Copy<?> copy, long now) {
        return refreshShare > 0 ? copy.isDue(now) : copy.originAt(now) == Answer.Origin.STALE;
    }

    private Duration nominalTtl(K key, @Nullable V value, @Nullable Duration given) {
        Duration own = ownTtl(key, value, given);
        Duration longest = limit.get();
        return own.compareTo(longest) <= 0 ? own : longest;
    }

    private Duration ownTtl(K key, @Nullable V value, @Nullable Duration given) {
        if (value == null && (given == null || absentTtl.compareTo(given) < 0)) {
            return absentTtl;
        }
        Duration own = given != null || value == null || ttlOf == null ? given : ttlOf.apply(key, value);
        if (own == null) {
            return ttl;
        }
        return own.isNegative() ? Duration.ZERO : Collections.min(List.of(own, LONGEST));
    }
}

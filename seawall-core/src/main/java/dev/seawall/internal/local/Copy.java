package dev.seawall.internal.local;

import dev.seawall.Answer;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import org.jspecify.annotations.Nullable;

/** A value with the evidence of how fresh it is. This class is the one freshness rule. */
public final class Copy<V> {
    private final @Nullable V shared;
    private final Content<V> content;
    private final EntryGenerations generations;
    private final long dueAt;
    private final long deadline;
    private final long expiresAt;
    private final long knownAt;
    private final @Nullable Watch watch;
    private final long inRedisAt;
    private final int generation;

    // From its flight, and set before it is published.
    int localWrites;
    int keyBytes;

    /** From its store, and set before it is published. */
    @Nullable
    Resident resident;

    // From its last check. Each is true by itself, so racing checks may mix theirs.
    private volatile long soundAtCount;
    private volatile long wasCurrentAt;
    private volatile long recheckAt = Clock.NEVER;

    /** That Redis held a value at some instant, under some generation, and will report its next change. */
    public record Sighting(
            long at, int generation, @Nullable Watch watch) {}

    private Copy(Content<V> content, EntryGenerations generations, Life life, long knownAt, Sighting sighting) {
        this.content = content;
        this.generations = generations;
        this.knownAt = knownAt;
        // Flat, so that a hit follows fewer pointers.
        shared = content.shared();
        dueAt = life.dueAt();
        deadline = life.deadline();
        expiresAt = life.expiresAt();
        watch = sighting.watch();
        inRedisAt = sighting.at();
        generation = sighting.generation();
    }

    /**
     * Returns a copy of what Redis held. It stays current for as long as both the entry and its generation do.
     *
     * @param knownAt an instant at which it was current, whatever becomes of those two
     */
    public static <V> Copy<V> ofEntry(
            Content<V> content, EntryGenerations generations, Life life, long knownAt, Sighting sighting) {
        return new Copy<>(content, generations, life, knownAt, sighting);
    }

    /** Returns a copy that Redis does not vouch for. The watch can revoke it, and cannot extend it. */
    public static <V> Copy<V> ofLoad(
            Content<V> content, EntryGenerations generations, long deadline, long beganAt, @Nullable Watch watch) {
        return new Copy<>(content, generations, Life.until(deadline), beganAt, new Sighting(Clock.NEVER, 0, watch));
    }

    public @Nullable V value() {
        return shared != null ? shared : content.value();
    }

    public EntryGenerations generations() {
        return generations;
    }

    public Life life() {
        return new Life(dueAt, deadline, expiresAt);
    }

    public boolean isDue(long now) {
        return now >= dueAt;
    }

    public Answer.Origin originAt(long now) {
        return now >= deadline && expiresAt > deadline ? Answer.Origin.STALE : Answer.Origin.CURRENT;
    }

    /** Returns whether it answers a read that began at {@code start}, and takes what was current after {@code oldest}. */
    public boolean answers(long start, long oldest) {
        return start < expiresAt && currentAt() > oldest;
    }

    /** Returns true only if it is not revoked and {@link #answers}, judging by its last check alone. */
    boolean stillAnswers(long start, long oldest, long invalidations) {
        return start < recheckAt && wasCurrentAt > oldest && soundAtCount == invalidations;
    }

    /** Notes that it was found unrevoked after the node's invalidations had reached this count. */
    void noteSound(long invalidations, long vouchedAt) {
        soundAtCount = invalidations;
        wasCurrentAt = Math.max(currentAt(), vouchedAt);
    }

    /** Lets its checks stand for another period, unless one is still running. It must follow {@link #noteSound}. */
    boolean startsRecheckPeriod(long now, long period) {
        if (now < recheckAt) {
            return false;
        }
        recheckAt = Math.min(now + period, expiresAt);
        return true;
    }

    /** Returns the instant from which it is out of date. */
    long staleFrom(long window) {
        return Math.min(deadline, currentAt() + window);
    }

    /** Returns whether a write is known of, so that there is no need to use up the window. */
    boolean isRevoked() {
        return isOvertaken()
                || (watch != null && watch.isBroken())
                || (isFromRedis() && generations.mayHaveMovedOnFrom(generation));
    }

    boolean isOvertaken() {
        return localWrites != generations.localWrites();
    }

    public boolean isFromRedis() {
        return inRedisAt != Clock.NEVER;
    }

    boolean isAbsent() {
        return content.isAbsent();
    }

    @Nullable
    Watch watch() {
        return watch;
    }

    long makeTemplate(long maxWeight) {
        return content.makeTemplate(maxWeight);
    }

    long contentBytes() {
        return content.weight();
    }

    boolean hasContentOf(Copy<V> other) {
        return content.equals(other.content);
    }

    /** Returns the latest instant at which it is known to have been current. */
    public long currentAt() {
        if (!isFromRedis()) {
            return knownAt;
        }
        long entryCurrentAt = watch == null ? inRedisAt : Math.max(inRedisAt, watch.confirmedAt());
        return Math.max(knownAt, Math.min(entryCurrentAt, generations.currentAt(generation)));
    }
}

package dev.seawall.internal.local;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.InvalidationCounter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cache's values in this process, and its attempts in flight. Keys are their identities. */
public final class LocalCopies<V> {
    /** Caffeine's node, the copy, its watch and the Redis key. */
    private static final int OVERHEAD_BYTES = 400;

    /** "No such row" has a room of its own, so that random keys cannot push real values out. */
    private static final int ABSENT_SHARE = 8;

    private static final int REMEMBERED_CHANGES = 256;
    /** A larger template would push out too many other values, so its value is decoded for each caller. */
    private static final int TEMPLATE_SHARE = 4;

    private static final long RECHECK_NANOS = Duration.ofMillis(50).toNanos();

    private final Cache<Object, Copy<V>> values;
    private final Policy<Object, Copy<V>> quietValues;
    private final Cache<Object, Copy<V>> absences;
    private final Map<Object, Flight<V>> flights = new ConcurrentHashMap<>();
    private final int[] changedHashes = new int[REMEMBERED_CHANGES];
    private final Clock clock;
    private final InvalidationCounter invalidations;
    private final Executor sweeper;
    private final long window;
    private final long maxTemplateBytes;

    public LocalCopies(
            long maxBytes, Duration window, Clock clock, InvalidationCounter invalidations, Executor sweeper) {
        this.clock = clock;
        this.invalidations = invalidations;
        this.sweeper = sweeper;
        this.window = window.toNanos();
        maxTemplateBytes = maxBytes / TEMPLATE_SHARE;
        absences = room(maxBytes / ABSENT_SHARE);
        values = room(maxBytes - maxBytes / ABSENT_SHARE);
        quietValues = values.policy();
    }

    /** Returns a copy that answers a read which begins now. */
    public @Nullable Copy<V> fresh(Object identity, long now, long oldest) {
        Copy<V> copy = find(identity);
        return copy != null && check(identity, copy, now, oldest) ? copy : null;
    }

    /** Returns whether a copy's last {@link #check} still stands. */
    public boolean stillAnswers(Copy<V> copy, long now, long oldest) {
        return copy.stillAnswers(now, oldest, invalidations.count());
    }

    /**
     * Applies the whole rule, and tells the eviction policy of the hit. A hot key needs neither every time. This does
     * Caffeine's housekeeping if that is due and no other thread is at it, and otherwise takes no lock.
     */
    public boolean check(Object identity, Copy<V> copy, long now, long oldest) {
        long countBefore = invalidations.count();
        if (copy.isRevoked() || !copy.answers(now, oldest)) {
            return false;
        }
        copy.noteSound(countBefore, now + RECHECK_NANOS);
        if (copy.makeTemplate(maxTemplateBytes)) {
            // Caffeine weighs an entry only when it is written.
            values.asMap().replace(identity, copy, copy);
        }
        var unused = roomOf(copy).getIfPresent(identity);
        return true;
    }

    /** Returns the last known value, unless it is known to be replaced or has been stale for too long. */
    public @Nullable Copy<V> backup(Object identity, Duration maxAge) {
        Copy<V> copy = find(identity);
        return copy != null && !copy.isRevoked() && clock.now() - copy.staleFrom(window) < maxAge.toNanos()
                ? copy
                : null;
    }

    public Flight<V> newFlight(Object identity, int keyBytes, EntryGenerations generations) {
        return new Flight<>(identity, keyBytes, generations, clock.now());
    }

    /** Makes a flight the key's own, and returns null; or returns the one that is there already. */
    public @Nullable Flight<V> launch(Flight<V> flight) {
        return flights.putIfAbsent(flight.identity, flight);
    }

    /** Keeps what a flight found. The flight must not have landed, or a write could miss both it and the copy. */
    public void keep(Flight<V> flight, Copy<V> copy) {
        Object identity = flight.identity;
        copy.localWrites = flight.localWrites;
        copy.keyBytes = flight.keyBytes;
        if (roomOf(copy).asMap().compute(identity, (same, old) -> flight.isOvertaken() ? old : copy) != copy) {
            return;
        }
        (copy.isAbsent() ? values : absences).invalidate(identity);
        dropOnChange(identity, copy);
    }

    /** Puts better evidence of a value in the place of a copy, unless a write or another copy has displaced that. */
    public void replace(Object identity, Copy<V> old, Copy<V> copy) {
        copy.localWrites = old.localWrites;
        copy.keyBytes = old.keyBytes;
        if (roomOf(old).asMap().replace(identity, old, copy)) {
            dropOnChange(identity, copy);
        }
    }

    /** Drops a copy that a write has overtaken. */
    public void drop(Object identity, Copy<V> copy) {
        noteChange(identity);
        roomOf(copy).asMap().remove(identity, copy);
    }

    /** Returns whether a write lately ended a copy of the key. It is a hint, which can err either way. */
    public boolean changedLately(Object identity) {
        int hash = identity.hashCode();
        return changedHashes[hash & (REMEMBERED_CHANGES - 1)] == ~hash;
    }

    private void noteChange(Object identity) {
        int hash = identity.hashCode();
        // Inverted, so that an empty place does not stand for the key 0.
        changedHashes[hash & (REMEMBERED_CHANGES - 1)] = ~hash;
    }

    private void dropOnChange(Object identity, Copy<V> copy) {
        Watch watch = copy.watch();
        if (watch != null) {
            watch.onChange(() -> drop(identity, copy));
        }
    }

    private Cache<Object, Copy<V>> roomOf(Copy<V> copy) {
        return copy.isAbsent() ? absences : values;
    }

    /** Drops a copy of an entry whose value has left Redis, which may be by a write that no watch reported. */
    public void dropBackup(Object identity) {
        values.asMap().computeIfPresent(identity, (same, copy) -> copy.isFromRedis() ? null : copy);
    }

    public void land(Flight<V> flight, Flight.Outcome<V> outcome) {
        flight.struckOut = true;
        flights.remove(flight.identity, flight);
        flight.outcome().complete(outcome);
    }

    /** Applies a write of one key made on this node. */
    public void forget(Object identity) {
        Flight<V> flight = flights.get(identity);
        if (flight != null) {
            flight.struckOut = true;
        }
        noteChange(identity);
        values.invalidate(identity);
        absences.invalidate(identity);
    }

    /** Frees, in the background, the memory of the copies that a local clear has ended. */
    public void sweep() {
        sweeper.execute(() -> Stream.of(values, absences)
                .forEach(room -> room.asMap().values().removeIf(Copy::isOvertaken)));
    }

    public long size() {
        return values.estimatedSize() + absences.estimatedSize();
    }

    public long bytes() {
        return Stream.of(values, absences)
                .mapToLong(room ->
                        room.policy().eviction().orElseThrow().weightedSize().orElseThrow())
                .sum();
    }

    /** Returns the key's copy, whether it is fresh or not. */
    public @Nullable Copy<V> find(Object identity) {
        Copy<V> copy = quietValues.getIfPresentQuietly(identity);
        return copy != null ? copy : absences.policy().getIfPresentQuietly(identity);
    }

    /** Its housekeeping runs in place, which costs far less than waking a thread for it. */
    private static <V> Cache<Object, Copy<V>> room(long maxBytes) {
        return Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .<Object, Copy<V>>weigher(
                        (identity, copy) -> (int) Math.min(Integer.MAX_VALUE, OVERHEAD_BYTES + copy.weight()))
                .executor(Runnable::run)
                .build();
    }
}

package dev.seawall.internal.local;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.InvalidationCounter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One cache's values in this process, and its attempts in flight. Keys are their identities. */
public final class LocalCopies<V> {
    private static final int REMEMBERED_CHANGES = 256;
    private static final long RECHECK_NANOS = Duration.ofMillis(50).toNanos();

    private final CopyStore<V> store;
    private final Map<Object, Flight<V>> flights = new ConcurrentHashMap<>();
    private final Clock clock;
    private final InvalidationCounter invalidations;
    private final long window;

    /** Made at the first change. A race only loses a hint. */
    private int @Nullable [] changedHashes;

    public LocalCopies(CopyStore<V> store, Duration window, Clock clock, InvalidationCounter invalidations) {
        this.store = store;
        this.clock = clock;
        this.invalidations = invalidations;
        this.window = window.toNanos();
    }

    /** Returns a copy that answers a read which begins now. Asking does not count as a hit. */
    public @Nullable Copy<V> fresh(Object identity, long now, long oldest) {
        Copy<V> copy = find(identity);
        return copy != null && !copy.isRevoked() && copy.answers(now, oldest) ? copy : null;
    }

    /** Returns whether a copy's last {@link #check} still stands. */
    public boolean stillAnswers(Copy<V> copy, long now, long oldest) {
        return copy.stillAnswers(now, oldest, invalidations.count());
    }

    /** Applies the whole rule, and tells the eviction policies of the hit. A hot key needs neither every time. */
    public boolean check(Object identity, Copy<V> copy, long now, long oldest) {
        return check(identity, copy, now, oldest, Clock.NEVER);
    }

    /** For a caller who knows, from something other than Redis, that the copy was current at {@code vouchedAt}. */
    public boolean check(Object identity, Copy<V> copy, long now, long oldest, long vouchedAt) {
        long countBefore = invalidations.count();
        if (copy.isRevoked() || !copy.answers(now, vouchedAt > oldest ? Long.MIN_VALUE : oldest)) {
            return false;
        }
        copy.noteSound(countBefore, vouchedAt);
        if (copy.startsRecheckPeriod(now, RECHECK_NANOS)) {
            store.noteHit(copy, now);
        }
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
        copy.localWrites = flight.localWrites;
        copy.keyBytes = flight.keyBytes;
        if (store.putIf(flight.identity, copy, clock.now(), old -> !flight.isOvertaken())) {
            dropOnChange(flight.identity, copy);
        }
    }

    /** Puts better evidence of a value in the place of a copy, unless a write or another copy has displaced that. */
    public void replace(Object identity, Copy<V> old, Copy<V> copy) {
        copy.localWrites = old.localWrites;
        copy.keyBytes = old.keyBytes;
        if (store.replace(identity, old, copy, clock.now())) {
            dropOnChange(identity, copy);
        }
    }

    /** Drops a copy that a write has overtaken. */
    public void drop(Object identity, Copy<V> copy) {
        noteChange(identity);
        store.removeIf(identity, copy::equals);
    }

    /** Returns whether a write lately ended a copy of the key. It is a hint, which can err either way. */
    public boolean changedLately(Object identity) {
        int[] hashes = changedHashes;
        int hash = identity.hashCode();
        return hashes != null && hashes[hash & (REMEMBERED_CHANGES - 1)] == ~hash;
    }

    private void noteChange(Object identity) {
        int[] hashes = changedHashes;
        if (hashes == null) {
            hashes = new int[REMEMBERED_CHANGES];
            changedHashes = hashes;
        }
        int hash = identity.hashCode();
        // Inverted, so that an empty place does not stand for the key 0.
        hashes[hash & (REMEMBERED_CHANGES - 1)] = ~hash;
    }

    private void dropOnChange(Object identity, Copy<V> copy) {
        Watch watch = copy.watch();
        if (watch != null) {
            watch.onChange(() -> drop(identity, copy));
        }
    }

    /** Drops a copy of an entry whose value has left Redis, which may be by a write that no watch reported. */
    public void dropBackup(Object identity) {
        store.removeIf(identity, copy -> copy.isFromRedis() && !copy.isAbsent());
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
        store.removeIf(identity, copy -> true);
    }

    /** Frees, in the background, the memory of the copies that a local clear has ended. */
    public void sweep() {
        store.sweep(Copy::isOvertaken);
    }

    /** Drops, in the background, the copies from Redis whose values have no tags of their own. */
    public void dropUntagged() {
        store.sweep(copy -> copy.isFromRedis() && !copy.generations().hasValueTags());
    }

    public long size() {
        return store.size();
    }

    public long bytes() {
        return store.bytes();
    }

    /** Returns the key's copy, whether it is fresh or not. */
    public @Nullable Copy<V> find(Object identity) {
        return store.get(identity);
    }
}

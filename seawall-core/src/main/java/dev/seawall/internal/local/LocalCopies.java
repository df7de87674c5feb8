package dev.seawall.internal.local;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.protocol.CacheGeneration;
import dev.seawall.internal.protocol.Generation;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One cache's values in this process, and its attempts in flight. Keys are their identities. */
public final class LocalCopies<V> {
    /** Caffeine's node, the copy, its watch, and a short key twice over. */
    private static final int OVERHEAD_BYTES = 400;

    private final Cache<Object, Copy<V>> copies;
    private final Map<Object, Flight<V>> flights = new ConcurrentHashMap<>();
    private final AtomicInteger clears = new AtomicInteger();
    private final CacheGeneration generation;
    private final Clock clock;
    private final Executor sweeper;
    private final long window;

    public LocalCopies(long maxBytes, Duration window, CacheGeneration generation, Clock clock, Executor sweeper) {
        this.generation = generation;
        this.clock = clock;
        this.sweeper = sweeper;
        this.window = window.toNanos();
        copies = Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .<Object, Copy<V>>weigher(
                        (identity, copy) -> (int) Math.min(Integer.MAX_VALUE, OVERHEAD_BYTES + copy.weight()))
                .executor(sweeper)
                .build();
    }

    /** Returns a copy that answers a read which begins now. This takes no lock and allocates nothing. */
    public @Nullable Copy<V> fresh(Object identity) {
        Copy<V> copy = copies.getIfPresent(identity);
        if (copy == null) {
            return null;
        }
        Generation current = generation.current();
        return stands(copy, current) && copy.answers(clock.now(), window, current) ? copy : null;
    }

    /** Returns the last known value, unless it is known to be replaced or has been stale for too long. */
    public @Nullable Copy<V> backup(Object identity, Duration maxAge) {
        Copy<V> copy = copies.getIfPresent(identity);
        Generation current = generation.current();
        return copy != null && stands(copy, current) && clock.now() - copy.staleFrom(window, current) < maxAge.toNanos()
                ? copy
                : null;
    }

    /** Returns whether another caller's result answers a read that began at {@code start}. */
    public boolean answers(Copy<V> copy, long start) {
        return copy.answers(start, window, generation.current());
    }

    public Flight<V> newFlight(Object identity) {
        return new Flight<>(identity, clears.get(), clock.now());
    }

    /** Makes a flight the key's own, and returns null; or returns the one that is there already. */
    public @Nullable Flight<V> launch(Flight<V> flight) {
        return flights.putIfAbsent(flight.identity, flight);
    }

    /** Returns whether this node has written the key since the flight began. */
    public boolean isOvertaken(Flight<V> flight) {
        return flight.overtaken || flight.clears != clears.get();
    }

    /** Keeps what a flight found. The flight must not have landed, or a write could miss both it and the copy. */
    public void keep(Flight<V> flight, Copy<V> copy) {
        copy.clears = flight.clears;
        Copy<V> kept = copies.asMap().compute(flight.identity, (identity, old) -> isOvertaken(flight) ? old : copy);
        Watch watch = copy.watch();
        if (kept == copy && watch != null) {
            Object identity = flight.identity;
            watch.onChange(() -> sweeper.execute(() -> copies.asMap().remove(identity, copy)));
        }
    }

    /** Drops a copy of an entry whose value has left Redis, which may be by a write that no watch reported. */
    public void dropBackup(Object identity) {
        copies.asMap().computeIfPresent(identity, (same, copy) -> copy.isFromRedis() ? null : copy);
    }

    public void land(Flight<V> flight, Flight.Outcome<V> outcome) {
        // Struck out too: once it has left the table, no write can do that.
        flight.overtaken = true;
        flights.remove(flight.identity, flight);
        flight.outcome().complete(outcome);
    }

    /** Applies a write made on this node. */
    public void forget(Object identity) {
        Flight<V> flight = flights.get(identity);
        if (flight != null) {
            flight.overtaken = true;
        }
        copies.invalidate(identity);
    }

    /** Applies a clear made on this node, in constant time. The memory is freed in the background. */
    public void forgetAll() {
        clears.incrementAndGet();
        sweeper.execute(() -> copies.asMap().values().removeIf(copy -> copy.clears != clears.get()));
    }

    public long size() {
        return copies.estimatedSize();
    }

    public long bytes() {
        return copies.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    }

    public int flights() {
        return flights.size();
    }

    private boolean stands(Copy<V> copy, @Nullable Generation current) {
        return copy.clears == clears.get() && !copy.isRevoked(current);
    }
}

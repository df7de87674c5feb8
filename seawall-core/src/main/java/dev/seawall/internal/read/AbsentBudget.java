package dev.seawall.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * Limits how many "no such row" entries of one cache this node has in Redis at a time, so that random keys cannot fill
 * it. A key that comes back after it was turned away draws on a reserve.
 */
final class AbsentBudget {
    private static final int ENTRIES = 10_000;
    private static final int RESERVE = 2_000;

    private final Clock clock;
    private final long ttl;
    private final Queue<Long> expiries = new ArrayDeque<>();
    private final Queue<Long> reserveExpiries = new ArrayDeque<>();

    /** By hash, since random keys may be long. */
    private final Cache<Integer, Boolean> turnedAway;

    AbsentBudget(Duration ttl, Clock clock, Executor sweeper) {
        this.clock = clock;
        this.ttl = ttl.toNanos();
        turnedAway =
                Caffeine.newBuilder().maximumSize(ENTRIES).executor(sweeper).build();
    }

    boolean admits(String keyText) {
        return take(expiries, ENTRIES)
                || (turnedAway.asMap().put(keyText.hashCode(), true) != null && take(reserveExpiries, RESERVE));
    }

    private synchronized boolean take(Queue<Long> taken, int limit) {
        long now = clock.now();
        while (!taken.isEmpty() && taken.element() <= now) {
            taken.remove();
        }
        return taken.size() < limit && taken.add(now + ttl);
    }
}

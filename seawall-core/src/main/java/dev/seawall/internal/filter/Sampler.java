package dev.seawall.internal.filter;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Picks the few rejections that are checked against the database, and prefers keys that keep being asked for. */
final class Sampler {
    private static final Duration REPEATED_EVERY = Duration.ofMillis(200);
    private static final Duration ANY_EVERY = Duration.ofSeconds(5);
    private static final int SLOTS = 1 << 14;

    private final Clock clock;
    private final AtomicLong nextRepeatedAt = new AtomicLong(Clock.NEVER);
    private final AtomicLong nextAnyAt;

    /** The hashes of recently rejected keys. A race at worst misses one repeat. */
    private final int[] seen = new int[SLOTS];

    Sampler(Clock clock) {
        this.clock = clock;
        nextAnyAt = new AtomicLong(clock.now() + ANY_EVERY.toNanos());
    }

    boolean picks(String keyText) {
        int hash = keyText.hashCode() * 0x9E3779B9 | 1;
        int slot = hash >>> Integer.numberOfLeadingZeros(SLOTS - 1);
        boolean repeated = seen[slot] == hash;
        seen[slot] = hash;
        return repeated ? take(nextRepeatedAt, REPEATED_EVERY) : take(nextAnyAt, ANY_EVERY);
    }

    private boolean take(AtomicLong nextAt, Duration period) {
        long now = clock.now();
        long due = nextAt.get();
        return now >= due && nextAt.compareAndSet(due, now + period.toNanos());
    }
}

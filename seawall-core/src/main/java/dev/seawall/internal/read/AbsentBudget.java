package dev.seawall.internal.read;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many "no such row" entries of one cache this node has in Redis at a time, so that random keys cannot fill
 * it. A key that comes back after it was turned away draws on a reserve.
 */
final class AbsentBudget {
    private static final int ENTRIES = 10_000;
    private static final int RESERVE = 2_000;
    private static final int REMEMBERED_KEY_BITS = 13;
    private static final int GOLDEN_RATIO = 0x9E3779B9;

    /** Entries are counted in groups that end together, so that the count takes next to no heap. */
    private static final int GROUPS_PER_TTL = 32;

    private final Clock clock;
    private final long ttl;
    private final Allowance usual = new Allowance(ENTRIES);
    private final Allowance reserve = new Allowance(RESERVE);

    /** Hashes, of which each takes the place of an earlier one. Most caches never need it. */
    private int @Nullable [] turnedAway;

    AbsentBudget(Duration ttl, Clock clock) {
        this.clock = clock;
        this.ttl = ttl.toNanos();
    }

    synchronized boolean admits(String keyText) {
        return usual.take() || (comesBack(keyText.hashCode()) && reserve.take());
    }

    private boolean comesBack(int hash) {
        if (turnedAway == null) {
            turnedAway = new int[1 << REMEMBERED_KEY_BITS];
        }
        int slot = (hash * GOLDEN_RATIO) >>> (Integer.SIZE - REMEMBERED_KEY_BITS);
        boolean known = turnedAway[slot] == hash;
        turnedAway[slot] = hash;
        return known;
    }

    private static final class Group {
        final long endsAt;
        int entries;

        Group(long endsAt) {
            this.endsAt = endsAt;
        }
    }

    private final class Allowance {
        private final Deque<Group> groups = new ArrayDeque<>(0);
        private int left;

        Allowance(int entries) {
            left = entries;
        }

        boolean take() {
            long now = clock.now();
            while (!groups.isEmpty() && groups.getFirst().endsAt <= now) {
                left += groups.removeFirst().entries;
            }
            if (left == 0) {
                return false;
            }
            if (groups.isEmpty() || groups.getLast().endsAt < now + ttl) {
                groups.addLast(new Group(now + ttl + ttl / GROUPS_PER_TTL));
            }
            groups.getLast().entries++;
            left--;
            return true;
        }
    }
}

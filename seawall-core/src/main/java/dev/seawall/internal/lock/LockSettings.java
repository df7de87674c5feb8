package dev.seawall.internal.lock;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a lock is taken and kept.
 *
 * @param outageTimeout how long waiters put up with Redis failing; null for as long as they wait anyway
 */
public record LockSettings(
        Duration lease,
        @Nullable Duration maxHold,
        boolean waitsForReplica,
        @Nullable Duration outageTimeout) {
    public static final LockSettings DEFAULT = new LockSettings(Duration.ofSeconds(10), null, true, null);

    public LockSettings withLease(Duration newLease) {
        return new LockSettings(newLease, maxHold, waitsForReplica, outageTimeout);
    }

    public LockSettings withMaxHold(Duration newMaxHold) {
        return new LockSettings(lease, newMaxHold, waitsForReplica, outageTimeout);
    }

    public LockSettings withoutReplicaWait() {
        return new LockSettings(lease, maxHold, false, outageTimeout);
    }

    /** The lease that a grant begins with. */
    Duration term() {
        return maxHold != null && maxHold.compareTo(lease) < 0 ? maxHold : lease;
    }
}

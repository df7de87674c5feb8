package dev.seawall.internal.redis;

import java.time.Duration;

/**
 * Whether writes to one primary should wait for a replica. It outlives the links to that primary.
 *
 * <p>A replica that has left may have been promoted, so it is still waited for until this node would have heard of
 * that. The time counts from when the node finds it missing, since the node may itself have been paused or cut off.
 */
final class Census {
    private static final Duration ABSENCE = Duration.ofSeconds(5);
    private static final long PRESENT = Long.MAX_VALUE;

    private volatile boolean expectsReplica;
    private long missedAt = PRESENT;

    synchronized void count(boolean replicaOnline, long now) {
        if (replicaOnline) {
            missedAt = PRESENT;
            expectsReplica = true;
        } else if (missedAt == PRESENT) {
            missedAt = now;
        } else if (now - missedAt >= ABSENCE.toNanos()) {
            expectsReplica = false;
        }
    }

    boolean expectsReplica() {
        return expectsReplica;
    }
}

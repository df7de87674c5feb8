package dev.seawall.internal.atomic;

import java.time.Duration;

/**
 * How an atomic value or a counter is kept.
 *
 * @param ttl zero for no expiry
 */
public record AtomicSettings(Duration ttl, boolean waitsForReplica, boolean allowsEviction) {
    public static final AtomicSettings DEFAULT = new AtomicSettings(Duration.ZERO, true, false);

    public AtomicSettings withTtl(Duration newTtl) {
        return new AtomicSettings(newTtl, waitsForReplica, allowsEviction);
    }

    public AtomicSettings withoutReplicaWait() {
        return new AtomicSettings(ttl, false, allowsEviction);
    }

    public AtomicSettings allowingEviction() {
        return new AtomicSettings(ttl, waitsForReplica, true);
    }
}

package dev.seawall.internal.outage;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;

/** Tells which entries Redis cannot answer for just now. In a Cluster, those are often only some. */
public final class Outages {
    private final Redis redis;
    private final Membership membership;
    private final String generationsKey;

    Outages(Redis redis, Membership membership, Keyspace keyspace) {
        this.redis = redis;
        this.membership = membership;
        generationsKey = keyspace.generations();
    }

    /** Returns whether a read of the entry would find Redis out at once, with no time-out to wait for. */
    public boolean isCutOff(String redisKey, EntryGenerations generations) {
        return !redis.trusts(redisKey)
                || !redis.trusts(generationsKey)
                || !generations.tagKeys().allMatch(redis::trusts);
    }

    /** Like {@link #isCutOff}, and also true while a frozen Redis has been silent for this long and not yet timed out. */
    public boolean affects(String redisKey, EntryGenerations generations, long silenceNanos) {
        return isConfirmed() ? isCutOff(redisKey, generations) : isSilentFor(silenceNanos);
    }

    /** Returns whether some primary is known to be out. */
    boolean isConfirmed() {
        return !redis.trustsEveryPrimary();
    }

    /** Returns whether some primary has answered no heartbeat that was sent in this time. */
    boolean isSilentFor(long nanos) {
        return membership.age().toNanos() > nanos;
    }
}

package dev.seawall.internal.outage;

import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.redis.Keyspace;
import java.util.stream.Stream;

/** Gives one cache's copies a second chance when Redis no longer vouches for them: the word of the {@link OutboxWitness}. */
public final class CacheWitness<V> {
    private static final int AGE_STEPS = 1024;

    private final OutboxWitness witness;
    private final Outages outages;
    private final CacheKeys<?> keys;
    private final LocalCopies<V> local;
    private final String prefix;
    private final String clear;
    private final long window;
    private final long replicaLag;

    CacheWitness(
            OutboxWitness witness,
            Outages outages,
            CacheSettings<?, V> settings,
            CacheKeys<?> keys,
            LocalCopies<V> local,
            Keyspace keyspace) {
        this.witness = witness;
        this.outages = outages;
        this.keys = keys;
        this.local = local;
        prefix = keyspace.prefixOf(settings.name());
        clear = Coverage.clearOf(keyspace, settings.name());
        window = settings.maxStaleness().toNanos();
        replicaLag = settings.replicaLag().toNanos();
    }

    /** Like {@link LocalCopies#check}, for a copy that has failed it. One that a logged write has outdated is dropped. */
    public boolean check(Object identity, Copy<V> copy, long now, long oldest) {
        Coverage coverage = witness.coverage();
        if (coverage == null) {
            return false;
        }
        long vouchedAt = coverage.until();
        String redisKey = prefix + keys.textOfIdentity(identity);
        if (!outages.affects(redisKey, copy.generations(), window / 2)) {
            return false;
        }
        // A load from a replica may have missed the commits just before it.
        long currentAt = copy.currentAt() - replicaLag;
        if (Stream.concat(Stream.of(redisKey, clear), copy.generations().tagKeys())
                .anyMatch(target -> coverage.hasWriteSince(target, currentAt, copy.isFromRedis()))) {
            local.drop(identity, copy);
            return false;
        }
        // Redis stores a replica's value for good only once it is proven, so only a load's lag reaches back before the
        // run.
        return (copy.isFromRedis() ? copy.currentAt() : currentAt) > coverage.from()
                && now - copy.currentAt() < longestCoverOf(redisKey)
                && local.check(identity, copy, now, oldest, vouchedAt);
    }

    /** From half the longest to all of it, since the copies of one outage all have the same age. */
    private static long longestCoverOf(String redisKey) {
        long half = OutboxWitness.LONGEST_COVER.toNanos() / 2;
        // An odd factor spreads the hashes of keys that differ only in their last digits.
        return half + half / AGE_STEPS * Math.floorMod((redisKey.hashCode() * 0x9E3779B9) >> 16, AGE_STEPS);
    }
}

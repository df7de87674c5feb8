package dev.seawall.internal.outage;

import dev.seawall.Outbox;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Threads;
import org.jspecify.annotations.Nullable;

/**
 * This package's parts of one node.
 *
 * @param witness null unless the outbox covers outages
 */
public record OutageSupport(Outages outages, @Nullable OutboxWitness witness) {
    public static OutageSupport of(
            Outbox.@Nullable WriteLog log,
            Redis redis,
            Membership membership,
            Keyspace keyspace,
            Clock clock,
            Threads threads) {
        Outages outages = new Outages(redis, membership, keyspace);
        return new OutageSupport(
                outages,
                log == null
                        ? null
                        : new OutboxWitness(
                                log, outages, membership::everyMemberRecordsAllWrites, keyspace, clock, threads));
    }

    /** Returns null with no witness, and for a STRONG cache, whose writers wait for no poll. */
    public <V> @Nullable CacheWitness<V> witnessOf(
            CacheSettings<?, V> settings, CacheKeys<?> keys, CacheGroup group, LocalCopies<V> local) {
        return witness == null || settings.strong() ? null : witness.cover(settings, keys, group, local);
    }

    public boolean isCovered() {
        return witness != null && witness.isCovering();
    }

    /** For an outage that is not covered. Returns null if the outbox is not set to cover any. */
    public @Nullable String whyNotCovered() {
        return witness == null ? null : witness.obstacle();
    }
}

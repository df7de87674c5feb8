package dev.seawall.internal.cache;

import dev.seawall.internal.protocol.Lifetimes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/** What a cache's builder settled on, apart from its types and loaders. */
public record CacheSettings<K, V>(
        String name,
        Duration ttl,
        Duration absentTtl,
        double ttlJitter,
        boolean strong,
        Duration maxStaleness,
        Duration replicaLag,
        Duration maxLoadTime,
        long maxLocalBytes,
        boolean shareValues,
        Predicate<Throwable> breakOn,
        Degradation<K, V> degradation) {
    private static final Duration SHORTEST_TOMBSTONE = Duration.ofSeconds(5);

    /** Returns a time to live, shortened at random so that entries filled together do not expire together. */
    public Duration nextTtl(boolean absent) {
        long nanos = (absent ? absentTtl : ttl).toNanos();
        return Duration.ofNanos(
                nanos - (long) (nanos * ttlJitter * ThreadLocalRandom.current().nextDouble()));
    }

    Lifetimes lifetimes() {
        Duration tombstone = Collections.max(List.of(SHORTEST_TOMBSTONE, replicaLag.multipliedBy(2)));
        return new Lifetimes(degradation.serveStaleFor(), tombstone, maxLoadTime);
    }
}

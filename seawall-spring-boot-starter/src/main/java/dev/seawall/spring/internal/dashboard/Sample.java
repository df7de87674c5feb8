package dev.seawall.spring.internal.dashboard;

import dev.seawall.CacheStats;
import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import java.util.SortedMap;
import java.util.function.ToLongFunction;

/**
 * A node's figures at one instant.
 *
 * @param time in milliseconds of the epoch, to show
 * @param nanos to measure with
 */
record Sample(long time, long nanos, NodeStats node, SortedMap<String, CacheStats> caches) {
    static Sample of(Seawall seawall) {
        return new Sample(System.currentTimeMillis(), System.nanoTime(), seawall.stats(), seawall.cacheStats());
    }

    /** Returns zero counts for a cache that was built after this sample. */
    long count(String cache, ToLongFunction<CacheStats> counter) {
        CacheStats stats = caches.get(cache);
        return stats == null ? 0 : counter.applyAsLong(stats);
    }
}

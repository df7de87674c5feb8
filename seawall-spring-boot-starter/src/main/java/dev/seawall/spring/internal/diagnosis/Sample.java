package dev.seawall.spring.internal.diagnosis;

import dev.seawall.CacheStats;
import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.ToLongFunction;

/**
 * A node's figures at one instant.
 *
 * @param time in milliseconds of the epoch, to show
 * @param nanos to measure with
 * @param reloadsByTable only of the caches that have any
 */
public record Sample(
        long time,
        long nanos,
        NodeStats node,
        SortedMap<String, CacheStats> caches,
        Map<String, Map<String, Long>> reloadsByTable) {

    static Sample of(Seawall seawall, long time, long nanos) {
        SortedMap<String, CacheStats> caches = seawall.cacheStats();
        Map<String, Map<String, Long>> reloads = new HashMap<>();
        for (String cache : caches.keySet()) {
            Map<String, Long> byTable = seawall.invalidationsByTable(cache);
            if (!byTable.isEmpty()) {
                reloads.put(cache, byTable);
            }
        }
        return new Sample(time, nanos, seawall.stats(), caches, reloads);
    }

    long total(ToLongFunction<CacheStats> counter) {
        return caches.values().stream().mapToLong(counter).sum();
    }

    /** Returns zero counts for a cache that was built after this sample. */
    long count(String cache, ToLongFunction<CacheStats> counter) {
        CacheStats stats = caches.get(cache);
        return stats == null ? 0 : counter.applyAsLong(stats);
    }
}

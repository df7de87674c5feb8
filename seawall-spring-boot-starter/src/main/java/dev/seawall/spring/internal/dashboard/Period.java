package dev.seawall.spring.internal.dashboard;

import dev.seawall.CacheStats;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;

/** What a node did between two samples. */
record Period(Sample start, Sample end) {
    /** Over less time than this, a single read would look like a flood. */
    private static final double SHORTEST_SECONDS = 0.5;

    Rates rates() {
        return ratesOf(end.caches().keySet());
    }

    Rates ratesOf(String cache) {
        return ratesOf(List.of(cache));
    }

    /** Returns the names of the caches in which the counter rose. */
    List<String> cachesWith(ToLongFunction<CacheStats> counter) {
        return end.caches().keySet().stream()
                .filter(cache -> rise(List.of(cache), counter) > 0)
                .toList();
    }

    private Rates ratesOf(Collection<String> caches) {
        double seconds = Math.max((end.nanos() - start.nanos()) / 1e9, SHORTEST_SECONDS);
        long misses = rise(caches, CacheStats::misses);
        // A sample can fall between the two counts of one read.
        long shed = Math.min(misses, rise(caches, CacheStats::shedReads));
        long loads = rise(caches, CacheStats::loads);
        return new Rates(
                rounded(rise(caches, CacheStats::localHits) / seconds),
                rounded(rise(caches, CacheStats::redisHits) / seconds),
                rounded(rise(caches, CacheStats::rejections) / seconds),
                rounded((misses - shed) / seconds),
                rounded(shed / seconds),
                rounded(loads / seconds),
                rounded(rise(caches, CacheStats::loadFailures) / seconds),
                loads == 0 ? 0 : rounded(rise(caches, stats -> stats.loadTime().toNanos()) / 1e6 / loads));
    }

    private long rise(Collection<String> caches, ToLongFunction<CacheStats> counter) {
        return caches.stream()
                .mapToLong(cache -> Math.max(0, end.count(cache, counter) - start.count(cache, counter)))
                .sum();
    }

    private static double rounded(double figure) {
        return Math.round(figure * 100) / 100.0;
    }
}

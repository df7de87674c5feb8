package dev.seawall.spring.internal.diagnosis;

import dev.seawall.CacheStats;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What a node did between two samples. */
public record Period(Sample start, Sample end) {
    /** Over less time than this, a single read would look like a flood. */
    private static final double SHORTEST_SECONDS = 0.5;

    /** How many entries of a tracked cache were loaded again because of writes to a table. */
    public record TableCost(String cache, String table, long reloads) {
        /** The rest, such as the reloads after an outage, are counted under one name. */
        public boolean isOfTable() {
            return !table.equals("(other)");
        }
    }

    public double seconds() {
        return Math.max((end.nanos() - start.nanos()) / 1e9, SHORTEST_SECONDS);
    }

    public Rates rates() {
        return ratesOf(end.caches().keySet());
    }

    public Rates ratesOf(String cache) {
        return ratesOf(List.of(cache));
    }

    /** Returns the dearest first. */
    public List<TableCost> tableCosts() {
        return end.reloadsByTable().keySet().stream()
                .flatMap(this::tableCostsOf)
                .sorted(Comparator.comparingLong(TableCost::reloads)
                        .reversed()
                        .thenComparing(TableCost::cache)
                        .thenComparing(TableCost::table))
                .toList();
    }

    private Stream<TableCost> tableCostsOf(String cache) {
        Map<String, Long> before = start.reloadsByTable().getOrDefault(cache, Map.of());
        return end.reloadsByTable().getOrDefault(cache, Map.of()).entrySet().stream()
                .map(table -> new TableCost(
                        cache, table.getKey(), table.getValue() - before.getOrDefault(table.getKey(), 0L)))
                .filter(cost -> cost.reloads() > 0);
    }

    /** Returns the names of the caches in which the counter rose. */
    List<String> cachesWith(ToLongFunction<CacheStats> counter) {
        return cachesWhere(cache -> rise(cache, counter) > 0);
    }

    List<String> cachesWhere(Predicate<String> test) {
        return end.caches().keySet().stream().filter(test).toList();
    }

    long rise(String cache, ToLongFunction<CacheStats> counter) {
        return Math.max(0, end.count(cache, counter) - start.count(cache, counter));
    }

    private Rates ratesOf(Collection<String> caches) {
        long misses = rise(caches, CacheStats::misses);
        // A sample can fall between the two counts of one read.
        long shed = Math.min(misses, rise(caches, CacheStats::shedReads));
        long successes = rise(caches, CacheStats::loadSuccesses);
        long failures = rise(caches, CacheStats::loadFailures);
        double loadMillis = rise(caches, stats -> stats.loadTime().toNanos()) / 1e6;
        return new Rates(
                perSecond(rise(caches, CacheStats::localHits)),
                perSecond(rise(caches, CacheStats::redisHits)),
                perSecond(rise(caches, CacheStats::rejections)),
                perSecond(misses - shed),
                perSecond(shed),
                perSecond(rise(caches, CacheStats::loads)),
                perSecond(successes),
                perSecond(failures),
                successes + failures == 0 ? null : rounded(loadMillis / (successes + failures)));
    }

    long rise(Collection<String> caches, ToLongFunction<CacheStats> counter) {
        return caches.stream().mapToLong(cache -> rise(cache, counter)).sum();
    }

    private double perSecond(long count) {
        return rounded(count / seconds());
    }

    private static double rounded(double figure) {
        return Math.round(figure * 10_000) / 10_000.0;
    }
}

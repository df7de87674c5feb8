package dev.seawall.bench.feature;

import dev.seawall.Codec;
import dev.seawall.Consistency;
import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.bench.contender.Product;
import dev.seawall.spring.CacheOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The caches of the features. Each is built twice with the same options: for the core's calls, and for annotations. */
final class Caches {
    static final TypeToken<List<Product>> PRODUCTS = new TypeToken<>() {};

    static final String PLAIN = "plain";
    static final String REMOTE = "remote";
    static final String CLEARED = "cleared";
    static final String TAGGED = "tagged";
    static final String STRONG = "strong";
    static final String REFRESHED = "refreshed";
    static final String JSON = "json";
    static final String SMALL_FILTER = "small-filter";
    static final String LARGE_FILTER = "large-filter";

    /** How long after its load an entry of {@link #REFRESHED} is reloaded by a read. */
    static final Duration REFRESH_AGE = Duration.ofMillis(60);

    private static final Duration REFRESHED_TTL = Duration.ofMinutes(10);

    private static final Map<String, Consumer<SeawallCache.Builder<?, ?>>> OPTIONS = Map.of(
            REMOTE, cache -> cache.maxLocalBytes(0),
            JSON, cache -> cache.maxLocalBytes(0),
            TAGGED, cache -> cache.tags(Rows::tagsOf),
            STRONG, cache -> cache.consistency(Consistency.STRONG),
            REFRESHED,
                    cache -> cache.ttl(REFRESHED_TTL)
                            .ttlJitter(0)
                            .refreshAhead(1 - (double) REFRESH_AGE.toMillis() / REFRESHED_TTL.toMillis()));

    private final Rows rows;
    private final Map<String, Integer> filterSizes;

    Caches(Rows rows, int smallFilter, int largeFilter) {
        this.rows = rows;
        filterSizes = Map.of(SMALL_FILTER, smallFilter, LARGE_FILTER, largeFilter);
    }

    int filterSize(String name) {
        return filterSizes.getOrDefault(name, 0);
    }

    SeawallCache<Long, List<Product>> build(Seawall seawall, String name) {
        var cache = seawall.cache("core-" + name, Long.class, PRODUCTS).bulkLoader(rows::loadAll);
        OPTIONS.getOrDefault(name, any -> {}).accept(cache);
        if (name.equals(JSON)) {
            cache.codec(Codec.json(PRODUCTS));
        }
        if (filterSize(name) > 0) {
            cache.keyFilter(KeyFilter.bloom(filterSize(name), 0.01, () -> filteredKeys(name)));
        }
        return switch (name) {
            case TAGGED -> cache.build(key -> rows.loadOne());
            case REFRESHED -> cache.build(key -> rows.reload());
            default -> cache.build(rows::load);
        };
    }

    List<CacheOptions> springOptions() {
        return Stream.concat(
                        OPTIONS.entrySet().stream().map(cache -> {
                            CacheOptions options =
                                    CacheOptions.of(cache.getKey()).configure(cache.getValue()::accept);
                            return cache.getKey().equals(JSON) ? options.codec(Codec::json) : options;
                        }),
                        filterSizes.keySet().stream()
                                .map(name -> CacheOptions.of(name)
                                        .bloomFilter(filterSize(name), 0.01, () -> filteredKeys(name))))
                .toList();
    }

    /** They are negative, so a filter has none of the new keys. */
    private Stream<Long> filteredKeys(String name) {
        return LongStream.rangeClosed(1, filterSize(name)).mapToObj(key -> -key);
    }
}

package dev.seawall.spring.internal.config;

import dev.seawall.Codec;
import dev.seawall.TypeToken;
import dev.seawall.spring.internal.cache.KeyLayout;
import dev.seawall.spring.internal.cache.SpringKeyText;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the application's beans configure for one cache of Spring's Redis cache manager.
 *
 * @param ttlOfEntry is also given null values, if the cache is adopted
 * @param layout null for that of Boot's properties
 * @param codecs null unless the application has chosen a serializer for values
 * @param bypassed names code of the application's that Spring's cache would run, and Seawall's cannot
 * @param isAdopted whether they come from a manager of the application's, which then decides every TTL
 * @param isIdleBased whether a read would extend the TTL
 */
record RedisCacheSettings(
        @Nullable Duration ttl,
        @Nullable BiFunction<Object, @Nullable Object, @Nullable Duration> ttlOfEntry,
        @Nullable Boolean cachesNulls,
        @Nullable KeyLayout layout,
        SpringKeyText keyText,
        @Nullable Function<TypeToken<Object>, Codec<Object>> codecs,
        @Nullable String bypassed,
        boolean isAdopted,
        boolean isIdleBased) {
    static final String SOURCE = "org.springframework.data.redis.cache.RedisCacheConfiguration";
    static final RedisCacheSettings NOTHING =
            new RedisCacheSettings(null, null, null, null, SpringKeyText.DEFAULT, null, null, false, false);

    /**
     * What they configure for the manager itself.
     *
     * @param names the caches that exist from the start
     * @param createsMissing whether any other name is a cache too
     */
    record Manager(Function<String, RedisCacheSettings> caches, Set<String> names, boolean createsMissing) {
        static final Manager NONE = new Manager(name -> NOTHING, Set.of(), true);
    }

    RedisCacheSettings bypassing(String code) {
        return new RedisCacheSettings(
                ttl, ttlOfEntry, cachesNulls, layout, keyText, codecs, code, isAdopted, isIdleBased);
    }

    boolean hasPrefix() {
        return layout != null && layout.isComputed();
    }
}

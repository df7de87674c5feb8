package dev.seawall.spring.internal.config;

import dev.seawall.spring.internal.cache.SpringKeyText;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the application's beans configure for one cache of Spring's Redis cache manager.
 *
 * @param prefix returns the calling thread's key prefix, or null if it is the usual one
 */
record RedisCacheSettings(
        @Nullable Duration ttl,
        @Nullable BiFunction<Object, Object, @Nullable Duration> ttlOfEntry,
        @Nullable Boolean cachesNulls,
        Supplier<@Nullable String> prefix,
        SpringKeyText keyText) {
    static final String SOURCE = "org.springframework.data.redis.cache.RedisCacheConfiguration";
    static final Supplier<@Nullable String> NO_PREFIX = () -> null;
    static final RedisCacheSettings NOTHING =
            new RedisCacheSettings(null, null, null, NO_PREFIX, SpringKeyText.DEFAULT);

    /**
     * What they configure for the manager itself.
     *
     * @param names the caches that exist from the start
     * @param createsMissing whether any other name is a cache too
     */
    record Manager(Function<String, RedisCacheSettings> caches, Set<String> names, boolean createsMissing) {
        static final Manager NONE = new Manager(name -> NOTHING, Set.of(), true);
    }

    boolean hasPrefix() {
        return prefix != NO_PREFIX;
    }
}

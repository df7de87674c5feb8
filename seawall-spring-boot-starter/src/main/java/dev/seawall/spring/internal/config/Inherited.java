package dev.seawall.spring.internal.config;

import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an application had told Spring's Redis cache about one cache, through beans.
 *
 * @param prefix returns the calling thread's key prefix, or null if it is the usual one
 */
record Inherited(
        @Nullable Duration ttl,
        @Nullable BiFunction<Object, Object, @Nullable Duration> ttlOfEntry,
        @Nullable Boolean cachesNulls,
        Supplier<@Nullable String> prefix) {
    static final String SOURCE = "org.springframework.data.redis.cache.RedisCacheConfiguration";
    static final Supplier<@Nullable String> NO_PREFIX = () -> null;
    static final Inherited NOTHING = new Inherited(null, null, null, NO_PREFIX);

    boolean hasPrefix() {
        return prefix != NO_PREFIX;
    }
}

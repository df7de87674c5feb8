package dev.seawall.spring.internal.cache;

import dev.seawall.SeawallCache;
import dev.seawall.UncacheableValue;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How one name's caches are built and used.
 *
 * @param build returns a new cache of the name, for values of a type, which reports those that it cannot store
 * @param prefix returns the calling thread's key prefix, or null for none
 * @param ttl returns the TTL for a key as Spring has it and its value, or null for that of the built cache
 */
public record CacheDefinition(
        BiFunction<ValueType, Consumer<UncacheableValue>, SeawallCache<Object, Object>> build,
        boolean cachesNulls,
        ContextPropagator context,
        Supplier<@Nullable String> prefix,
        KeyLayout layout,
        SpringKeyText keyText,
        BiFunction<Object, @Nullable Object, @Nullable Duration> ttl,
        Supplier<Summary> summary) {

    /**
     * The cache in words, for the report at the start.
     *
     * @param differences from Spring's Redis cache with the same configuration
     */
    public record Summary(String ttl, List<String> differences) {}

    CacheDefinition notingDifferencesIn(OtherKeyTexts otherTexts, Consumer<String> prefixes) {
        SpringKeyText text = new SpringKeyText(keyText.converters(), otherTexts::declare);
        Supplier<@Nullable String> noted = () -> {
            String current = prefix.get();
            if (current != null) {
                prefixes.accept(current);
            }
            return current;
        };
        return new CacheDefinition(build, cachesNulls, context, noted, layout, text, ttl, summary);
    }
}

package dev.seawall.spring.internal.cache;

import dev.seawall.SeawallCache;
import dev.seawall.UncacheableValue;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How one name's caches are built and used.
 *
 * @param build returns a new cache of the name, for values of a type, which reports those that it cannot store
 * @param prefix returns the calling thread's key prefix, or null for none
 */
public record CacheDefinition(
        BiFunction<ValueType, Consumer<UncacheableValue>, SeawallCache<Object, Object>> build,
        boolean cachesNulls,
        ContextPropagator context,
        Supplier<@Nullable String> prefix,
        SpringKeyText keyText) {}

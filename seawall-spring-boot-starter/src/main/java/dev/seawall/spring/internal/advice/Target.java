package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** A key in one of the caches that an operation resolved. The cache may be of any provider. */
record Target(Operation operation, Cache cache, Object key) {
    /** The key of an {@code allEntries} eviction. */
    static final Object ALL = new Object();

    /** The key of a {@code @CacheEvictEach}, with the failure of the first element whose key could not be computed. */
    record Several(List<Object> keys, @Nullable RuntimeException failure) {}

    /** Returns a target for each key. */
    List<Target> each() {
        return key instanceof Several several
                ? several.keys().stream()
                        .map(one -> new Target(operation, cache, one))
                        .toList()
                : List.of(this);
    }

    /** Throws what the key of one of several elements threw. */
    void checkComplete() {
        if (key instanceof Several several && several.failure() != null) {
            throw several.failure();
        }
    }

    /** Returns the key as an error handler gets it. */
    Object reportedKey() {
        return key instanceof Several several ? several.keys() : key;
    }

    boolean isAll() {
        return key == ALL;
    }

    /** Returns the key as one of Seawall's caches takes it, or throws {@link IllegalArgumentException}. */
    Object viewKey() {
        return Keys.toViewKey(
                operation.prefixOf(cache),
                key,
                operation.keyArguments(),
                ((NamedCache) cache).definition().keyText());
    }
}

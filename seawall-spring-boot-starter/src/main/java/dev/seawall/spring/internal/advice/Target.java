package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.cache.NamedCache;
import org.springframework.cache.Cache;

/** A key in one of the caches that an operation resolved. The cache may be of any provider. */
record Target(Operation operation, Cache cache, Object key) {
    /** The key of an {@code allEntries} eviction. */
    static final Object ALL = new Object();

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

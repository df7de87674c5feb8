package dev.seawall.spring;

import dev.seawall.CacheStats;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.NamedCaches;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/**
 * The caches behind Spring's annotations. Any name is a cache, which is built when it is first used, unless a
 * {@code RedisCacheManagerBuilderCustomizer} has disabled that.
 *
 * <p>This bean can always be injected. Beside a {@link CacheManager} of the application's it is a fallback, which that
 * one may wrap.
 */
public final class SeawallCacheManager implements CacheManager {
    private final NamedCaches all;
    private final Predicate<String> exists;
    private final Map<String, NamedCache> caches = new ConcurrentHashMap<>();

    SeawallCacheManager(NamedCaches all, Predicate<String> exists) {
        this.all = all;
        this.exists = exists;
    }

    @Override
    public @Nullable Cache getCache(String name) {
        return exists.test(name) ? named(name) : null;
    }

    @Override
    public Collection<String> getCacheNames() {
        return Collections.unmodifiableSet(caches.keySet());
    }

    /** Returns a cache's counts on this node, over all the methods that use it. */
    public CacheStats stats(String name) {
        return all.named(name).getNativeCache().stats();
    }

    private NamedCache named(String name) {
        NamedCache cache = caches.get(name);
        if (cache == null) {
            cache = all.named(name);
            caches.put(name, cache);
        }
        return cache;
    }
}

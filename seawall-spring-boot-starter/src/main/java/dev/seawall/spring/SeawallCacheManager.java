package dev.seawall.spring;

import dev.seawall.CacheStats;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.config.HibernateRegions;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/**
 * The caches behind Spring's annotations. Any name is a cache, which is built when it is first used, unless a
 * {@code RedisCacheManagerBuilderCustomizer} has disabled that. The regions that Hibernate keeps in the application's
 * JCache manager are offered too, and stay there.
 *
 * <p>This bean can always be injected. Beside a {@link CacheManager} of the application's it is a fallback, which that
 * one may wrap.
 */
public final class SeawallCacheManager implements CacheManager {
    private final NamedCaches all;
    private final Predicate<String> exists;
    private final HibernateRegions regions;
    private final Map<String, NamedCache> caches = new ConcurrentHashMap<>();

    SeawallCacheManager(NamedCaches all, Predicate<String> exists, HibernateRegions regions) {
        this.all = all;
        this.exists = exists;
        this.regions = regions;
    }

    @Override
    public @Nullable Cache getCache(String name) {
        Cache region = regions.byName().get(name);
        if (region != null) {
            return region;
        }
        return exists.test(name) ? named(name) : null;
    }

    @Override
    public Collection<String> getCacheNames() {
        Set<String> names = new TreeSet<>(caches.keySet());
        names.addAll(regions.byName().keySet());
        return Collections.unmodifiableSet(names);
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

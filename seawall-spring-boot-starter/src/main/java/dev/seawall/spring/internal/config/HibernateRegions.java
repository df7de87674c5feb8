package dev.seawall.spring.internal.config;

import jakarta.persistence.EntityManagerFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.cache.spi.CacheImplementor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.cache.Cache;
import org.springframework.cache.jcache.JCacheCache;
import org.springframework.util.ClassUtils;

/**
 * The regions of Hibernate's second-level cache that are kept in the application's JCache manager.
 *
 * <p>The manager that Seawall's replaces offers them by name, and applications clear them that way after a bulk update.
 * A cache of Seawall's under such a name would take the eviction, and Hibernate would go on serving old rows.
 */
public final class HibernateRegions implements SmartInitializingSingleton {
    private final BeanFactory beans;
    private volatile Map<String, Cache> byName = Map.of();

    public HibernateRegions(BeanFactory beans) {
        this.beans = beans;
    }

    /** Hibernate may start in the background, and cannot be waited for earlier. */
    @Override
    public void afterSingletonsInstantiated() {
        if (Stream.of(
                        "javax.cache.CacheManager",
                        "org.springframework.cache.jcache.JCacheCache",
                        "org.hibernate.cache.spi.CacheImplementor")
                .allMatch(name -> ClassUtils.isPresent(name, getClass().getClassLoader()))) {
            byName = JCache.regionsOf(beans);
        }
    }

    /** Is empty until all beans exist. */
    public Map<String, Cache> byName() {
        return byName;
    }

    /** Loaded only if the application has JCache and Hibernate. */
    private static final class JCache {
        static Map<String, Cache> regionsOf(BeanFactory beans) {
            javax.cache.CacheManager manager =
                    beans.getBeanProvider(javax.cache.CacheManager.class).getIfUnique();
            if (manager == null) {
                return Map.of();
            }
            List<String> regions = beans.getBeanProvider(EntityManagerFactory.class).stream()
                    .flatMap(JCache::regionNamesOf)
                    .toList();
            Map<String, Cache> caches = new HashMap<>();
            for (String name : manager.getCacheNames()) {
                // Hibernate may add a prefix and a dot.
                if (regions.stream().anyMatch(region -> name.equals(region) || name.endsWith("." + region))) {
                    caches.put(name, new JCacheCache(manager.getCache(name)));
                }
            }
            return Map.copyOf(caches);
        }

        /** Hibernate answers null if its cache is off. */
        private static Stream<String> regionNamesOf(EntityManagerFactory factory) {
            return factory.getCache() instanceof CacheImplementor cache && cache.getCacheRegionNames() != null
                    ? cache.getCacheRegionNames().stream()
                    : Stream.empty();
        }
    }
}

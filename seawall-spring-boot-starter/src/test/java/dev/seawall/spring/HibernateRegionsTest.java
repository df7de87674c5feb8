package dev.seawall.spring;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.SeawallCache;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.cache.spi.CacheImplementor;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;

/**
 * An application that keeps Hibernate's regions and its annotations' caches in one JCache manager. JCache is a stand-in,
 * since Boot would find a real provider in every other test.
 */
class HibernateRegionsTest {
    final List<String> cleared = new ArrayList<>();

    static <T> T standIn(Class<T> type, Map<String, Function<Object[], @Nullable Object>> methods) {
        Object identity = new Object();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(identity, arguments)
                        : methods.getOrDefault(method.getName(), any -> null).apply(arguments)));
    }

    Object jcache(Object name) {
        return standIn(javax.cache.Cache.class, Map.of("removeAll", none -> cleared.add(name.toString())));
    }

    ApplicationContextRunner applicationWith(@Nullable Set<String> regions) {
        javax.cache.CacheManager jcache = standIn(
                javax.cache.CacheManager.class,
                Map.of(
                        "getCacheNames", none -> Set.of("rows", "shop.Order", "prefix.labels"),
                        "getCache", arguments -> jcache(arguments[0])));
        CacheImplementor hibernate = standIn(CacheImplementor.class, Map.of("getCacheRegionNames", none -> regions));
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SeawallAutoConfiguration.class))
                .withUserConfiguration(OwnManagerTest.Caching.class, Rows.class)
                .withPropertyValues("seawall.local=true")
                .withBean("jCacheCacheManager", javax.cache.CacheManager.class, () -> jcache)
                .withBean(
                        EntityManagerFactory.class,
                        () -> standIn(EntityManagerFactory.class, Map.of("getCache", none -> hibernate)));
    }

    @Test
    void clearingEveryCacheByNameAlsoClearsHibernatesRegions() {
        applicationWith(Set.of("shop.Order", "labels")).run(context -> {
            CacheManager manager = context.getBean(CacheManager.class);
            Rows rows = context.getBean(Rows.class);
            rows.read(1, () -> "old");
            assertThat(rows.read(1, () -> "loaded again")).isEqualTo("old");

            manager.getCacheNames()
                    .forEach(name -> requireNonNull(manager.getCache(name)).clear());

            assertThat(cleared).containsExactlyInAnyOrder("shop.Order", "prefix.labels");
            assertThat(rows.read(1, () -> "new")).isEqualTo("new");
        });
    }

    @Test
    void everyCacheIsSeawallsIfHibernatesCacheIsOff() {
        applicationWith(null)
                .run(context -> assertThat(requireNonNull(
                                        context.getBean(CacheManager.class).getCache("shop.Order"))
                                .getNativeCache())
                        .isInstanceOf(SeawallCache.class));
    }
}

package dev.seawall.spring.internal.config;

import dev.seawall.spring.SeawallCacheManager;
import dev.seawall.spring.SeawallProperties;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.proxy.ClassProxies;
import dev.seawall.spring.internal.proxy.SpringFields;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives each of the application's cache managers a proxy of its class, whose answers pass through {@link Adoption}. That
 * includes a composite or a wrapper, whose {@code RedisCacheManager} need not be a bean.
 */
public final class AdoptionWiring extends BeanProxies implements SmartInitializingSingleton {
    private final ConfigurableApplicationContext context;
    private final List<CacheManager> managers = new CopyOnWriteArrayList<>();
    private final SingletonSupplier<Adoption> adoption;
    private volatile boolean hasStarted;

    public AdoptionWiring(ConfigurableApplicationContext context) {
        this.context = context;
        adoption = SingletonSupplier.of(() -> new Adoption(
                context.getBean(NamedCaches.class),
                context.getBean(FleetCaches.class),
                context.getBean(CacheSetup.class),
                new AdoptionObstacles(context, context.getBean(SeawallProperties.class)),
                new SpringsClears(!context.getBean(SeawallProperties.class).local())));
    }

    /** A node that has built none of a manager's caches must still know their keys. */
    @Override
    public void afterSingletonsInstantiated() {
        hasStarted = true;
        FleetCaches fleet = context.getBean(FleetCaches.class);
        managers.stream().flatMap(AdoptionWiring::configurationsIn).forEach(each -> Adoption.addLayout(fleet, each));
    }

    /** No public getter leads to them. */
    private static Stream<RedisCacheConfiguration> configurationsIn(@Nullable Object part) {
        if (part instanceof RedisCacheConfiguration configuration) {
            return Stream.of(configuration);
        }
        if (part instanceof RedisCacheManager || part instanceof CompositeCacheManager) {
            return Stream.of("defaultCacheConfiguration", "initialCacheConfiguration", "cacheManagers")
                    .flatMap(field -> configurationsIn(SpringFields.find(part, field)));
        }
        Object many = part instanceof Map<?, ?> map ? map.values() : part;
        return many instanceof Collection<?> all
                ? all.stream().flatMap(AdoptionWiring::configurationsIn)
                : Stream.empty();
    }

    @Override
    protected Object proxyOf(Object bean) {
        if (!(bean instanceof CacheManager manager) || bean instanceof SeawallCacheManager) {
            return bean;
        }
        if (!hasStarted) {
            managers.add(manager);
        }
        return ClassProxies.of(manager, CacheManager.class, (proxy, method, arguments) -> {
            if (method.getName().equals("getCache")
                    && method.getParameterCount() == 1
                    && arguments[0] instanceof String name) {
                Cache answer = manager.getCache(name);
                return answer == null ? null : adoption.obtain().adopt(name, answer);
            }
            return AopUtils.isEqualsMethod(method)
                    ? proxy == arguments[0]
                    : AopUtils.invokeJoinpointUsingReflection(manager, method, arguments);
        });
    }
}

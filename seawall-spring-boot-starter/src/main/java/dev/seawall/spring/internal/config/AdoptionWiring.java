package dev.seawall.spring.internal.config;

import dev.seawall.spring.SeawallCacheManager;
import dev.seawall.spring.SeawallProperties;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.proxy.ClassProxies;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives each of the application's cache managers a proxy of its class, whose answers pass through {@link Adoption}. That
 * includes a composite or a wrapper, whose {@code RedisCacheManager} need not be a bean.
 */
public final class AdoptionWiring extends BeanProxies {
    private final SingletonSupplier<Adoption> adoption;

    public AdoptionWiring(ConfigurableApplicationContext context) {
        adoption = SingletonSupplier.of(() -> new Adoption(
                context.getBean(NamedCaches.class),
                context.getBean(FleetCaches.class),
                context.getBean(CacheSetup.class),
                new AdoptionObstacles(context, context.getBean(SeawallProperties.class))));
    }

    @Override
    protected Object proxyOf(Object bean) {
        if (!(bean instanceof CacheManager manager) || bean instanceof SeawallCacheManager) {
            return bean;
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

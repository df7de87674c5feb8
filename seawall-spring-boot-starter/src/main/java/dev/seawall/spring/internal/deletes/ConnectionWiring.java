package dev.seawall.spring.internal.deletes;

import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.config.BeanProxies;
import dev.seawall.spring.internal.config.ManagerChoice;
import dev.seawall.spring.internal.proxy.ClassProxies;
import dev.seawall.spring.internal.proxy.TargetHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisKeyCommands;

/**
 * Gives each {@link RedisConnectionFactory} bean a proxy of its class, whose connections report their deletes. That is
 * below the templates, since applications also delete in callbacks, and through templates that are not beans.
 */
public final class ConnectionWiring extends BeanProxies implements SmartInitializingSingleton {
    private static final Logger log = LoggerFactory.getLogger(ConnectionWiring.class);

    private final ConfigurableApplicationContext context;
    private volatile @Nullable NamedCaches caches;
    private volatile @Nullable Deletes deletes;

    public ConnectionWiring(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public void afterSingletonsInstantiated() {
        deletes = new Deletes(context.getBean(FleetCaches.class));
        caches = context.getBean(NamedCaches.class);
    }

    @Override
    protected Object proxyOf(Object bean) {
        if (!(bean instanceof RedisConnectionFactory)) {
            return bean;
        }
        Object proxy = ClassProxies.of(
                bean,
                RedisConnectionFactory.class,
                new TargetHandler(
                        bean,
                        (self, method, arguments) -> AopUtils.isEqualsMethod(method)
                                ? self == arguments[0]
                                : observed(AopUtils.invokeJoinpointUsingReflection(bean, method, arguments), method)));
        if (bean.getClass().isInstance(proxy) || Proxy.isProxyClass(bean.getClass())) {
            return proxy;
        }
        log.warn(
                "Deletes through {} do not reach Seawall's entries, because it cannot be subclassed.", bean.getClass());
        return bean;
    }

    private @Nullable Object observed(@Nullable Object result, Method method) {
        NamedCaches known = caches;
        if (result == null || (known != null && !known.isInUse())) {
            return result;
        }
        if (result instanceof RedisKeyCommands connection) {
            return KeyCommandsObserver.observe(connection, method.getReturnType(), this::deletes);
        }
        return method.getName().startsWith("getReactive")
                ? ReactiveKeyCommandsObserver.observe(result, method.getReturnType(), this::deletes)
                : result;
    }

    private @Nullable Deletes deletes() {
        NamedCaches known = caches;
        if (known != null) {
            return known.isInUse() ? deletes : null;
        }
        return duringStart();
    }

    /** A bean may empty a cache as it is initialized, before anything else has needed the node. */
    private @Nullable Deletes duringStart() {
        try {
            NamedCaches early = context.getBean(NamedCaches.class);
            if (!early.isInUse() && !ManagerChoice.servesCaches(context.getBeanFactory(), context.getEnvironment())) {
                return null;
            }
            var unused = early.seawall();
            if (deletes == null) {
                deletes = new Deletes(context.getBean(FleetCaches.class));
            }
            return deletes;
        } catch (BeansException tooEarly) {
            log.warn(
                    "A delete during the start does not reach Seawall's entries, because the node cannot be made yet",
                    tooEarly);
            return null;
        }
    }
}

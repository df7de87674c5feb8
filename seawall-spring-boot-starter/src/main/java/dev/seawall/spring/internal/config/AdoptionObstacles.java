package dev.seawall.spring.internal.config;

import dev.seawall.Invalidation;
import dev.seawall.spring.SeawallProperties;
import dev.seawall.spring.internal.cache.KeyLayout;
import dev.seawall.spring.internal.proxy.SpringFields;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/**
 * Finds what keeps Seawall from serving a {@link RedisCache}. Seawall sees its name and its configuration. Code of the
 * application's below those may pick a key or a database by the tenant, and to bypass it would mix tenants up.
 */
final class AdoptionObstacles {
    private static final String OVERRULE = " If that does not matter, set the cache's property adopt=force.";

    private final ConfigurableApplicationContext context;
    private final SeawallProperties properties;

    AdoptionObstacles(ConfigurableApplicationContext context, SeawallProperties properties) {
        this.context = context;
        this.properties = properties;
    }

    /**
     * Returns null if there is none.
     *
     * @param vouchedFor whether the application has said that its own code may be bypassed
     */
    @Nullable
    String to(RedisCache cache, boolean vouchedFor) {
        try {
            var unused = Invalidation.ofCache(cache.getName());
        } catch (IllegalArgumentException badName) {
            return "its name is blank, too long or not printable.";
        }
        String doubt = vouchedFor ? null : doubtAbout(cache);
        return doubt == null ? null : doubt + OVERRULE;
    }

    private @Nullable String doubtAbout(RedisCache cache) {
        RedisCacheConfiguration configuration = cache.getCacheConfiguration();
        if (configuration.isTimeToIdleEnabled()) {
            return "it has a time-to-idle, and Seawall's reads do not extend a TTL.";
        }
        if (hasOwnMethods(cache.getClass())) {
            return cache.getClass().getName() + " would be bypassed, and may keep tenants apart.";
        }
        KeyLayout layout = RedisCacheBeans.layoutOf(configuration);
        String prefix = layout.prefixIfKnown(cache.getName());
        if (prefix != null && !prefix.contains(cache.getName())) {
            return "its keys do not hold its name, so it may share entries with other caches.";
        }
        if (!RedisCacheBeans.hasKnownKeys(configuration)) {
            return "its key serializer does more than add a prefix.";
        }
        RedisCacheWriter writer = cache.getNativeCache();
        if (!writer.getClass().getPackageName().equals(RedisCacheWriter.class.getPackageName())) {
            return writer.getClass().getName() + " would be bypassed, and may keep tenants apart or evict by pattern.";
        }
        Object factory = SpringFields.find(writer, "connectionFactory");
        return factory != null && isSeawallsRedis(factory)
                ? null
                : "its connection factory is not known to lead to the Redis of seawall.redis or spring.data.redis.*,"
                        + " and may keep tenants apart.";
    }

    private static boolean hasOwnMethods(Class<?> type) {
        return type != RedisCache.class
                && (Stream.of(type.getDeclaredMethods()).anyMatch(method -> !method.isSynthetic())
                        || hasOwnMethods(type.getSuperclass()));
    }

    private boolean isSeawallsRedis(Object factory) {
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        if (!ConnectionFactories.isLibrarys(ClassUtils.getUserClass(factory))
                || !factory.equals(
                        beans.getBeanProvider(RedisConnectionFactory.class).getIfUnique())) {
            return false;
        }
        return properties.local()
                || properties.redis() != null
                || ManagerChoice.isBoots(
                        beans,
                        beans.resolveNamedBean(RedisConnectionFactory.class).getBeanName())
                || ConnectionFactories.leadsTo(RedisLocations.of(context), factory, context);
    }
}

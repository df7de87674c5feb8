package dev.seawall.spring.internal.config;

import dev.seawall.spring.internal.cache.SpringKeyText;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.cache.CacheKeyPrefix;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.cache.RedisCacheWriter.TtlFunction;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads the beans that configure Spring's Redis cache. To ignore them would keep values longer than the application
 * asked for, or drop a key prefix that keeps its tenants apart. Loaded only if Spring Data Redis is there.
 */
final class RedisCacheBeans {
    private static final Logger log = LoggerFactory.getLogger(RedisCacheBeans.class);
    private static final List<String> CUSTOMIZERS = List.of(
            "org.springframework.boot.autoconfigure.cache.RedisCacheManagerBuilderCustomizer",
            "org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer");

    private RedisCacheBeans() {}

    static RedisCacheSettings.Manager read(ConfigurableApplicationContext context) {
        RedisCacheConfiguration given =
                context.getBeanProvider(RedisCacheConfiguration.class).getIfAvailable();
        RedisCacheManagerBuilder builder = RedisCacheManager.builder();
        RedisCacheConfiguration untouched = given == null ? builder.cacheDefaults() : null;
        if (given != null) {
            builder.cacheDefaults(given);
        }
        boolean customized = false;
        for (String name : CUSTOMIZERS) {
            if (ClassUtils.isPresent(name, context.getClassLoader())) {
                Class<?> type = ClassUtils.resolveClassName(name, context.getClassLoader());
                Method customize = ClassUtils.getMethod(type, "customize", RedisCacheManagerBuilder.class);
                for (Object customizer :
                        context.getBeanProvider(type).orderedStream().toList()) {
                    ReflectionUtils.invokeMethod(customize, customizer, builder);
                    customized = true;
                }
            }
        }
        if (given != null || customized) {
            log.info(
                    "Seawall follows the TTLs, null handling, key prefixes and key converters of the application's RedisCacheConfiguration. Its serializers and time-to-idle are not used.");
        }
        Function<String, RedisCacheSettings> caches = name -> {
            RedisCacheConfiguration configuration =
                    builder.getCacheConfigurationFor(name).orElseGet(builder::cacheDefaults);
            return configuration.equals(untouched) ? RedisCacheSettings.NOTHING : of(name, configuration);
        };
        return new RedisCacheSettings.Manager(
                caches, Set.copyOf(builder.getConfiguredCaches()), createsMissing(builder));
    }

    /**
     * Only a built manager has a getter for this. Building one needs a writer, on which the builder only sets statistics.
     */
    private static boolean createsMissing(RedisCacheManagerBuilder builder) {
        RedisCacheWriter idle = (RedisCacheWriter) Proxy.newProxyInstance(
                RedisCacheWriter.class.getClassLoader(),
                new Class<?>[] {RedisCacheWriter.class},
                (writer, method, arguments) -> {
                    if (method.getReturnType() != RedisCacheWriter.class) {
                        throw new UnsupportedOperationException(method.getName());
                    }
                    return writer;
                });
        return builder.cacheWriter(idle).build().isAllowRuntimeCacheCreation();
    }

    private static RedisCacheSettings of(String name, RedisCacheConfiguration configuration) {
        TtlFunction function = configuration.getTtlFunction();
        boolean fixed = function.getClass().getPackage().equals(TtlFunction.class.getPackage());
        String usual = name + "::";
        // A function of the application's may give the usual prefix here, and another on a tenant's thread.
        boolean prefixed = configuration.usePrefix()
                && configuration.getKeyPrefix().getClass()
                        != CacheKeyPrefix.simple().getClass();
        return new RedisCacheSettings(
                fixed ? positive(function.getTimeToLive(name, null)) : null,
                fixed ? null : (key, value) -> positive(function.getTimeToLive(key, value)),
                configuration.getAllowCacheNullValues() ? null : false,
                !prefixed
                        ? RedisCacheSettings.NO_PREFIX
                        : () -> {
                            String prefix = configuration.getKeyPrefixFor(name);
                            return prefix.equals(usual) ? null : prefix;
                        },
                new SpringKeyText(configuration.getConversionService()));
    }

    private static @Nullable Duration positive(Duration ttl) {
        return ttl.isZero() || ttl.isNegative() ? null : ttl;
    }
}

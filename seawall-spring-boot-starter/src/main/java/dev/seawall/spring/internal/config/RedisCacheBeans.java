package dev.seawall.spring.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.Codec;
import dev.seawall.TypeToken;
import dev.seawall.spring.internal.cache.KeyLayout;
import dev.seawall.spring.internal.cache.SpringKeyText;
import dev.seawall.spring.internal.proxy.SpringFields;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.serializer.DefaultSerializer;
import org.springframework.core.serializer.support.SerializingConverter;
import org.springframework.data.redis.cache.CacheKeyPrefix;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.cache.RedisCacheWriter.TtlFunction;
import org.springframework.data.redis.serializer.JdkSerializationRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.StringRedisSerializer;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads the beans that configure Spring's Redis cache. To ignore them would keep values longer than the application
 * asked for, drop a key prefix that keeps its tenants apart, or store in plain what it encrypts. Loaded only if Spring Data
 * Redis is there.
 */
final class RedisCacheBeans {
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
        for (String name : CUSTOMIZERS) {
            if (ClassUtils.isPresent(name, context.getClassLoader())) {
                Class<?> type = ClassUtils.resolveClassName(name, context.getClassLoader());
                Method customize = ClassUtils.getMethod(type, "customize", RedisCacheManagerBuilder.class);
                for (Object customizer :
                        context.getBeanProvider(type).orderedStream().toList()) {
                    ReflectionUtils.invokeMethod(customize, customizer, builder);
                }
            }
        }
        Object writer = SpringFields.find(builder, "cacheWriter");
        boolean isRouted = ManagerChoice.takesOver(context.getBeanFactory(), context.getEnvironment())
                && ConnectionFactories.isRoutedByApplication(context);
        Function<String, RedisCacheSettings> caches = name -> {
            RedisCacheConfiguration configuration =
                    builder.getCacheConfigurationFor(name).orElseGet(builder::cacheDefaults);
            RedisCacheSettings settings =
                    configuration.equals(untouched) ? RedisCacheSettings.NOTHING : of(name, configuration, false);
            if (writer != null && !isSprings(writer)) {
                return settings.bypassing("a RedisCacheWriter of the application's");
            }
            if (isRouted) {
                return settings.bypassing("a connection factory whose getConnection is the application's");
            }
            return isSprings(serializerOf(configuration.getKeySerializationPair())) || hasKnownKeys(configuration)
                    ? settings
                    : settings.bypassing("a key serializer that does more than add a prefix");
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

    static RedisCacheSettings adopted(String name, RedisCacheConfiguration configuration) {
        return of(name, configuration, true);
    }

    private static RedisCacheSettings of(String name, RedisCacheConfiguration configuration, boolean adopted) {
        TtlFunction function = configuration.getTtlFunction();
        boolean fixed = function.getClass().getPackage().equals(TtlFunction.class.getPackage());
        boolean nulls = configuration.getAllowCacheNullValues();
        return new RedisCacheSettings(
                fixed ? positive(function.getTimeToLive(name, null)) : null,
                fixed ? null : (key, value) -> positive(function.getTimeToLive(key, value)),
                (nulls && !adopted) ? null : nulls,
                layoutOf(configuration),
                new SpringKeyText(configuration.getConversionService()),
                codecsOf(configuration.getValueSerializationPair()),
                null,
                adopted,
                configuration.isTimeToIdleEnabled());
    }

    /** Returns null for plain JDK serialization, which keeps nothing out of Redis that Seawall's format lets in. */
    private static @Nullable Function<TypeToken<Object>, Codec<Object>> codecsOf(SerializationPair<Object> values) {
        Object serializer = serializerOf(values);
        Object converter = is(serializer, JdkSerializationRedisSerializer.class)
                ? SpringFields.find(serializer, "serializer")
                : null;
        if (is(converter, SerializingConverter.class)
                && is(SpringFields.find(converter, "serializer"), DefaultSerializer.class)) {
            return null;
        }
        String format = "spring/"
                + (serializer == null ? "" : ClassUtils.getUserClass(serializer).getName());
        return type -> new SerializerCodec(format, values);
    }

    /** A function of the application's may give the usual prefix here, and another on a tenant's thread. */
    static KeyLayout layoutOf(RedisCacheConfiguration configuration) {
        UnaryOperator<String> prefixes = configuration.usePrefix() ? configuration::getKeyPrefixFor : name -> "";
        if (addsToKeys(configuration)) {
            return new KeyLayout(name -> serialized(configuration, prefixes.apply(name)), true);
        }
        return new KeyLayout(
                prefixes,
                configuration.usePrefix()
                        && configuration.getKeyPrefix().getClass()
                                != CacheKeyPrefix.simple().getClass());
    }

    /** Returns whether the key serializer is the application's, and leaves a key at the end of what it writes. */
    private static boolean addsToKeys(RedisCacheConfiguration configuration) {
        if (hasPlainKeys(configuration)) {
            return false;
        }
        try {
            return serialized(configuration, "name::key").equals(serialized(configuration, "name::") + "key");
        } catch (RuntimeException withoutTenant) {
            return true;
        }
    }

    /** Returns whether the layout accounts for all that the key serializer does. */
    static boolean hasKnownKeys(RedisCacheConfiguration configuration) {
        return hasPlainKeys(configuration) || addsToKeys(configuration);
    }

    private static boolean hasPlainKeys(RedisCacheConfiguration configuration) {
        return is(serializerOf(configuration.getKeySerializationPair()), StringRedisSerializer.class);
    }

    /** No getter leads to it. */
    private static @Nullable Object serializerOf(SerializationPair<?> pair) {
        return SpringFields.find(pair.getWriter(), "serializer");
    }

    private static boolean is(@Nullable Object object, Class<?> exactly) {
        return object != null && object.getClass() == exactly;
    }

    private static boolean isSprings(@Nullable Object object) {
        return object != null && object.getClass().getName().startsWith("org.springframework.data.redis.");
    }

    private static String serialized(RedisCacheConfiguration configuration, String key) {
        return UTF_8.decode(configuration.getKeySerializationPair().write(key)).toString();
    }

    private static @Nullable Duration positive(Duration ttl) {
        return ttl.isZero() || ttl.isNegative() ? null : ttl;
    }
}

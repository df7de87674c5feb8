package dev.seawall.spring.internal.actuator;

import static java.util.Objects.requireNonNull;

import dev.seawall.spring.internal.config.ManagerChoice;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/**
 * Whether Seawall answers in place of Boot's {@code redis} health indicator. In an outage, Boot's would wait out Lettuce's
 * time-out and then report {@code DOWN}, on every node at once. The stand-in keeps the name, which health groups may list.
 */
final class OnReplacesRedisHealth extends SpringBootCondition {
    private static final String SWITCH = "management.health.redis.enabled";
    private static final String CONNECTION_FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Environment properties = context.getEnvironment();
        ConfigurableListableBeanFactory beans = requireNonNull(context.getBeanFactory());
        if (properties.containsProperty(SWITCH)) {
            return ConditionOutcome.noMatch(SWITCH + " is set");
        }
        if (beans.containsBean("redisHealthIndicator") || beans.containsBean("redisHealthContributor")) {
            return ConditionOutcome.noMatch("the application has its own indicator");
        }
        if (!ManagerChoice.servesCaches(beans, properties)) {
            return ConditionOutcome.noMatch("Seawall does not serve the cache annotations");
        }
        if (!ClassUtils.isPresent(CONNECTION_FACTORY, context.getClassLoader())
                || count(beans, ClassUtils.resolveClassName(CONNECTION_FACTORY, context.getClassLoader())) != 1) {
            return ConditionOutcome.noMatch("there is not exactly one RedisConnectionFactory");
        }
        if (properties.getProperty("seawall.local", Boolean.class, false)) {
            return ConditionOutcome.match("seawall.local says that there is no Redis");
        }
        String own = properties.getProperty("seawall.redis");
        return own == null || own.equals(properties.getProperty("spring.data.redis.url"))
                ? ConditionOutcome.match("Seawall uses the application's Redis")
                : ConditionOutcome.noMatch("seawall.redis may name another Redis");
    }

    static void logReplacement() {
        LoggerFactory.getLogger(OnReplacesRedisHealth.class)
                .info(
                        "The 'redis' health indicator reports an outage as DEGRADED, not DOWN."
                                + " If the application cannot work without Redis, set {}=true.",
                        SWITCH);
    }

    private static int count(ListableBeanFactory beans, Class<?> type) {
        return beans.getBeanNamesForType(type, true, false).length;
    }
}

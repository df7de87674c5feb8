package dev.seawall.spring.internal.actuator;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** The health indicators, in the types of Boot 4. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
public final class Boot4Health {
    @Bean
    @ConditionalOnEnabledHealthIndicator("seawall")
    @ConditionalOnMissingBean(name = "seawallHealthIndicator")
    HealthIndicator seawallHealthIndicator(RunningNode node) {
        return indicatorOf(node);
    }

    @Bean
    @ConditionalOnEnabledHealthIndicator("redis")
    @Conditional(OnReplacesRedisHealth.class)
    HealthIndicator redisHealthIndicator(RunningNode node) {
        OnReplacesRedisHealth.logReplacement();
        return indicatorOf(node);
    }

    private static HealthIndicator indicatorOf(RunningNode node) {
        return () -> {
            NodeHealth health = NodeHealth.of(node);
            return Health.status(health.status()).withDetails(health.details()).build();
        };
    }
}

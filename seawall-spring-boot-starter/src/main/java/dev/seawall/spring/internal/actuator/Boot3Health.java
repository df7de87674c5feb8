package dev.seawall.spring.internal.actuator;

import dev.seawall.spring.internal.diagnosis.Sampler;
import java.util.function.Supplier;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** The health indicators, in the types of Boot 3.5. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
public final class Boot3Health {
    @Bean
    @ConditionalOnEnabledHealthIndicator("seawall")
    @ConditionalOnMissingBean(name = "seawallHealthIndicator")
    HealthIndicator seawallHealthIndicator(RunningNode node, Sampler sampler) {
        return indicatorOf(() -> NodeHealth.of(node, sampler));
    }

    @Bean
    @ConditionalOnEnabledHealthIndicator("redis")
    @Conditional(OnReplacesRedisHealth.class)
    HealthIndicator redisHealthIndicator(RunningNode node, Sampler sampler) {
        OnReplacesRedisHealth.logReplacement();
        return indicatorOf(() -> NodeHealth.ofRedis(node, sampler));
    }

    private static HealthIndicator indicatorOf(Supplier<NodeHealth> check) {
        return () -> {
            NodeHealth health = check.get();
            return Health.status(health.status()).withDetails(health.details()).build();
        };
    }
}

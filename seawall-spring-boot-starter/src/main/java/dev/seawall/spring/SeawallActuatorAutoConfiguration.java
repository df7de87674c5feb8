package dev.seawall.spring;

import dev.seawall.spring.internal.actuator.Boot3Health;
import dev.seawall.spring.internal.actuator.Boot4Health;
import dev.seawall.spring.internal.actuator.Meters;
import dev.seawall.spring.internal.actuator.RunningNode;
import dev.seawall.spring.internal.dashboard.Dashboard;
import dev.seawall.spring.internal.diagnosis.Sampler;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;

/** Sets up health, meters, observations and the {@code seawall} endpoint, each if its library is there. */
@AutoConfiguration(
        after = SeawallAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
        },
        beforeName = {
            "org.springframework.boot.actuate.autoconfigure.data.redis.RedisHealthContributorAutoConfiguration",
            "org.springframework.boot.actuate.autoconfigure.data.redis.RedisReactiveHealthContributorAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.health.DataRedisHealthContributorAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.health.DataRedisReactiveHealthContributorAutoConfiguration"
        })
@ConditionalOnProperty(name = "seawall.enabled", matchIfMissing = true)
@Import({Boot3Health.class, Boot4Health.class, Meters.class, Dashboard.class})
public final class SeawallActuatorAutoConfiguration {
    SeawallActuatorAutoConfiguration() {}

    @Bean
    static RunningNode seawallRunningNode(ConfigurableListableBeanFactory beans) {
        return new RunningNode(beans);
    }

    /** Lazy, so that nothing is sampled unless a health indicator or the endpoint asks for it. */
    @Bean
    @Lazy
    Sampler seawallSampler(RunningNode node) {
        return new Sampler(node::find);
    }
}

package dev.seawall.spring.internal.dashboard;

import dev.seawall.spring.internal.actuator.RunningNode;
import dev.seawall.spring.internal.diagnosis.Sampler;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** The endpoint's beans. Unless Actuator exposes it there are none. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
public final class Dashboard {
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    @ConditionalOnAvailableEndpoint(SeawallEndpoint.class)
    @EnableConfigurationProperties(EndpointProperties.class)
    static class Exposed {
        /** Also where beans are lazy, or the history would begin with the first look at it. */
        @Bean
        @Lazy(false)
        SeawallEndpoint seawallEndpoint(
                RunningNode node, Sampler sampler, EndpointProperties properties, Environment environment) {
            return new SeawallEndpoint(
                    node, sampler, environment.getProperty("spring.application.name", ""), properties.hotKeys());
        }

        @Bean
        @ConditionalOnAvailableEndpoint(endpoint = SeawallEndpoint.class, exposure = EndpointExposure.WEB)
        Page seawallPage() {
            return new Page();
        }
    }
}

package dev.seawall.spring;

import dev.seawall.spring.internal.config.CaptureLifecycle;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/**
 * Runs change capture, if {@code seawall.capture.name} is set. It follows the tracked {@code DataSource} and all
 * {@code TableMapping} beans.
 */
@AutoConfiguration(after = SeawallAutoConfiguration.class)
@ConditionalOnProperty("seawall.capture.name")
@ConditionalOnBean(SeawallAutoConfiguration.class)
public final class SeawallCaptureAutoConfiguration {
    SeawallCaptureAutoConfiguration() {}

    @Bean
    SmartLifecycle seawallCapture(SeawallProperties properties, ApplicationContext context) {
        Assert.state(
                ClassUtils.isPresent("dev.seawall.cdc.ChangeCapture", context.getClassLoader()),
                "seawall.capture.name is set. Add the dependency dev.seawall:seawall-cdc.");
        return new CaptureLifecycle(properties.capture(), context);
    }
}

package org.redisson.spring.starter;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Declares a client under the name and in the package that Redisson's starter does. */
@Configuration(proxyBeanMethods = false)
public class StandInConfiguration {
    @Bean
    Object redisson() {
        return new Object();
    }
}

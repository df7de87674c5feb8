package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.annotation.AnnotatedMethod;
import dev.seawall.spring.internal.annotation.BeanMethods;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.annotation.Bean;

/** Stops the start if Spring would cache, and nothing would run Seawall's evictions. It also applies when Seawall is disabled. */
@AutoConfiguration
public final class IgnoredAnnotationsAutoConfiguration {
    IgnoredAnnotationsAutoConfiguration() {}

    @Bean
    SmartInitializingSingleton seawallIgnoredAnnotationsCheck(ConfigurableListableBeanFactory beans) {
        return () -> {
            if (cachesWithoutSeawall(beans)) {
                BeanMethods.of(beans).stream()
                        .filter(AnnotatedMethod::needsSeawall)
                        .findFirst()
                        .ifPresent(method -> {
                            throw new IllegalStateException(
                                    method
                                            + " has one of Seawall's cache annotations, which Spring's own advice would ignore, and so serve"
                                            + " old values. Enable Seawall and use @EnableCaching in proxy mode, or set spring.cache.type=none.");
                        });
            }
        };
    }

    private static boolean cachesWithoutSeawall(ConfigurableListableBeanFactory beans) {
        var advice =
                beans.getBeansOfType(CacheAspectSupport.class, false, false).values();
        return !advice.isEmpty()
                && advice.stream().noneMatch(SeawallInterceptor.class::isInstance)
                && !(beans.getBeanProvider(CacheManager.class).getIfUnique() instanceof NoOpCacheManager);
    }
}

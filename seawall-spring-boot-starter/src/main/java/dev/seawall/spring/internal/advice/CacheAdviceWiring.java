package dev.seawall.spring.internal.advice;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.PriorityOrdered;

/** Puts Seawall's interceptor in the place of the one that {@code @EnableCaching} declares. */
public final class CacheAdviceWiring implements BeanPostProcessor, PriorityOrdered {
    private static final Logger log = LoggerFactory.getLogger(CacheAdviceWiring.class);

    private final BeanFactory beans;

    public CacheAdviceWiring(BeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean.getClass() == CacheInterceptor.class) {
            return new SeawallInterceptor((CacheInterceptor) bean, beans);
        }
        if (bean instanceof CacheAspectSupport) {
            log.warn(
                    "The cache advice '{}' is a {}, which Seawall cannot replace. Its loads get no lease, and a slow one can undo an eviction. Use @EnableCaching in proxy mode.",
                    name,
                    bean.getClass().getName());
        }
        return bean;
    }

    /** Before the first proxy is made. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}

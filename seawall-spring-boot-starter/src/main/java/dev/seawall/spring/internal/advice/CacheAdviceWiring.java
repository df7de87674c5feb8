package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.cache.RollbackTracker;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;

/** Replaces the interceptor of {@code @EnableCaching} with Seawall's, and listens for reactive rollbacks. */
public final class CacheAdviceWiring implements BeanPostProcessor, PriorityOrdered {
    private static final Logger log = LoggerFactory.getLogger(CacheAdviceWiring.class);

    private final ConfigurableListableBeanFactory beans;

    public CacheAdviceWiring(BeanFactory beans) {
        this.beans = (ConfigurableListableBeanFactory) beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean.getClass() == CacheInterceptor.class) {
            return new SeawallInterceptor((CacheInterceptor) bean, beans);
        }
        if (bean instanceof BeanFactoryCacheOperationSourceAdvisor advisor
                && advisor.getAdvice() instanceof SeawallInterceptor advice) {
            advisor.setCacheOperationSource(advice.sourceForPointcut());
        }
        if (bean instanceof ReactiveTransactionManager && bean instanceof ConfigurableTransactionManager manager) {
            // A copy, since the collection may be one that the application set.
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(beans.getBean(RollbackTracker.class));
            manager.setTransactionExecutionListeners(listeners);
        }
        if (bean instanceof CacheAspectSupport) {
            log.warn(
                    "The cache advice '{}' is a {}, which Seawall cannot replace. Callers who miss together each run the method, and none of them passes the gate. Use @EnableCaching in proxy mode.",
                    name,
                    bean.getClass().getName());
        }
        return bean;
    }

    /** Even the last {@link PriorityOrdered} post-processor is registered before the first proxy is made. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}

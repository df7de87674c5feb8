package dev.seawall.spring.internal.config;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.PriorityOrdered;

/** Replaces some beans with proxies, also where they are part of a cycle. */
public abstract class BeanProxies implements SmartInstantiationAwareBeanPostProcessor, PriorityOrdered {
    /** The beans in a cycle, which got their proxy before they were complete. */
    private final Map<String, Object> early = new ConcurrentHashMap<>();

    /** Returns the bean itself if it needs no proxy. */
    protected abstract Object proxyOf(Object bean);

    @Override
    public final Object getEarlyBeanReference(Object bean, String name) {
        early.put(name, bean);
        return proxyOf(bean);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public final Object postProcessAfterInitialization(Object bean, String name) {
        return early.remove(name) == bean ? bean : proxyOf(bean);
    }

    /** Before other post-processors are made, since they may need such a bean. */
    @Override
    public final int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}

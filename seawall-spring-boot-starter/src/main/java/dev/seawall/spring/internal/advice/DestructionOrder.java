package dev.seawall.spring.internal.advice;

import dev.seawall.Seawall;
import dev.seawall.spring.SeawallCacheManager;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.interceptor.AbstractCacheInvoker;

/** Has each bean with cache annotations or locks destroyed before the node, and with it the beans that use it. */
public final class DestructionOrder implements BeanPostProcessor {
    private final ConfigurableListableBeanFactory beans;

    private final Set<String> users = new LinkedHashSet<>();

    /** Only beans that exist: Spring destroys the dependents of a bean whose creation fails. */
    private final Set<String> needed = new LinkedHashSet<>();

    public DestructionOrder(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Seawall || bean instanceof SeawallCacheManager) {
            addNeeded(name);
        } else if (bean instanceof Advised proxy
                && beans.containsBeanDefinition(name)
                && Stream.of(proxy.getAdvisors()).anyMatch(DestructionOrder::needsNode)) {
            addUser(name);
        }
        return bean;
    }

    private synchronized void addNeeded(String name) {
        needed.add(name);
        users.forEach(user -> beans.registerDependentBean(name, user));
    }

    private synchronized void addUser(String name) {
        if (users.add(name)) {
            needed.forEach(each -> beans.registerDependentBean(each, name));
        }
    }

    private static boolean needsNode(Advisor advisor) {
        return advisor.getAdvice() instanceof AbstractCacheInvoker || advisor.getAdvice() instanceof LockInterceptor;
    }
}

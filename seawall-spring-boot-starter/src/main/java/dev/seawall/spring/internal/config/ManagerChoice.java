package dev.seawall.spring.internal.config;

import dev.seawall.spring.SeawallCacheManager;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.core.env.Environment;
import org.springframework.core.type.MethodMetadata;

/**
 * Decides whether Seawall's manager is the application's {@code cacheManager}, or a fallback beside the application's own.
 *
 * <p>A condition would decide too early. It would displace a manager that a later auto-configuration defines, which may be
 * what keeps tenants apart. And Boot would leave out the rest of its cache set-up, such as the JCache manager that
 * Hibernate uses. So Seawall's manager is hidden from conditions, and takes the place of Boot's afterwards.
 */
public final class ManagerChoice implements BeanFactoryPostProcessor {
    public static final String OWN_NAME = "seawallCacheManager";

    public static final String ADOPT = "seawall.adopt-cache-manager";

    private static final String USUAL_NAME = "cacheManager";

    private final Environment environment;

    public ManagerChoice(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        BeanDefinitionRegistry registry = (BeanDefinitionRegistry) beans;
        if (!registry.containsBeanDefinition(OWN_NAME)) {
            return;
        }
        boolean takesOver = takesOver(beans, environment);
        BeanDefinition own = registry.getBeanDefinition(OWN_NAME);
        registry.removeBeanDefinition(OWN_NAME);
        own.setAutowireCandidate(true);
        own.setFallback(!takesOver);
        if (takesOver) {
            if (isBoots(beans, USUAL_NAME)) {
                registry.removeBeanDefinition(USUAL_NAME);
            }
            registry.registerBeanDefinition(USUAL_NAME, own);
            registry.registerAlias(USUAL_NAME, OWN_NAME);
        } else if (!inheritsItsManager(beans)) {
            registry.registerBeanDefinition(OWN_NAME, own);
        }
    }

    /** Returns whether Seawall's manager is the one behind the annotations. */
    public static boolean takesOver(ConfigurableListableBeanFactory beans, Environment environment) {
        return isEnabled(beans)
                && isForRedis(environment)
                && managersOfApplication(beans).isEmpty();
    }

    /** Returns whether Seawall serves the annotations, through its own manager or the application's. */
    public static boolean servesCaches(ConfigurableListableBeanFactory beans, Environment environment) {
        return takesOver(beans, environment)
                || (Binder.get(environment).bind(ADOPT, Boolean.class).orElse(false)
                        && !managersOfApplication(beans).isEmpty());
    }

    static boolean isEnabled(ConfigurableListableBeanFactory beans) {
        return !namesOf(beans, CacheAspectSupport.class).isEmpty();
    }

    static boolean isForRedis(Environment environment) {
        return environment.getProperty("spring.cache.type", "redis").equalsIgnoreCase("redis");
    }

    static List<String> managersOfApplication(ConfigurableListableBeanFactory beans) {
        List<String> seawalls = namesOf(beans, SeawallCacheManager.class);
        return namesOf(beans, CacheManager.class).stream()
                .filter(name -> !seawalls.contains(name) && !isBoots(beans, name))
                .toList();
    }

    /** Even a fallback would hide the manager of a parent context. */
    private static boolean inheritsItsManager(ConfigurableListableBeanFactory beans) {
        return beans.getBeanNamesForType(CacheManager.class, true, false).length == 0
                && !namesOf(beans, CacheManager.class).isEmpty();
    }

    static boolean isBoots(ConfigurableListableBeanFactory beans, String name) {
        return isDeclaredUnder("org.springframework.boot.", beans, name);
    }

    static boolean isDeclaredUnder(String packagePrefix, ConfigurableListableBeanFactory beans, String name) {
        MethodMetadata factory = beans.containsBeanDefinition(name)
                        && beans.getBeanDefinition(name) instanceof AnnotatedBeanDefinition bean
                ? bean.getFactoryMethodMetadata()
                : null;
        return factory != null && factory.getDeclaringClassName().startsWith(packagePrefix);
    }

    private static List<String> namesOf(ConfigurableListableBeanFactory beans, Class<?> type) {
        return Stream.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false))
                .toList();
    }
}

package dev.seawall.spring.internal.annotation;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Lists the methods of an application's beans, also of those that are lazy or scoped, and creates none of them. */
public final class BeanMethods {
    private static final Logger log = LoggerFactory.getLogger(BeanMethods.class);

    private BeanMethods() {}

    public static List<AnnotatedMethod> of(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanNamesForType(Object.class, true, false))
                .flatMap(name -> classesOf(beans, name))
                .distinct()
                .flatMap(type -> methodsOf(type).map(method -> new AnnotatedMethod(method, type)))
                .toList();
    }

    private static Stream<Class<?>> classesOf(ConfigurableListableBeanFactory beans, String name) {
        try {
            Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
            if (type == null) {
                return Stream.empty();
            }
            return Proxy.isProxyClass(type)
                    ? Stream.of(type.getInterfaces())
                    : Stream.of(ClassUtils.getUserClass(type));
        } catch (BeansException | LinkageError unloadable) {
            log.debug("The cache annotations of bean '{}' are not checked", name, unloadable);
            return Stream.empty();
        }
    }

    private static Stream<Method> methodsOf(Class<?> type) {
        try {
            return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
        } catch (IllegalStateException unloadable) {
            log.debug("The cache annotations of {} are not checked", type, unloadable);
            return Stream.empty();
        }
    }
}

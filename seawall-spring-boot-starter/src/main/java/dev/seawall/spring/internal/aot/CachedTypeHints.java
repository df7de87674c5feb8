package dev.seawall.spring.internal.aot;

import static org.springframework.core.annotation.MergedAnnotations.SearchStrategy.TYPE_HIERARCHY;

import dev.seawall.spring.Locked;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Registers the parameter and return types of the beans' cached and locked methods, which become keys and values. */
final class CachedTypeHints implements BeanFactoryInitializationAotProcessor {
    private static final Set<Class<?>> OF_SPRING =
            Set.of(Cacheable.class, CachePut.class, CacheEvict.class, Caching.class);

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        List<ResolvableType> types = Stream.of(beans.getBeanDefinitionNames())
                .map(name -> beans.getType(name, false))
                .filter(Objects::nonNull)
                .map(ClassUtils::getUserClass)
                .flatMap(CachedTypeHints::typesOf)
                .toList();
        return (context, code) -> types.forEach(new TypeHints(context.getRuntimeHints())::registerGraph);
    }

    private static Stream<ResolvableType> typesOf(Class<?> bean) {
        boolean whole = isAnnotated(bean);
        return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(bean, ReflectionUtils.USER_DECLARED_METHODS))
                .filter(method -> whole || isAnnotated(method))
                .flatMap(method -> signatureOf(method, bean));
    }

    private static Stream<ResolvableType> signatureOf(Method method, Class<?> bean) {
        // The index -1 is the return type.
        return IntStream.range(-1, method.getParameterCount())
                .mapToObj(index -> new MethodParameter(method, index).withContainingClass(bean))
                .map(ResolvableType::forMethodParameter);
    }

    private static boolean isAnnotated(AnnotatedElement element) {
        return MergedAnnotations.from(element, TYPE_HIERARCHY).stream()
                .anyMatch(annotation -> OF_SPRING.contains(annotation.getType())
                        || annotation.getType().getPackageName().equals(Locked.class.getPackageName()));
    }
}

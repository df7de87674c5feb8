package dev.seawall.spring.internal.annotation;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.EvictTags;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** A method as it is called, and the class of the bean that runs it. */
public record AnnotatedMethod(Method method, Class<?> targetClass) {
    /** The annotations that make a method change the cache. */
    private static final List<Class<? extends Annotation>> EVICTIONS = List.of(CacheEvictEach.class, EvictTags.class);

    private static final List<Class<? extends Annotation>> OTHERS =
            List.of(CacheableEach.class, CacheTtl.class, CacheTags.class);

    /** Returns whether the method has any of Seawall's cache annotations. */
    public boolean isAnnotated() {
        return evicts() || hasAnyOf(OTHERS);
    }

    /** Returns whether values would outlive their time or their rows if its annotations were ignored. */
    public boolean needsSeawall() {
        return evicts() || find(CacheTtl.class) != null;
    }

    public boolean evicts() {
        return hasAnyOf(EVICTIONS);
    }

    /** Spring lets a method's annotations replace those of its class, but knows only its own. */
    public boolean overridesCacheableOfClass() {
        return (evicts() || hasAnyOf(List.of(CacheableEach.class)))
                && !hasAnyOf(List.of(Cacheable.class, Caching.class));
    }

    /** Returns whether no proxy can see its calls. That of an interface sees those of a final method. */
    boolean isHiddenFromProxies() {
        int modifiers = method.getModifiers();
        return Modifier.isPrivate(modifiers)
                || Modifier.isStatic(modifiers)
                || (Modifier.isFinal(modifiers)
                        && ClassUtils.getAllInterfacesForClassAsSet(targetClass).stream()
                                .flatMap(type -> Stream.of(type.getMethods()))
                                .noneMatch(declared -> declared.getName().equals(method.getName())));
    }

    boolean returnsNothing() {
        return method.getReturnType() == void.class;
    }

    private boolean hasAnyOf(List<Class<? extends Annotation>> types) {
        return forms().stream()
                .map(form -> MergedAnnotations.from(form, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY))
                .anyMatch(found -> types.stream().anyMatch(found::isPresent));
    }

    <A extends Annotation> @Nullable A find(Class<A> type) {
        A own = AnnotatedElementUtils.findMergedAnnotation(implementation(), type);
        return own != null ? own : AnnotatedElementUtils.findMergedAnnotation(method, type);
    }

    <A extends Annotation> Set<A> findAll(Class<A> type) {
        Set<A> own = AnnotatedElementUtils.findMergedRepeatableAnnotations(implementation(), type);
        return !own.isEmpty() ? own : AnnotatedElementUtils.findMergedRepeatableAnnotations(method, type);
    }

    /** Returns the texts of an annotation that several composed ones may bring. Those of an overridden method are left out. */
    List<String> valuesOf(Class<? extends Annotation> type) {
        Method annotated = AnnotatedElementUtils.hasAnnotation(implementation(), type) ? implementation() : method;
        return MergedAnnotations.from(annotated, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream(type)
                .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex))
                .flatMap(annotation -> Stream.of(annotation.getStringArray(MergedAnnotation.VALUE)))
                .toList();
    }

    /**
     * Returns the method that has the real types and names. That is the interface's for a Spring Data repository, whose class
     * does not implement it, and for a JDK proxy such as a MyBatis mapper, whose methods have neither.
     */
    public Method implementation() {
        return method.getDeclaringClass().isAssignableFrom(targetClass) && !Proxy.isProxyClass(targetClass)
                ? AopUtils.getMostSpecificMethod(method, targetClass)
                : method;
    }

    private List<Method> forms() {
        Method implementation = implementation();
        return implementation.equals(method) ? List.of(method) : List.of(method, implementation);
    }

    /** Returns the declared types, without the continuation of a suspending function. */
    List<ResolvableType> parameterTypes() {
        Method declared = implementation();
        return IntStream.range(0, method.getParameterCount() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0))
                .mapToObj(index -> ResolvableType.forMethodParameter(declared, index, targetClass))
                .toList();
    }

    /** Returns the index of each parameter, under all the names that an expression may use for it. */
    Map<String, Integer> parameterIndexes() {
        Map<String, Integer> indexes = new HashMap<>();
        for (int i = 0; i < method.getParameterCount(); i++) {
            indexes.put("p" + i, i);
            indexes.put("a" + i, i);
        }
        for (Method form : forms()) {
            String[] names = new DefaultParameterNameDiscoverer().getParameterNames(form);
            for (int i = 0; names != null && i < names.length; i++) {
                indexes.put(names[i], i);
            }
        }
        return indexes;
    }

    /** Returns the exception for a wrong use of an annotation, which the problem goes on to describe. */
    IllegalStateException misuse(Class<? extends Annotation> annotation, String problem) {
        return new IllegalStateException("@" + annotation.getSimpleName() + " on " + this + " " + problem);
    }

    @Override
    public String toString() {
        return ClassUtils.getQualifiedMethodName(implementation());
    }

    public boolean hasCacheTags() {
        return find(CacheTags.class) != null;
    }
}

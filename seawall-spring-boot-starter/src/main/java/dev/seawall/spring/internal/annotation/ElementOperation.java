package dev.seawall.spring.internal.annotation;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.lang.annotation.Annotation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;

/**
 * A {@code @CacheableEach} or a {@code @CacheEvictEach}. Its caches are those of an ordinary operation of Spring's, and its keys
 * and its condition are its own.
 */
public abstract sealed class ElementOperation permits ElementRead, ElementEviction {
    final AnnotatedMethod method;
    final @Nullable Expression key;
    final @Nullable Expression condition;
    private final Class<? extends Annotation> type;
    private final CacheOperation operation;

    ElementOperation(
            AnnotatedMethod method,
            Annotation annotation,
            CacheOperation.Builder builder,
            Expressions expressions,
            Set<String> variables) {
        this.method = method;
        type = annotation.annotationType();
        Map<String, @Nullable Object> attributes = AnnotationUtils.getAnnotationAttributes(annotation);
        condition = expressions.parseIfSet(type, String.valueOf(attributes.get("condition")), variables);
        Set<String> ofKey = new HashSet<>(variables);
        ofKey.add(Expressions.ELEMENT);
        key = expressions.parseIfSet(type, String.valueOf(attributes.get("key")), ofKey);
        if (key != null && !key.uses(Expressions.ELEMENT)) {
            throw method.misuse(type, "has a key without #element, so all elements would share one entry.");
        }
        // Spring tells operations apart by their text.
        builder.setName(annotation + " " + method);
        builder.setCondition(String.valueOf(attributes.get("condition")));
        builder.setKeyGenerator(String.valueOf(attributes.get("keyGenerator")));
        builder.setCacheManager(String.valueOf(attributes.get("cacheManager")));
        builder.setCacheResolver(String.valueOf(attributes.get("cacheResolver")));
        if (attributes.get("cacheNames") instanceof String[] names) {
            builder.setCacheNames(names);
        }
        if (key != null && hasText(builder.getKeyGenerator())) {
            throw method.misuse(type, "has both a key and a keyGenerator. Drop one.");
        }
        applyCacheConfig(builder);
        if (builder.getCacheNames().stream().anyMatch(String::isBlank)) {
            throw method.misuse(type, "has a cache with an empty name.");
        }
        operation = builder.build();
    }

    private void applyCacheConfig(CacheOperation.Builder builder) {
        CacheConfig config = AnnotatedElementUtils.findMergedAnnotation(
                method.implementation().getDeclaringClass(), CacheConfig.class);
        if (config == null) {
            return;
        }
        if (builder.getCacheNames().isEmpty()) {
            builder.setCacheNames(config.cacheNames());
        }
        if (key == null && !hasText(builder.getKeyGenerator())) {
            builder.setKeyGenerator(config.keyGenerator());
        }
        if (!hasText(builder.getCacheManager()) && !hasText(builder.getCacheResolver())) {
            builder.setCacheManager(config.cacheManager());
            builder.setCacheResolver(config.cacheResolver());
        }
    }

    public final CacheOperation operation() {
        return operation;
    }

    /**
     * Throws if its caches are found by name, and it has none.
     *
     * @param byDefault whether the application's default resolver goes by names
     */
    public final void checkCacheNames(boolean byDefault) {
        boolean needsNames =
                hasText(operation.getCacheManager()) || (byDefault && !hasText(operation.getCacheResolver()));
        if (needsNames && operation.getCacheNames().isEmpty()) {
            throw method.misuse(type, "names no cache. Name one there, or in a @CacheConfig on its class.");
        }
    }

    /** Returns whether the condition lets it act on the call. */
    public abstract boolean applies(Bindings call);

    /** Returns whether the keys are known only after the method. */
    public abstract boolean needsResult();

    /** Returns a copy of the call's elements, or null if their collection is null. */
    public abstract @Nullable List<@Nullable Object> elementsOf(Bindings call);

    /** Returns the key of the bound element, or null if it has none. */
    public final @Nullable Object keyOf(Bindings call, KeyGenerator generator) {
        if (key == null) {
            return generator.generate(call.target(), method.method(), argumentsOfKey(call));
        }
        return call.element() == null ? null : key.evaluate(call);
    }

    abstract @Nullable Object[] argumentsOfKey(Bindings call);

    /** Returns the index of the method's only collection or array. */
    static int onlyContainerOf(AnnotatedMethod method, Class<? extends Annotation> annotation) {
        List<ResolvableType> types = method.parameterTypes();
        int[] found = IntStream.range(0, types.size())
                .filter(index -> Containers.isContainer(types.get(index).toClass()))
                .toArray();
        if (found.length != 1) {
            throw method.misuse(
                    annotation,
                    found.length == 0
                            ? "needs a parameter that is a collection or an array."
                            : "has several collections. Name that of the keys, as in elements = \"#ids\".");
        }
        return found[0];
    }
}

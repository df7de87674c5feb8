package dev.seawall.spring.internal.annotation;

import java.lang.reflect.Method;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;

/**
 * Makes the pointcut of Spring's cache advice match Seawall's annotations too.
 *
 * @param onMatch is told of each method that has one
 */
public record AnnotationSource(CacheOperationSource springs, Runnable onMatch) implements CacheOperationSource {
    @Override
    public boolean isCandidateClass(Class<?> targetClass) {
        return springs.isCandidateClass(targetClass);
    }

    @Override
    public boolean hasCacheOperations(Method method, @Nullable Class<?> targetClass) {
        if (new AnnotatedMethod(method, targetClass != null ? targetClass : method.getDeclaringClass()).isAnnotated()) {
            onMatch.run();
            return true;
        }
        return springs.hasCacheOperations(method, targetClass);
    }

    @Override
    public @Nullable Collection<CacheOperation> getCacheOperations(Method method, @Nullable Class<?> targetClass) {
        return springs.getCacheOperations(method, targetClass);
    }
}

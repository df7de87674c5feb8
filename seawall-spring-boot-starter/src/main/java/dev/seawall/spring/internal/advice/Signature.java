package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.annotation.AnnotatedMethod;
import dev.seawall.spring.internal.annotation.ElementOperation;
import dev.seawall.spring.internal.annotation.ElementRead;
import dev.seawall.spring.internal.annotation.MethodAnnotations;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.KotlinDetector;

/** What a method declares. Unlike a {@link CachedMethod}, it needs no bean. */
record Signature(Collection<CacheOperation> springs, MethodAnnotations own, ReturnType result) {
    /** Throws {@link IllegalStateException} if one of Seawall's annotations is misused. */
    static Signature of(AnnotatedMethod method, Collection<CacheOperation> found, ConfigurableBeanFactory beans) {
        Collection<CacheOperation> springs = method.overridesCacheableOfClass()
                ? found.stream()
                        .filter(each -> !(each instanceof CacheableOperation))
                        .toList()
                : found;
        ReturnType result = ReturnType.of(method.method(), method.targetClass());
        if (KotlinDetector.isSuspendingFunction(method.method()) && !result.suspends && method.isAnnotated()) {
            throw new IllegalStateException(method
                    + " suspends and has one of Seawall's cache annotations. That needs kotlinx-coroutines-reactor,"
                    + " and a result that is no publisher.");
        }
        MethodAnnotations own = MethodAnnotations.of(method, springs, result.value, beans);
        ElementRead read = own.read();
        ReturnType stored = read == null ? result : result.storing(read.rows().rowType());
        return new Signature(springs, own, method.hasCacheTags() ? stored.tagged() : stored);
    }

    List<CacheOperation> operations() {
        return Stream.concat(springs.stream(), own.operations().stream().map(ElementOperation::operation))
                .toList();
    }
}

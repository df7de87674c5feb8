package dev.seawall.spring.internal.advice;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Declaration;
import dev.seawall.spring.internal.annotation.MethodAnnotations;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.KotlinDetector;

/**
 * A method's cache annotations.
 *
 * @param reads its {@code @Cacheable}s
 * @param writes its puts and then its evictions, which is Spring's order
 * @param isLeftToSpring whether Spring refuses this combination, or Seawall does not support the return type
 * @param own those of the annotations that are Seawall's
 * @param takesNulls whether a cached null is its answer, though a bulk method may have stored that
 * @param warnings tells of calls that are not cached
 */
record CachedMethod(
        ReturnType result,
        List<Declaration> reads,
        List<Declaration> writes,
        boolean isSync,
        boolean isLeftToSpring,
        MethodAnnotations own,
        boolean takesNulls,
        MethodWarnings warnings) {
    static CachedMethod of(
            Method method,
            ReturnType result,
            MethodAnnotations own,
            List<Declaration> all,
            Predicate<CacheOperation> hasBulkReader) {
        List<Declaration> reads = all.stream()
                .filter(each -> each.operation instanceof CacheableOperation)
                .toList();
        List<Declaration> writes = all.stream()
                .filter(each -> !reads.contains(each))
                .sorted(Comparator.comparing(each -> each.operation instanceof CacheEvictOperation))
                .toList();
        List<CacheableOperation> sync = reads.stream()
                .map(each -> (CacheableOperation) each.operation)
                .filter(CacheableOperation::isSync)
                .toList();
        boolean refused =
                !sync.isEmpty() && (all.size() > 1 || hasText(sync.get(0).getUnless()));
        boolean unsupported = KotlinDetector.isSuspendingFunction(method) && !result.suspends;
        boolean isOptional = method.getReturnType() == Optional.class;
        boolean takesNulls = reads.stream()
                .map(each -> (CacheableOperation) each.operation)
                .allMatch(read -> !hasBulkReader.test(read) || (isOptional && !hasText(read.getUnless())));
        return new CachedMethod(
                result,
                reads,
                writes,
                !sync.isEmpty(),
                refused || unsupported,
                own,
                takesNulls,
                new MethodWarnings(method));
    }
}

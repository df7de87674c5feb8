package dev.seawall.spring.internal.advice;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Declaration;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.KotlinDetector;

/**
 * A method's cache annotations.
 *
 * @param reads its {@code @Cacheable}s
 * @param writes its puts and then its evictions, which is Spring's order
 * @param isLeftToSpring whether Spring refuses this combination, or Seawall does not support the return type
 */
record CachedMethod(
        ReturnType result, List<Declaration> reads, List<Declaration> writes, boolean isSync, boolean isLeftToSpring) {
    static CachedMethod of(Method method, Class<?> targetClass, List<Declaration> all) {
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
        ReturnType result = ReturnType.of(method, targetClass);
        boolean unsupported = KotlinDetector.isSuspendingFunction(method) && !result.suspends;
        return new CachedMethod(result, reads, writes, !sync.isEmpty(), refused || unsupported);
    }
}

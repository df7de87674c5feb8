package dev.seawall.spring.internal.advice;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CachePutOperation;

/**
 * The key of a put or an eviction, computed on the caller's thread before the method runs.
 *
 * @param isCertain false if {@code condition} or {@code unless} may skip the write. The key is then not marked, since a
 *     mark evicts.
 */
record PrecomputedKey(Object key, boolean isCertain) {
    /**
     * Returns null if the key cannot be known yet. Pass a fresh operation, since an operation evaluates its condition only
     * once.
     */
    static @Nullable PrecomputedKey of(Operation trial) {
        CacheOperation declared = trial.getOperation();
        boolean mayBeSkipped = trial.declaration.conditionNeedsResult
                || (declared instanceof CachePutOperation put && hasText(put.getUnless()));
        try {
            if (trial.declaration.keyNeedsResult || (!mayBeSkipped && !trial.applies(null))) {
                return null;
            }
            return new PrecomputedKey(trial.key(null), !mayBeSkipped);
        } catch (RuntimeException notKnownYet) {
            return null;
        }
    }

    /** Returns the key as it looks on this thread, or null if it cannot be computed here. */
    static @Nullable Object keyHere(Operation operation) {
        try {
            return operation.key(null);
        } catch (RuntimeException withoutContext) {
            return null;
        }
    }
}

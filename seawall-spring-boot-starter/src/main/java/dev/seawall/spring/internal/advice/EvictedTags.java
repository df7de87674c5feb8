package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.annotation.TagExpression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the {@code @EvictTags} of one call name. Like a key, a tag is computed before the method if it can be, and again after it. */
final class EvictedTags {
    private final Call call;
    private final Map<TagExpression, List<String>> precomputed = new HashMap<>();

    /** Call it on the caller's thread. */
    EvictedTags(Call call) {
        this.call = call;
        for (TagExpression expression : call.cachedMethod.own().evictedTags()) {
            try {
                if (!expression.needsResult()) {
                    precomputed.put(expression, expression.evaluate(call.bindings()));
                }
            } catch (RuntimeException notKnownYet) {
                // The method may yet set what is missing. If it does not, the failure is thrown after the method.
            }
        }
    }

    List<String> beforeMethod() {
        return precomputed.values().stream().flatMap(List::stream).toList();
    }

    List<String> afterMethod(TagExpression expression, @Nullable Object value) {
        List<String> known = precomputed.get(expression);
        return known != null && expression.readsContext() && !call.isOnCallersThread()
                ? known
                : call.inCallersContext(
                        () -> expression.evaluate(call.bindings().withResult(value)));
    }
}

package dev.seawall.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.util.ClassUtils;

/** Logs each reason for which a method's value is not cached, once. */
final class MethodWarnings {
    private static final Logger log = LoggerFactory.getLogger(MethodWarnings.class);

    private final Method method;
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    MethodWarnings(Method method) {
        this.method = method;
    }

    /** The message of a failure may quote a value, so only its kind is logged. */
    void optionsFailed(RuntimeException failure) {
        if (failure instanceof SpelEvaluationException spel) {
            notCached("its @CacheTtl or @CacheTags failed: " + spel.getMessageCode());
        } else {
            notCached(
                    "its @CacheTtl gave no time with a unit, or its @CacheTags no text of 1 to 200 characters, or one of them failed ("
                            + failure.getClass().getName() + ")");
        }
    }

    /** @param reason one of a few fixed texts, which quotes no value */
    void notCached(String reason) {
        if (logged.add(reason)) {
            log.warn(
                    "A call of {} is answered and not cached, because {}.",
                    ClassUtils.getQualifiedMethodName(method),
                    reason);
        }
    }
}

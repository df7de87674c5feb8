package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.cache.ValueType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** What a method returns: the type of the value in it, and how that is delivered. */
final class Result {
    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Mono", Result.class.getClassLoader());

    final ValueType type;
    final Style style;

    /** Runs a call, and returns what its caller expects. */
    interface Style {
        @Nullable
        Object run(Call call);
    }

    private Result(ResolvableType value, Style style) {
        type = ValueType.of(value);
        this.style = style;
    }

    static Result of(Method method, Class<?> targetClass) {
        Method specific = AopUtils.getMostSpecificMethod(method, targetClass);
        // A repository's interface says more than the generic class behind it.
        boolean implemented = method.getDeclaringClass().isAssignableFrom(targetClass);
        ResolvableType returned = implemented
                ? ResolvableType.forMethodReturnType(specific, targetClass)
                : ResolvableType.forMethodReturnType(method);
        Class<?> raw = method.getReturnType();
        if (raw == Optional.class) {
            return new Result(returned.getGeneric(0), new BlockingStyle(true));
        }
        if (raw == CompletableFuture.class || raw == CompletionStage.class) {
            return new Result(returned.getGeneric(0), new FutureStyle());
        }
        ReactiveAdapter adapter = reactiveAdapterOf(raw);
        if (adapter == null) {
            return new Result(returned, new BlockingStyle(false));
        }
        ResolvableType element = returned.getGeneric(0);
        return new Result(
                adapter.isMultiValue() ? ResolvableType.forClassWithGenerics(List.class, element) : element,
                new ReactiveStyle(adapter));
    }

    static @Nullable ReactiveAdapter reactiveAdapterOf(Class<?> type) {
        return REACTOR && !CompletionStage.class.isAssignableFrom(type)
                ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(type)
                : null;
    }
}

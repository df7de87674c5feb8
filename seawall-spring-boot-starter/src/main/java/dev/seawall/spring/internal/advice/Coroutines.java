package dev.seawall.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.WildcardType;
import kotlin.coroutines.Continuation;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.reactor.MonoKt;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Kotlin's suspending functions. To an advice, Spring shows one as a method that returns a {@link Mono}, or a {@link Flux}
 * for a {@code Flow}, and runs it in its caller's coroutine context when that is subscribed to.
 */
final class Coroutines {
    private static final String FLOW = "kotlinx.coroutines.flow.Flow";
    private static final boolean BRIDGE =
            ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", Coroutines.class.getClassLoader());

    private Coroutines() {}

    /** Returns the type that the function declares, which the JVM sees in its last parameter. */
    static ResolvableType resultOf(Method function, Class<?> targetClass) {
        ResolvableType continuation =
                ResolvableType.forMethodParameter(function, function.getParameterCount() - 1, targetClass);
        ResolvableType result = continuation.getGeneric(0);
        return result.getType() instanceof WildcardType wildcard && wildcard.getLowerBounds().length > 0
                ? ResolvableType.forType(
                        wildcard.getLowerBounds()[0],
                        ResolvableType.forClass(targetClass).as(function.getDeclaringClass()))
                : result;
    }

    /** Returns null if kotlinx-coroutines-reactor is missing, or if the function itself returns a publisher. */
    static @Nullable ReactiveAdapter adapterOf(ResolvableType result) {
        boolean flow = result.toClass().getName().equals(FLOW);
        return !BRIDGE || (!flow && ReturnType.reactiveAdapterOf(result.toClass()) != null)
                ? null
                : ReactiveAdapterRegistry.getSharedInstance().getAdapter(flow ? Flux.class : Mono.class);
    }

    /** Loaded only if the application has coroutines. */
    static final class Caller {
        private Caller() {}

        /** Runs a step where the function will run: on its dispatcher, with the thread-locals that its context carries. */
        static Mono<Void> run(MethodInvocation call, Runnable step) {
            Object[] arguments = call.getArguments();
            Continuation<?> caller = (Continuation<?>) requireNonNull(arguments[arguments.length - 1]);
            return MonoKt.mono(caller.getContext().minusKey(Job.Key), (scope, continuation) -> {
                        step.run();
                        return true;
                    })
                    .then();
        }
    }
}

package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.annotation.AnnotatedMethod;
import dev.seawall.spring.internal.cache.ValueType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** What a method returns: the type of the value in it, and how that is delivered. */
final class ReturnType {
    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Mono", ReturnType.class.getClassLoader());

    /** The type of the method's value, without a future or the like around it. */
    final ResolvableType value;

    /** The type that its entries hold. */
    final ValueType type;

    final Handler handler;

    /** Whether the method is a Kotlin suspending function, which Spring presents as returning a publisher. */
    final boolean suspends;

    /** Runs the calls of methods with one kind of return type. */
    interface Handler {
        @Nullable
        Object run(Call call);

        /** Runs a call of a {@code @CacheableEach} method. */
        @Nullable
        Object runByElement(Call call, Elements elements);
    }

    private ReturnType(ResolvableType value, Handler handler) {
        this(value, handler, false);
    }

    private ReturnType(ResolvableType value, Handler handler, boolean suspends) {
        this(value, ValueType.of(value), handler, suspends);
    }

    private ReturnType(ResolvableType value, ValueType type, Handler handler, boolean suspends) {
        this.value = value;
        this.suspends = suspends;
        this.type = type;
        this.handler = handler;
    }

    /** Returns this for a method whose value is cached row by row. */
    ReturnType storing(ResolvableType row) {
        return new ReturnType(value, ValueType.of(row), handler, suspends);
    }

    /** Returns this for a method that tags its entries. */
    ReturnType tagged() {
        return new ReturnType(value, type.tagged(), handler, suspends);
    }

    static ReturnType of(Method method, Class<?> targetClass) {
        Method specific = new AnnotatedMethod(method, targetClass).implementation();
        // A Spring Data repository's class does not implement its interface, so the interface has the real type.
        boolean implemented = method.getDeclaringClass().isAssignableFrom(targetClass);
        if (KotlinDetector.isSuspendingFunction(method)) {
            return ofSuspending(Coroutines.resultOf(specific, targetClass));
        }
        ResolvableType returned = implemented
                ? ResolvableType.forMethodReturnType(specific, targetClass)
                : ResolvableType.forMethodReturnType(method);
        Class<?> raw = method.getReturnType();
        if (raw == Optional.class) {
            return new ReturnType(returned.getGeneric(0), new BlockingHandler(true));
        }
        if (raw == CompletableFuture.class || raw == CompletionStage.class) {
            return new ReturnType(returned.getGeneric(0), new FutureHandler());
        }
        ReactiveAdapter adapter = reactiveAdapterOf(raw);
        if (adapter == null) {
            return new ReturnType(returned, new BlockingHandler(false));
        }
        return new ReturnType(valueOf(adapter, returned.getGeneric(0)), new ReactiveHandler(adapter));
    }

    private static ReturnType ofSuspending(ResolvableType declared) {
        ReactiveAdapter adapter = Coroutines.adapterOf(declared);
        if (adapter == null) {
            return new ReturnType(ResolvableType.forClass(Object.class), new BlockingHandler(false));
        }
        ResolvableType element = adapter.isMultiValue() ? declared.getGeneric(0) : declared;
        return new ReturnType(valueOf(adapter, element), new ReactiveHandler(adapter), true);
    }

    private static ResolvableType valueOf(ReactiveAdapter adapter, ResolvableType element) {
        return adapter.isMultiValue() ? ResolvableType.forClassWithGenerics(List.class, element) : element;
    }

    static @Nullable ReactiveAdapter reactiveAdapterOf(Class<?> type) {
        return REACTOR && !CompletionStage.class.isAssignableFrom(type)
                ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(type)
                : null;
    }
}

package dev.seawall.spring.internal.advice;

import static dev.seawall.spring.internal.cache.ContextPropagator.inContext;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.spring.Locked;
import dev.seawall.spring.internal.cache.ContextPropagator;
import dev.seawall.spring.internal.cache.Keys;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;

/** Runs {@link Locked} methods under their lock. */
public final class LockInterceptor implements MethodInterceptor {
    /** Inside Spring Security's advice, and outside that of transactions and caches unless they are given an order. */
    private static final int ORDER = Ordered.LOWEST_PRECEDENCE - 1000;

    private final ConfigurableBeanFactory beans;
    private final SingletonSupplier<Seawall> seawall;
    private final ContextPropagator callers;
    private final ParameterNameDiscoverer parameterNames = new DefaultParameterNameDiscoverer();
    private final Map<MethodClassKey, Spec> specs = new ConcurrentHashMap<>();

    private record Spec(
            Method method,
            Expression key,
            Duration timeout,
            Duration lease,
            @Nullable ReactiveAdapter adapter) {}

    public LockInterceptor(ConfigurableBeanFactory beans) {
        this.beans = beans;
        callers = new ContextPropagator(beans);
        seawall = SingletonSupplier.of(() -> beans.getBean(Seawall.class));
    }

    public Advisor advisor() {
        DefaultPointcutAdvisor advisor =
                new DefaultPointcutAdvisor(new AnnotationMatchingPointcut(null, Locked.class, true), this);
        advisor.setOrder(ORDER);
        return advisor;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = requireNonNull(invocation.getThis());
        Spec spec = specOf(invocation.getMethod(), AopUtils.getTargetClass(target));
        Supplier<List<String>> naming = () -> namesOf(spec, target, invocation.getArguments());
        List<String> names = naming.get();
        if (names.isEmpty()) {
            return invocation.proceed();
        }
        Function<List<String>, SeawallLock> locks =
                some -> seawall.obtain().locks(some).withLease(spec.lease());
        SeawallLock lock = locks.apply(names);
        ReactiveAdapter adapter = spec.adapter();
        if (adapter == null) {
            return lock.call(spec.timeout(), work(invocation));
        }
        Runnable check = () -> Assert.state(
                names.equals(naming.get()),
                () -> ClassUtils.getQualifiedMethodName(spec.method())
                        + " was to run on another thread, where its lock has another name."
                        + " Define a TaskDecorator bean that carries the thread-locals, and leave the arguments unchanged.");
        return Reactive.locked(
                adapter,
                new ReactiveLocks(locks, spec.timeout()),
                names,
                callers.capture(),
                (ProxyMethodInvocation) invocation,
                check);
    }

    @SuppressWarnings("NullAway") // It does not see that the type argument is nullable.
    private static SeawallLock.Work<@Nullable Object, Exception> work(MethodInvocation invocation) {
        return held -> proceed(invocation);
    }

    private static @Nullable Object proceed(MethodInvocation invocation) throws Exception {
        try {
            return ExposeInvocationInterceptor.INSTANCE.invoke(invocation);
        } catch (Throwable failure) {
            ReflectionUtils.rethrowException(failure);
            throw new AssertionError(failure);
        }
    }

    private Spec specOf(Method invoked, Class<?> targetClass) {
        return specs.computeIfAbsent(new MethodClassKey(invoked, targetClass), key -> {
            Method method = AopUtils.getMostSpecificMethod(invoked, targetClass);
            Locked locked = AnnotatedElementUtils.findMergedAnnotation(method, Locked.class);
            if (locked == null) {
                locked = requireNonNull(AnnotatedElementUtils.findMergedAnnotation(invoked, Locked.class));
            }
            return new Spec(
                    method,
                    new SpelExpressionParser().parseExpression(locked.key()),
                    duration(locked.timeout()),
                    duration(locked.lease()),
                    adapterOf(invoked, targetClass));
        });
    }

    private static @Nullable ReactiveAdapter adapterOf(Method method, Class<?> targetClass) {
        if (!KotlinDetector.isSuspendingFunction(method)) {
            return ReturnType.reactiveAdapterOf(method.getReturnType());
        }
        ReactiveAdapter adapter = Coroutines.adapterOf(Coroutines.resultOf(method, targetClass));
        if (adapter == null) {
            throw new IllegalStateException(
                    "@Locked cannot tell when " + ClassUtils.getQualifiedMethodName(method)
                            + " ends. A suspending function needs kotlinx-coroutines-reactor, and must not return a Mono or a Flux.");
        }
        return adapter;
    }

    private Duration duration(String text) {
        return DurationStyle.detectAndParse(requireNonNullElse(beans.resolveEmbeddedValue(text), text));
    }

    private List<String> namesOf(Spec spec, Object target, Object[] arguments) {
        MethodBasedEvaluationContext context =
                new MethodBasedEvaluationContext(target, spec.method(), arguments, parameterNames);
        context.setBeanResolver(new BeanFactoryResolver(beans));
        Object key = spec.key().getValue(context);
        return keysIn(key).stream().map(each -> nameOf(each, spec)).toList();
    }

    private static Collection<?> keysIn(@Nullable Object key) {
        if (ObjectUtils.isArray(key) && !(key instanceof byte[])) {
            return Arrays.asList(ObjectUtils.toObjectArray(key));
        }
        return key instanceof Collection<?> several ? several : Collections.singleton(key);
    }

    private static String nameOf(@Nullable Object key, Spec spec) {
        if (key != null && Keys.normalize(key) instanceof String name) {
            return name;
        }
        throw new IllegalArgumentException(
                "The key of @Locked on " + ClassUtils.getQualifiedMethodName(spec.method()) + " gave "
                        + (key == null ? "null" : "a " + key.getClass().getName())
                        + ". It must give a string, a number, a UUID or an enum. Parameter names need the compiler's -parameters.");
    }

    /** Loaded only if the application has Reactor. */
    private static final class Reactive {
        static Object locked(
                ReactiveAdapter adapter,
                ReactiveLocks locks,
                List<String> names,
                Executor context,
                ProxyMethodInvocation invocation,
                Runnable check) {
            Flux<Object> method = Flux.defer(() -> publisherOf(adapter, invocation));
            Mono<Void> checked = KotlinDetector.isSuspendingFunction(invocation.getMethod())
                    ? Coroutines.Caller.run(invocation, check)
                    : Mono.fromRunnable(check);
            // Never on the subscriber's thread, which the decorator may clear.
            Flux<Object> work = Flux.<Object>from(subscriber -> {
                        try {
                            inContext(context, () -> checked.thenMany(method).subscribeWith(subscriber));
                        } catch (RuntimeException ofDecorator) {
                            Operators.error(subscriber, ofDecorator);
                        }
                    })
                    .subscribeOn(Schedulers.boundedElastic());
            Flux<Object> locked = locks.around(names, work);
            return adapter.fromPublisher(adapter.isMultiValue() ? locked : locked.singleOrEmpty());
        }

        private static Flux<Object> publisherOf(ReactiveAdapter adapter, ProxyMethodInvocation invocation) {
            try {
                return Flux.from(adapter.toPublisher(proceed(invocation.invocableClone())));
            } catch (Exception failure) {
                return Flux.error(failure);
            }
        }
    }
}

package dev.seawall.spring.internal.advice;

import static dev.seawall.spring.internal.cache.CallersContext.inContext;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.seawall.HeldLock;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.spring.Locked;
import dev.seawall.spring.internal.cache.CallersContext;
import dev.seawall.spring.internal.cache.Keys;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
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
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Runs {@link Locked} methods under their lock. */
public final class LockInterceptor implements MethodInterceptor {
    /** Inside Spring Security's advice, and outside that of transactions and caches unless they are given an order. */
    private static final int ORDER = Ordered.LOWEST_PRECEDENCE - 1000;

    private final ConfigurableBeanFactory beans;
    private final SingletonSupplier<Seawall> seawall;
    private final CallersContext callers;
    private final ParameterNameDiscoverer parameterNames = new DefaultParameterNameDiscoverer();
    private final Map<MethodClassKey, Spec> specs = new ConcurrentHashMap<>();

    private record Spec(Method method, Expression key, Duration timeout, Duration lease) {}

    public LockInterceptor(ConfigurableBeanFactory beans) {
        this.beans = beans;
        callers = new CallersContext(beans);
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
        SeawallLock lock = seawall.obtain().locks(names).withLease(spec.lease());
        ReactiveAdapter adapter =
                Result.reactiveAdapterOf(invocation.getMethod().getReturnType());
        if (adapter != null) {
            return Reactive.locked(adapter, lock, spec.timeout(), callers.capture(), () -> {
                Assert.state(
                        names.equals(naming.get()),
                        () -> ClassUtils.getQualifiedMethodName(spec.method())
                                + " was to run on another thread, where its lock has another name."
                                + " Define a TaskDecorator bean that carries the thread-locals, and leave the arguments unchanged.");
                return proceed(((ProxyMethodInvocation) invocation).invocableClone());
            });
        }
        return lock.call(spec.timeout(), work(invocation));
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
                    duration(locked.lease()));
        });
    }

    private Duration duration(String text) {
        return DurationStyle.detectAndParse(requireNonNullElse(beans.resolveEmbeddedValue(text), text));
    }

    private List<String> namesOf(Spec spec, Object target, Object[] arguments) {
        MethodBasedEvaluationContext context =
                new MethodBasedEvaluationContext(target, spec.method(), arguments, parameterNames);
        context.setBeanResolver(new BeanFactoryResolver(beans));
        Object key = spec.key().getValue(context);
        Collection<?> keys = key instanceof Collection<?> several ? several : Collections.singleton(key);
        return keys.stream().map(each -> nameOf(each, spec)).toList();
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
                SeawallLock lock,
                Duration timeout,
                Executor context,
                Callable<@Nullable Object> method) {
            Mono<HeldLock> acquired = Mono.fromFuture(() -> lock.acquireAsync(timeout))
                    .doOnDiscard(
                            HeldLock.class,
                            tooLate -> release(tooLate).onErrorComplete().subscribe());
            // Never on the subscriber's thread, which the decorator may clear.
            Flux<Object> work = Flux.defer(() -> inContext(context, () -> publisherOf(adapter, method)))
                    .subscribeOn(Schedulers.boundedElastic());
            return adapter.fromPublisher(
                    adapter.isMultiValue()
                            ? Flux.usingWhen(
                                    acquired,
                                    held -> work.concatWith(release(held).then(Mono.empty())),
                                    Reactive::release)
                            : Mono.usingWhen(
                                    acquired,
                                    held -> work.concatWith(release(held).then(Mono.empty()))
                                            .singleOrEmpty(),
                                    Reactive::release));
        }

        private static Flux<Object> publisherOf(ReactiveAdapter adapter, Callable<@Nullable Object> method) {
            try {
                return Flux.from(adapter.toPublisher(method.call()));
            } catch (Exception failure) {
                return Flux.error(failure);
            }
        }

        /** A second release does nothing. The first is part of the result, so that a loss reaches the caller as it is. */
        private static Mono<Void> release(HeldLock held) {
            return Mono.fromFuture(held::closeAsync, true);
        }
    }
}

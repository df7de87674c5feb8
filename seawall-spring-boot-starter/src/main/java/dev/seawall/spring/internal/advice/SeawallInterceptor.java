package dev.seawall.spring.internal.advice;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.internal.cache.CacheDefinition;
import dev.seawall.spring.internal.cache.ContextPropagator;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.cache.RollbackTracker;
import dev.seawall.spring.internal.cache.ValueType;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.SimpleKeyGenerator;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs a {@code @Cacheable} method as a loader, and one that puts or evicts inside a write. Keys, conditions and cache
 * resolution are Spring's own, and a call that uses none of Seawall's caches is left to Spring altogether.
 *
 * <p>This is the only class that uses the protected API of Spring's cache advice. The rest see {@link Declaration} and
 * {@link Operation}.
 */
@SuppressWarnings("serial")
public final class SeawallInterceptor extends CacheInterceptor {
    private static final Logger log = LoggerFactory.getLogger(SeawallInterceptor.class);
    private static final Pattern RESULT = Pattern.compile("#\\s*result\\b");

    private final transient Map<MethodClassKey, CachedMethod> methods = new ConcurrentHashMap<>();
    private final transient DeferredEvictions deferred = new DeferredEvictions();
    private final transient SingletonSupplier<NamedCaches> caches;
    final transient RunningLoads running = new RunningLoads();
    final transient SingletonSupplier<SpringTransactions> transactions;
    final transient SingletonSupplier<RollbackTracker> rollbacks;
    final transient ContextPropagator context;
    private volatile boolean started;

    SeawallInterceptor(CacheInterceptor original, BeanFactory beans) {
        configure(original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
        setCacheOperationSource(original.getCacheOperationSource());
        setBeanFactory(beans);
        caches = SingletonSupplier.of(() -> beans.getBean(NamedCaches.class));
        transactions = SingletonSupplier.of(() -> beans.getBean(SpringTransactions.class));
        rollbacks = SingletonSupplier.of(() -> beans.getBean(RollbackTracker.class));
        context = new ContextPropagator(beans);
    }

    @Override
    public void afterSingletonsInstantiated() {
        super.afterSingletonsInstantiated();
        var unused = caches.obtain();
        started = true;
        deferred.run(this::callOf);
    }

    /** Returns whether beans are still being initialized. Spring ignores its annotations then, so they must not fail. */
    boolean isStarting() {
        return !started;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        if (invocation.getThis() == null || !(invocation instanceof ProxyMethodInvocation repeatable)) {
            return super.invoke(invocation);
        }
        boolean starting = isStarting();
        if (!starting && !caches.obtain().isInUse()) {
            return super.invoke(invocation);
        }
        Call call = starting ? earlyCallOf(repeatable) : callOf(repeatable);
        if (call == null || !call.isForSeawall()) {
            return starting ? invocation.proceed() : super.invoke(invocation);
        }
        if (call.comesAfterClose()) {
            if (!call.writes.isEmpty()) {
                log.error(
                        "{} was called after Seawall had closed. It runs, but other nodes may serve the old value until its TTL.",
                        invocation.getMethod());
            }
            return invocation.proceed();
        }
        try {
            return call.run();
        } catch (CacheOperationInvoker.ThrowableWrapper thrown) {
            throw thrown.getOriginal();
        }
    }

    @Override
    protected Collection<? extends Cache> getCaches(
            CacheOperationInvocationContext<CacheOperation> call, CacheResolver resolver) {
        return NamedCaches.targetsOf(
                super.getCaches(call, resolver),
                call.getOperation() instanceof CacheEvictOperation eviction && eviction.isCacheWide());
    }

    private Call callOf(ProxyMethodInvocation invocation) {
        Object target = requireNonNull(invocation.getThis());
        CachedMethod cachedMethod = cachedMethodOf(invocation.getMethod(), AopProxyUtils.ultimateTargetClass(target));
        return new Call(this, cachedMethod, invocation, target);
    }

    /**
     * Binds a call during the start. Returns null if its cache or key needs a bean that does not exist yet, such as the
     * caller.
     */
    private @Nullable Call earlyCallOf(ProxyMethodInvocation invocation) {
        try {
            super.afterSingletonsInstantiated();
            Call call = callOf(invocation);
            call.readTargets().stream()
                    .filter(target -> target.cache() instanceof NamedCache)
                    .forEach(Target::viewKey);
            return call;
        } catch (RuntimeException tooEarly) {
            log.debug("{} runs without its cache during the start", invocation.getMethod(), tooEarly);
            Class<?> targetClass = AopProxyUtils.ultimateTargetClass(requireNonNull(invocation.getThis()));
            if (!operationsOf(invocation.getMethod(), targetClass).stream()
                    .allMatch(CacheableOperation.class::isInstance)) {
                deferred.add(invocation);
            }
            return null;
        }
    }

    /** Calls the action with each cache that the bean's methods fill by name, and the type that they store in it. */
    public void forEachDeclaration(Object proxy, BiConsumer<String, ValueType> action) {
        Class<?> targetClass = AopProxyUtils.ultimateTargetClass(proxy);
        Stream.concat(Stream.of(targetClass), Stream.of(((Advised) proxy).getProxiedInterfaces()))
                .flatMap(type -> Stream.of(
                        ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)))
                .forEach(method -> operationsOf(method, targetClass).stream()
                        .filter(operation -> !(operation instanceof CacheEvictOperation))
                        .filter(operation ->
                                !hasText(operation.getCacheManager()) && !hasText(operation.getCacheResolver()))
                        .flatMap(operation -> operation.getCacheNames().stream())
                        .forEach(name -> action.accept(name, ReturnType.of(method, targetClass).type)));
    }

    private CachedMethod cachedMethodOf(Method method, Class<?> targetClass) {
        MethodClassKey key = new MethodClassKey(method, targetClass);
        CachedMethod cachedMethod = methods.get(key);
        if (cachedMethod == null) {
            // Not under the map's lock: this may create the beans of key generators and resolvers.
            List<Declaration> declarations = operationsOf(method, targetClass).stream()
                    .map(operation -> new Declaration(operation, method, targetClass))
                    .toList();
            cachedMethod = CachedMethod.of(method, targetClass, declarations);
            methods.put(key, cachedMethod);
        }
        return cachedMethod;
    }

    private Collection<CacheOperation> operationsOf(Method method, Class<?> targetClass) {
        return requireNonNullElse(
                requireNonNull(getCacheOperationSource()).getCacheOperations(method, targetClass), List.of());
    }

    /** One annotation of a method. */
    final class Declaration {
        final CacheOperation operation;
        final boolean keyNeedsResult;
        final boolean conditionNeedsResult;
        private final CacheOperationMetadata metadata;

        /** Whether Spring's default generator makes the key from all the arguments. */
        private final boolean hasDefaultKey;

        private Declaration(CacheOperation operation, Method method, Class<?> targetClass) {
            this.operation = operation;
            keyNeedsResult = RESULT.matcher(operation.getKey()).find();
            conditionNeedsResult = RESULT.matcher(operation.getCondition()).find();
            metadata = getCacheOperationMetadata(operation, method, targetClass);
            hasDefaultKey = !hasText(operation.getKey())
                    && !hasText(operation.getKeyGenerator())
                    && getKeyGenerator().getClass() == SimpleKeyGenerator.class
                    && !KotlinDetector.isSuspendingFunction(method);
        }

        Operation bind(Object[] arguments, Object target) {
            // Advice further out may reuse its array, and keyArguments must keep matching the key.
            return new Operation(this, hasDefaultKey && arguments.length > 1 ? arguments.clone() : arguments, target);
        }
    }

    /** One annotation in one call, with its caches resolved. It evaluates its condition once. */
    final class Operation extends CacheOperationContext {
        final Declaration declaration;

        /** The key prefixes, which are read at once because they may depend on the caller's thread-locals. */
        private Map<Cache, Supplier<String>> prefixes = Map.of();

        private Operation(Declaration declaration, Object[] arguments, Object target) {
            super(declaration.metadata, arguments, target);
            this.declaration = declaration;
            for (Cache cache : getCaches()) {
                Supplier<String> prefix = cache instanceof NamedCache ours ? prefixNow(ours.definition()) : null;
                if (prefix != null) {
                    prefixes = new HashMap<>(prefixes);
                    prefixes.put(cache, prefix);
                }
            }
        }

        /** A failure is thrown only when the key is needed. For a put or an eviction, Spring needs it after the method. */
        private static @Nullable Supplier<String> prefixNow(CacheDefinition definition) {
            try {
                String prefix = definition.prefix().get();
                return prefix == null ? null : () -> prefix;
            } catch (RuntimeException failure) {
                return () -> {
                    throw failure;
                };
            }
        }

        @Nullable
        String prefixOf(Cache cache) {
            Supplier<String> prefix = prefixes.isEmpty() ? null : prefixes.get(cache);
            return prefix == null ? null : prefix.get();
        }

        /** Returns the arguments in this operation's {@code SimpleKey}, or null if only the key itself can tell. */
        @Nullable
        Object @Nullable [] keyArguments() {
            // A single argument is the key, and may be a SimpleKey of other arguments.
            return declaration.hasDefaultKey && getArgs().length != 1 ? getArgs() : null;
        }

        Collection<? extends Cache> caches() {
            return getCaches();
        }

        boolean applies(@Nullable Object result) {
            return isConditionPassing(result);
        }

        boolean shouldStore(@Nullable Object value) {
            return canPutToCache(value);
        }

        boolean isEarly() {
            return getOperation() instanceof CacheEvictOperation eviction && eviction.isBeforeInvocation();
        }

        List<Target> targets(@Nullable Object result) {
            return targetsAt(key(result));
        }

        List<Target> targetsAt(Object key) {
            List<Target> targets = new ArrayList<>(1);
            for (Cache cache : caches()) {
                targets.add(new Target(this, cache, key));
            }
            return targets;
        }

        Object key(@Nullable Object result) {
            if (getOperation() instanceof CacheEvictOperation eviction && eviction.isCacheWide()) {
                return Target.ALL;
            }
            Object key = generateKey(result);
            if (key == null) {
                throw new IllegalArgumentException(
                        "Null key returned for cache operation [" + getOperation()
                                + "]. If you are using named parameters, ensure that the compiler uses the '-parameters' flag.");
            }
            return key;
        }
    }
}

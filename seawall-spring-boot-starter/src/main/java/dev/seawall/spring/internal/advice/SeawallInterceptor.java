package dev.seawall.spring.internal.advice;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.springframework.util.StringUtils.hasText;

import dev.seawall.Seawall;
import dev.seawall.spring.SeawallCacheManager;
import dev.seawall.spring.internal.annotation.AnnotatedMethod;
import dev.seawall.spring.internal.annotation.AnnotationSource;
import dev.seawall.spring.internal.annotation.BeanMethods;
import dev.seawall.spring.internal.annotation.Bindings;
import dev.seawall.spring.internal.annotation.ElementOperation;
import dev.seawall.spring.internal.annotation.SharedEntries;
import dev.seawall.spring.internal.cache.CacheDefinition;
import dev.seawall.spring.internal.cache.ContextPropagator;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.cache.RollbackTracker;
import dev.seawall.spring.internal.cache.ValueType;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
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
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.cache.interceptor.SimpleKeyGenerator;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;
import org.springframework.core.env.Environment;
import org.springframework.util.ObjectUtils;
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
    private final transient SingletonSupplier<List<String>> nodeBeans;
    final transient TagWriters tagWriters = new TagWriters();
    final transient RunningLoads running = new RunningLoads();
    final transient SingletonSupplier<SpringTransactions> transactions;
    final transient SingletonSupplier<RollbackTracker> rollbacks;
    final transient ContextPropagator context;
    private final transient ConfigurableListableBeanFactory beans;
    private volatile boolean started;

    /** Whether any bean has one of Seawall's own annotations, which need this advice whoever provides the caches. */
    private volatile boolean hasOwnAnnotations;

    private volatile boolean mayUseRedis;

    /** Null until all beans exist. */
    private transient volatile @Nullable SharedEntries shared;

    SeawallInterceptor(CacheInterceptor original, ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        configure(original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
        setCacheOperationSource(original.getCacheOperationSource());
        setBeanFactory(beans);
        caches = SingletonSupplier.of(() -> beans.getBean(NamedCaches.class));
        nodeBeans = SingletonSupplier.of(() -> List.of(beans.getBeanNamesForType(Seawall.class, false, false)));
        transactions = SingletonSupplier.of(() -> beans.getBean(SpringTransactions.class));
        rollbacks = SingletonSupplier.of(() -> beans.getBean(RollbackTracker.class));
        context = new ContextPropagator(beans);
        mayUseRedis =
                "redis".equalsIgnoreCase(beans.getBean(Environment.class).getProperty("spring.cache.type", "redis"));
    }

    @Override
    public void afterSingletonsInstantiated() {
        super.afterSingletonsInstantiated();
        var unused = caches.obtain();
        shared = checkAnnotations();
        methods.clear();
        started = true;
        deferred.run(this::callOf);
    }

    CacheOperationSource sourceForPointcut() {
        return new AnnotationSource(requireNonNull(getCacheOperationSource()), () -> hasOwnAnnotations = true);
    }

    /** Stops the start if one of Seawall's annotations is misused. */
    private SharedEntries checkAnnotations() {
        SharedEntries entries = new SharedEntries();
        List<AnnotatedMethod> all = BeanMethods.of(beans);
        if (all.stream().noneMatch(AnnotatedMethod::isAnnotated)) {
            return entries;
        }
        boolean needsNames = getCacheResolver() instanceof SimpleCacheResolver resolver
                && resolver.getClass() == SimpleCacheResolver.class;
        for (AnnotatedMethod each : all) {
            if (each.isAnnotated()
                    || !operationsOf(each.method(), each.targetClass()).isEmpty()) {
                Signature signature = signatureOf(each.method(), each.targetClass());
                signature.own().operations().forEach(operation -> operation.checkCacheNames(needsNames));
                entries.add(
                        each,
                        signature.springs(),
                        signature.own(),
                        signature.result().type.type());
                if (signature.operations().stream().anyMatch(this::namesSeawallsManager)) {
                    mayUseRedis = true;
                }
            }
        }
        entries.check();
        return entries;
    }

    private boolean namesSeawallsManager(CacheOperation operation) {
        return hasText(operation.getCacheManager())
                && beans.containsBean(operation.getCacheManager())
                && beans.isTypeMatch(operation.getCacheManager(), SeawallCacheManager.class);
    }

    private boolean hasBulkReader(CacheOperation read) {
        SharedEntries known = shared;
        return known == null ? hasOwnAnnotations : known.hasBulkReader(read);
    }

    /** Returns false if the application caches elsewhere or not at all, so that it must not connect to Redis for a tag. */
    boolean mayHaveTags() {
        return mayUseRedis
                || caches.obtain().isInUse()
                || nodeBeans.obtain().stream().anyMatch(beans::containsSingleton);
    }

    Seawall node() {
        return caches.obtain().seawall();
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
        if (!starting && !caches.obtain().isInUse() && !hasOwnAnnotations) {
            return super.invoke(invocation);
        }
        Call call = starting ? earlyCallOf(repeatable) : callOf(repeatable);
        if (call == null || !call.isForSeawall()) {
            return starting ? invocation.proceed() : super.invoke(invocation);
        }
        if (call.comesAfterClose()) {
            if (call.isWrite()) {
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
            if (call.cachedMethod.own().read() != null) {
                var unused = Elements.of(call);
            } else {
                call.readTargets().stream()
                        .filter(target -> target.cache() instanceof NamedCache)
                        .forEach(Target::viewKey);
            }
            var unusedNode = call.node();
            return call;
        } catch (RuntimeException tooEarly) {
            log.debug("{} runs without its cache during the start", invocation.getMethod(), tooEarly);
            Class<?> targetClass = AopProxyUtils.ultimateTargetClass(requireNonNull(invocation.getThis()));
            if (new AnnotatedMethod(invocation.getMethod(), targetClass).evicts()
                    || !operationsOf(invocation.getMethod(), targetClass).stream()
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
                .filter(type -> !Proxy.isProxyClass(type))
                .flatMap(type -> Stream.of(
                        ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)))
                .filter(method -> !operationsOf(method, targetClass).isEmpty()
                        || new AnnotatedMethod(method, targetClass).isAnnotated())
                .map(method -> signatureOf(method, targetClass))
                .forEach(signature -> signature.operations().stream()
                        .filter(operation -> !(operation instanceof CacheEvictOperation))
                        .filter(operation ->
                                !hasText(operation.getCacheManager()) && !hasText(operation.getCacheResolver()))
                        .flatMap(operation -> operation.getCacheNames().stream())
                        .forEach(name -> action.accept(name, signature.result().type)));
    }

    private CachedMethod cachedMethodOf(Method method, Class<?> targetClass) {
        MethodClassKey key = new MethodClassKey(method, targetClass);
        CachedMethod cachedMethod = methods.get(key);
        if (cachedMethod == null) {
            // Not under the map's lock: this may create the beans of key generators and resolvers.
            Signature signature = signatureOf(method, targetClass);
            List<Declaration> declarations = Stream.concat(
                            signature.springs().stream().map(each -> new Declaration(each, null, method, targetClass)),
                            signature.own().operations().stream()
                                    .map(each -> new Declaration(each.operation(), each, method, targetClass)))
                    .toList();
            cachedMethod =
                    CachedMethod.of(method, signature.result(), signature.own(), declarations, this::hasBulkReader);
            methods.put(key, cachedMethod);
        }
        return cachedMethod;
    }

    private Signature signatureOf(Method method, Class<?> targetClass) {
        return Signature.of(new AnnotatedMethod(method, targetClass), operationsOf(method, targetClass), beans);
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

        /** Null for one of Spring's annotations. */
        private final @Nullable ElementOperation byElement;

        private final KeyGenerator keyGenerator;

        private Declaration(
                CacheOperation operation, @Nullable ElementOperation byElement, Method method, Class<?> targetClass) {
            this.operation = operation;
            this.byElement = byElement;
            keyGenerator = hasText(operation.getKeyGenerator())
                    ? getBean(operation.getKeyGenerator(), KeyGenerator.class)
                    : getKeyGenerator();
            keyNeedsResult = byElement != null
                    ? byElement.needsResult()
                    : RESULT.matcher(operation.getKey()).find();
            conditionNeedsResult = RESULT.matcher(operation.getCondition()).find();
            metadata = getCacheOperationMetadata(operation, method, targetClass);
            hasDefaultKey = byElement == null
                    && !hasText(operation.getKey())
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

        /** Unlike in {@link #getArgs}, varargs are not spread here. */
        private final Object[] arguments;

        /** The key prefixes, which are read at once because they may depend on the caller's thread-locals. */
        private Map<Cache, Supplier<String>> prefixes = Map.of();

        private Operation(Declaration declaration, Object[] arguments, Object target) {
            super(declaration.metadata, arguments, target);
            this.declaration = declaration;
            this.arguments = arguments;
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
            return declaration.byElement == null
                    ? isConditionPassing(result)
                    : declaration.byElement.applies(bindings(result));
        }

        boolean shouldStore(@Nullable Object value) {
            return canPutToCache(value);
        }

        boolean isByElement() {
            return declaration.byElement != null;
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
            Object key =
                    declaration.byElement == null ? generateKey(result) : keysOfElements(declaration.byElement, result);
            if (key == null) {
                throw new IllegalArgumentException(
                        "Null key returned for cache operation [" + getOperation()
                                + "]. If you are using named parameters, ensure that the compiler uses the '-parameters' flag.");
            }
            return key;
        }

        /**
         * An element without a key, such as a row that is yet to be inserted, has no entry. One whose key fails must not keep
         * the others from being evicted.
         */
        private Target.Several keysOfElements(ElementOperation byElement, @Nullable Object result) {
            List<@Nullable Object> elements = byElement.elementsOf(bindings(result));
            List<Object> keys = new ArrayList<>();
            RuntimeException first = null;
            for (Object element : elements == null ? List.of() : elements) {
                try {
                    Object key = keyOf(element, result);
                    if (key != null) {
                        keys.add(key);
                    }
                } catch (RuntimeException failure) {
                    first = requireNonNullElse(first, failure);
                }
            }
            return new Target.Several(keys, first);
        }

        /** Returns the key of one element, or null if it has none. */
        @Nullable
        Object keyOf(@Nullable Object element, @Nullable Object result) {
            return requireNonNull(declaration.byElement)
                    .keyOf(bindings(result).withElement(element), declaration.keyGenerator);
        }

        private Bindings bindings(@Nullable Object result) {
            return new Bindings(getTarget(), arguments, null, ObjectUtils.unwrapOptional(result));
        }
    }
}

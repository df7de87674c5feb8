package dev.seawall.spring.internal.advice;

import dev.seawall.Seawall;
import dev.seawall.spring.internal.advice.SeawallInterceptor.Declaration;
import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.annotation.Bindings;
import dev.seawall.spring.internal.annotation.EntryOptions;
import dev.seawall.spring.internal.cache.CallerThread;
import dev.seawall.spring.internal.cache.ContextPropagator;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.RollbackTracker;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.util.ClassUtils;

/** One call of an annotated method. The method may run not at all, later, on another thread, or again for a refresh. */
final class Call {
    final SeawallInterceptor advice;
    final CachedMethod cachedMethod;
    final ProxyMethodInvocation invocation;
    final List<Operation> reads;
    final List<Operation> writes;

    /** Null unless the method has an {@code @EvictTags} that can evict anything. */
    final @Nullable EvictedTags evictedTags;

    private final Object target;
    private final @Nullable CallerContext context;
    private final Map<Operation, @Nullable PrecomputedKey> precomputedKeys;
    private final CallerThread callerThread = new CallerThread();
    private final long began;
    private volatile boolean sawUncommittedRows;

    /** Watches for rollbacks since the method last began to run. An asynchronous result may still be pending. */
    private volatile RollbackTracker.@Nullable Watch rollbacks;

    private record CallerContext(Thread thread, Executor executor) {}

    Call(SeawallInterceptor advice, CachedMethod cachedMethod, ProxyMethodInvocation invocation, Object target) {
        this.advice = advice;
        this.cachedMethod = cachedMethod;
        this.invocation = invocation;
        this.target = target;
        cachedMethod.own().evictions().forEach(eviction -> eviction.makeRepeatable(invocation.getArguments()));
        reads = bind(cachedMethod.reads());
        writes = bind(cachedMethod.writes());
        context = cachedMethod.own().readsContext()
                ? new CallerContext(Thread.currentThread(), advice.context.capture())
                : null;
        evictedTags =
                cachedMethod.own().evictedTags().isEmpty() || !advice.mayHaveTags() ? null : new EvictedTags(this);
        began = isWrite() ? System.nanoTime() : 0;
        precomputedKeys = writes.isEmpty() ? Map.of() : new HashMap<>();
        for (Operation operation : writes) {
            precomputedKeys.put(operation, PrecomputedKey.of(bind(operation.declaration)));
        }
    }

    private List<Operation> bind(List<Declaration> declarations) {
        return switch (declarations.size()) {
            case 0 -> List.of();
            case 1 -> List.of(bind(declarations.get(0)));
            default -> declarations.stream().map(this::bind).toList();
        };
    }

    Operation bind(Declaration declaration) {
        return declaration.bind(invocation.getArguments(), target);
    }

    Bindings bindings() {
        return Bindings.of(target, invocation.getArguments());
    }

    boolean isWrite() {
        return !writes.isEmpty() || evictedTags != null;
    }

    boolean isForSeawall() {
        if (cachedMethod.isLeftToSpring()
                || (cachedMethod.isSync() && reads.get(0).caches().size() > 1)) {
            return false;
        }
        return firstCacheOf(reads) != null
                || firstCacheOf(writes) != null
                || !cachedMethod.own().isEmpty();
    }

    /** Returns null if the call needs none, because all its caches are of other providers. */
    @Nullable
    Seawall node() {
        NamedCache any = firstCacheOf(writes);
        any = any != null ? any : firstCacheOf(reads);
        if (any != null) {
            return any.seawall();
        }
        return evictedTags == null ? null : advice.node();
    }

    /** Returns whether the node has closed, and no STRONG cache forbids the method to run without it. */
    boolean comesAfterClose() {
        Seawall node = node();
        return node != null
                && !node.isOpen()
                && writes.stream()
                        .flatMap(write -> write.caches().stream())
                        .noneMatch(cache -> cache instanceof NamedCache ours && ours.isStrong());
    }

    static @Nullable NamedCache firstCacheOf(List<Operation> operations) {
        for (Operation operation : operations) {
            for (Cache cache : operation.caches()) {
                if (cache instanceof NamedCache ours) {
                    return ours;
                }
            }
        }
        return null;
    }

    /** Returns the caches and keys to look in, in order. A {@code @Cacheable} whose condition fails adds none. */
    List<Target> readTargets() {
        List<Target> targets = new ArrayList<>(1);
        for (Operation operation : reads) {
            if (operation.applies(null)) {
                Object key = operation.key(null);
                for (Cache cache : operation.caches()) {
                    targets.add(new Target(operation, cache, key));
                }
            }
        }
        return targets;
    }

    @Nullable
    PrecomputedKey precomputedKeyOf(Operation write) {
        return precomputedKeys.get(write);
    }

    /**
     * Prefers the precomputed key, since a reactive method evicts on its subscriber's thread, which may lack the caller's
     * thread-locals.
     */
    List<Target> earlyTargetsOf(Operation eviction) {
        PrecomputedKey precomputed = precomputedKeyOf(eviction);
        return precomputed == null ? eviction.targets(null) : eviction.targetsAt(precomputed.key());
    }

    /** Runs the method. What it throws comes inside a {@link ThrowableWrapper}, to tell it from the cache's failures. */
    @Nullable
    Object proceed() {
        return proceed(invocation.invocableClone());
    }

    /** Like {@link #proceed()}, with other arguments. */
    @Nullable
    Object proceedWith(@Nullable Object[] arguments) {
        return proceed(invocation.invocableClone(arguments));
    }

    private @Nullable Object proceed(MethodInvocation copy) {
        int doubts = transactions().doubts();
        rollbacks = advice.rollbacks.obtain().watch();
        try {
            // Inner aspects read the invocation from a thread-local, and this may be another thread.
            return ExposeInvocationInterceptor.INSTANCE.invoke(copy);
        } catch (Error error) {
            throw error;
        } catch (Throwable failure) {
            throw new ThrowableWrapper(failure);
        } finally {
            if (transactions().doubts() != doubts) {
                sawUncommittedRows = true;
            }
        }
    }

    /** Returns whether a transaction inside the method was rolled back or read dirty rows. */
    boolean mayHaveReadUncommitted() {
        RollbackTracker.Watch watch = rollbacks;
        return sawUncommittedRows || (watch != null && watch.sawReactiveOne());
    }

    /** Returns whether the calling thread's transaction may have changed rows of the cache, which only that thread can see. */
    boolean hasChanged(NamedCache cache) {
        return cache.isWrittenByCaller() || advice.tagWriters.includeCaller(transactions());
    }

    /** Returns whether a loaded value belongs in the target. */
    boolean shouldStore(Target where, @Nullable Object value) {
        return !mayHaveReadUncommitted()
                && where.operation().shouldStore(value)
                && (!(where.cache() instanceof NamedCache ours) || ours.accepts(value));
    }

    /**
     * Passes the TTL and the tags of a value to the step that stores them, if the method has any. Returns false if they
     * cannot be had, so that the value must not be cached.
     *
     * @param contextCheck throws if this thread lacks the caller's thread-locals
     */
    boolean describeEntry(Bindings value, Runnable contextCheck, Consumer<EntryOptions.Values> step) {
        EntryOptions options = cachedMethod.own().options();
        if (options == null) {
            return true;
        }
        try {
            step.accept(inCallersContext(() -> {
                if (options.readsContext()) {
                    contextCheck.run();
                }
                return options.evaluate(value);
            }));
            return true;
        } catch (RuntimeException failure) {
            cachedMethod.warnings().optionsFailed(failure);
            return false;
        }
    }

    /** Another provider's entry would outlive its {@code @CacheTtl}, and no tag would evict it. */
    boolean mayStoreInOtherProvider() {
        if (cachedMethod.own().options() != null) {
            cachedMethod.warnings().notCached("its cache is not one of Seawall's, and takes no TTL or tags");
        }
        return cachedMethod.own().options() == null;
    }

    /**
     * Runs a step with the caller's thread-locals, if an expression may read those. The caller's own thread is left as it is,
     * since a decorator may clear them afterwards.
     */
    <T> T inCallersContext(Supplier<T> step) {
        return context == null || context.thread() == Thread.currentThread()
                ? step.get()
                : ContextPropagator.inContext(context.executor(), step);
    }

    /** Returns how long ago a method that writes was called. */
    Duration age() {
        return Duration.ofNanos(System.nanoTime() - began);
    }

    /** Runs the call, and returns its result in the method's return type. */
    @Nullable
    Object run() {
        try (callerThread) {
            if (cachedMethod.own().read() == null) {
                return cachedMethod.result().handler.run(this);
            }
            Elements elements = Elements.of(this);
            return elements == null ? proceed() : cachedMethod.result().handler.runByElement(this, elements);
        }
    }

    /** Returns whether this is the caller's thread, and the call has not returned. */
    boolean isOnCallersThread() {
        return callerThread.isCurrent();
    }

    /**
     * Throws if this is another thread, and the key or the cache comes out differently here. The key then depends on a
     * thread-local that is missing, such as the tenant, and the method would load the wrong data.
     */
    void checkContext(Target where, NamedCache cache, Object viewKey) {
        checkContext(where.operation(), cache, viewKey, here -> here.key(null));
    }

    void checkContext(Operation operation, NamedCache cache, Object viewKey, Function<Operation, Object> keyOf) {
        if (isOnCallersThread()) {
            return;
        }
        RuntimeException cause = null;
        try {
            Operation here = bind(operation.declaration);
            if (here.caches().contains(cache) && Objects.deepEquals(cache.keyOf(keyOf.apply(here)), viewKey)) {
                return;
            }
        } catch (RuntimeException failure) {
            cause = failure;
        }
        throw new IllegalStateException(
                ClassUtils.getQualifiedMethodName(invocation.getMethod())
                        + " was to load on another thread, where it has another key or cache."
                        + " Define a TaskDecorator bean that carries the thread-locals, and leave the arguments unchanged.",
                cause);
    }

    void checkContext(List<Target> targets) {
        for (Target where : targets) {
            if (where.cache() instanceof NamedCache cache) {
                checkContext(where, cache, where.viewKey());
            }
        }
    }

    SpringTransactions transactions() {
        return advice.transactions.obtain();
    }

    CacheErrorHandler errors() {
        return advice.getErrorHandler();
    }
}

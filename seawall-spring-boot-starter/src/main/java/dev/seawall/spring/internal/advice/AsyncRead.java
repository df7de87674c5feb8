package dev.seawall.spring.internal.advice;

import static dev.seawall.spring.internal.cache.ContextPropagator.inContext;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.AsyncLoader;
import dev.seawall.LoadContext;
import dev.seawall.SeawallCache;
import dev.seawall.spring.internal.advice.RunningLoads.LoadChain;
import dev.seawall.spring.internal.cache.CallerThread;
import dev.seawall.spring.internal.cache.Futures;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/** A {@code @Cacheable} call that does not wait. On a miss, its method runs on one of Seawall's threads. */
final class AsyncRead extends Read implements AsyncLookup {
    private final Function<@Nullable LoadChain, CompletableFuture<@Nullable Object>> method;
    private final Executor context;
    private final CallerThread callerThread = new CallerThread();

    /** @param method runs the method, given the loads that enclose it */
    AsyncRead(
            Call call,
            List<Target> targets,
            Function<@Nullable LoadChain, CompletableFuture<@Nullable Object>> method) {
        super(call, targets);
        this.method = method;
        context = call.advice.context.capture();
    }

    @Override
    public CompletableFuture<@Nullable Object> run(@Nullable LoadChain outer) {
        if (targets.stream().anyMatch(target -> target.cache() instanceof NamedCache cache && call.hasChanged(cache))) {
            return runUncached(outer);
        }
        boolean alone = targets.size() == 1 && targets.get(0).cache() instanceof NamedCache;
        return start(
                outer,
                () -> alone ? load(0, outer) : search(0, index -> peekOrReload(index, outer), () -> load(0, outer)));
    }

    @Override
    public CompletableFuture<@Nullable Object> runWithoutStoring(@Nullable LoadChain outer) {
        return start(outer, () -> search(0, this::peek, () -> load(targets.size(), outer)));
    }

    @Override
    public CompletableFuture<@Nullable Object> runUncached(@Nullable LoadChain outer) {
        return start(outer, () -> load(targets.size(), outer));
    }

    /** Runs the read after any {@code beforeInvocation} evictions. A {@code @CachePut} runs the method even after a hit. */
    private CompletableFuture<@Nullable Object> start(
            @Nullable LoadChain outer, Supplier<CompletableFuture<@Nullable Object>> read) {
        try (callerThread) {
            if (!call.isWrite()) {
                return Futures.attempt(read);
            }
            boolean forced = MethodWrite.forcesRun(call);
            return MethodWrite.evictBeforeRead(call)
                    .thenCompose(evicted -> read.get())
                    .thenCompose(
                            value -> forced && !hasComputed() ? load(targets.size(), outer) : completedFuture(value));
        }
    }

    private CompletableFuture<@Nullable Object> search(
            int index,
            IntFunction<CompletableFuture<@Nullable Object>> lookUp,
            Supplier<CompletableFuture<@Nullable Object>> onMiss) {
        if (index == targets.size()) {
            return onMiss.get();
        }
        Target target = targets.get(index);
        return Futures.attempt(() -> lookUp.apply(index))
                .exceptionally(failure -> recover(Futures.causeOf(failure), target))
                .thenCompose(hit -> {
                    Object value = hit instanceof Cache.ValueWrapper wrapper ? wrapper.get() : hit;
                    return hit != null && isAnswer(value) ? completedFuture(value) : search(index + 1, lookUp, onMiss);
                });
    }

    /** A miss goes on to the next cache, but a suspect entry must be reloaded where it lies. */
    private CompletableFuture<@Nullable Object> peekOrReload(int index, @Nullable LoadChain outer) {
        Target target = targets.get(index);
        if (!(target.cache() instanceof NamedCache cache) || LoadChain.has(outer, cache, target.viewKey())) {
            return peek(index);
        }
        Object key = target.viewKey();
        return Futures.from(viewOf(cache)
                .lookupIfPresentAsync(key, same -> asLoader(index, new LoadChain(cache, key, outer)))
                .thenApply(NamedCache::wrap));
    }

    private CompletableFuture<@Nullable Object> peek(int index) {
        Target target = targets.get(index);
        return Futures.from(
                target.cache() instanceof NamedCache cache
                        ? viewOf(cache).lookupIfPresentAsync(target.viewKey()).thenApply(NamedCache::wrap)
                        : target.cache().retrieve(target.key()));
    }

    private CompletableFuture<@Nullable Object> load(int index, @Nullable LoadChain chain) {
        if (index == targets.size()) {
            return callerThread.isCurrent()
                    ? invoke(chain)
                    : inContext(context, () -> Futures.attempt(() -> invoke(chain)));
        }
        Target target = targets.get(index);
        if (!(target.cache() instanceof NamedCache cache)) {
            return load(index + 1, chain).thenApply(value -> putInOtherProvider(target, value));
        }
        return Futures.attempt(() -> {
                    Object key = target.viewKey();
                    return LoadChain.has(chain, cache, key)
                            ? asPartOfLoader(() -> load(index + 1, chain))
                            : get(index, new LoadChain(cache, key, chain));
                })
                .exceptionallyCompose(failure -> {
                    Cache.ValueWrapper computed = recover(Futures.causeOf(failure), target);
                    return computed != null ? completedFuture(computed.get()) : load(index + 1, chain);
                });
    }

    private CompletableFuture<@Nullable Object> get(int index, LoadChain chain) {
        SeawallCache<Object, Object> view = viewOf(chain.cache());
        AsyncLoader<Object, Object> loader = same -> asLoader(index, chain);
        return view.getAsync(chain.key(), loader).thenCompose(value -> {
            if (isAnswer(value)) {
                return completedFuture(value);
            }
            Object other = Keys.besides(chain.key());
            return other != null ? view.getAsync(other, loader) : asPartOfLoader(() -> load(index + 1, chain));
        });
    }

    private CompletableFuture<@Nullable Object> asLoader(int index, LoadChain chain) {
        LoadContext load = chain.cache().seawall().currentLoad();
        return asPartOfLoader(
                () -> load(index + 1, chain).thenApply(value -> decideStorage(targets.get(index), value, load)));
    }

    private static CompletableFuture<@Nullable Object> asPartOfLoader(
            Supplier<CompletableFuture<@Nullable Object>> step) {
        return Futures.attempt(step)
                .exceptionallyCompose(failure -> failedFuture(fromLoader(Futures.causeOf(failure))));
    }

    private CompletableFuture<@Nullable Object> invoke(@Nullable LoadChain chain) {
        // A suspending function does not run here, but in its caller's coroutine context.
        if (!call.cachedMethod.result().suspends) {
            call.checkContext(targets);
        }
        return mayBlock(() -> call.advice.running.within(chain, () -> method.apply(chain)))
                .thenApply(this::noteComputed);
    }

    /** An {@code @Async} method does its work before it returns its future, which must not starve a fork-join pool. */
    static <T> T mayBlock(Supplier<T> method) {
        List<T> result = new ArrayList<>(1);
        try {
            ForkJoinPool.managedBlock(new ForkJoinPool.ManagedBlocker() {
                @Override
                public boolean block() {
                    return result.add(method.get());
                }

                @Override
                public boolean isReleasable() {
                    return !result.isEmpty();
                }
            });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ThrowableWrapper(e);
        }
        return result.get(0);
    }

    /** Returns a future that fails with what the method threw, as its caller expects. */
    static CompletableFuture<@Nullable Object> unwrapped(CompletableFuture<@Nullable Object> read) {
        return Futures.from(read.exceptionallyCompose(thrown -> {
            Throwable failure = Futures.causeOf(thrown);
            return failedFuture(failure instanceof ThrowableWrapper wrapper ? wrapper.getOriginal() : failure);
        }));
    }
}

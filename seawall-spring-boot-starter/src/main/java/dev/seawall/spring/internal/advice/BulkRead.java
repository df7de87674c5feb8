package dev.seawall.spring.internal.advice;

import static dev.seawall.spring.internal.cache.ContextPropagator.inContext;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.LoadContext;
import dev.seawall.SeawallCache;
import dev.seawall.spring.internal.advice.RunningLoads.LoadChain;
import dev.seawall.spring.internal.annotation.Bindings;
import dev.seawall.spring.internal.annotation.Rows;
import dev.seawall.spring.internal.cache.CallerThread;
import dev.seawall.spring.internal.cache.Futures;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.RollbackTracker;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@code @CacheableEach} call: one {@code getAll}, with the method as its bulk loader. The steps are written once, as
 * futures, which for a blocking method are complete when they are returned.
 *
 * <p>The result is put together in the same way whether its rows come from the cache or from the method. If what the method
 * returns cannot be taken apart by element, none of it is stored, and the caller gets what the method says of the whole call.
 */
final class BulkRead implements AsyncLookup {
    private static final Executor NO_CONTEXT = Runnable::run;

    private final Call call;
    private final Elements elements;
    private final Invoker method;
    private final boolean blocks;
    private final Executor context;
    private final CallerThread callerThread = new CallerThread();
    private volatile @Nullable Mismatch mismatch;

    /** Runs the method with other arguments, inside the given loads. */
    interface Invoker {
        CompletableFuture<@Nullable Object> invoke(@Nullable Object[] arguments, @Nullable LoadChain chain);
    }

    private record Mismatch(
            boolean isOfAllElements, @Nullable Object result) {}

    BulkRead(Call call, Elements elements, boolean blocks, Invoker method) {
        this.call = call;
        this.elements = elements;
        this.blocks = blocks;
        this.method = method;
        boolean staysHere = blocks && (elements.cache == null || !view().loadsElsewhere());
        context = staysHere ? NO_CONTEXT : call.advice.context.capture();
    }

    @Override
    public CompletableFuture<@Nullable Object> run(@Nullable LoadChain outer) {
        NamedCache cache = elements.cache;
        if (cache == null
                || (!blocks && call.hasChanged(cache))
                || (outer != null && elements.keys().stream().anyMatch(key -> LoadChain.has(outer, cache, key)))) {
            return runUncached(outer);
        }
        return answer(
                outer,
                () -> blocks
                        ? completedFuture(view().getAll(elements.keys(), keys -> join(asLoader(keys, outer))))
                        : view().getAllAsyncWith(elements.keys(), keys -> asLoader(keys, outer)));
    }

    @Override
    public CompletableFuture<@Nullable Object> runWithoutStoring(@Nullable LoadChain outer) {
        return elements.cache == null ? runUncached(outer) : answer(outer, () -> peekThenLoad(outer));
    }

    @Override
    public CompletableFuture<@Nullable Object> runUncached(@Nullable LoadChain outer) {
        try (callerThread) {
            return loadAll(outer);
        }
    }

    private CompletableFuture<@Nullable Object> loadAll(@Nullable LoadChain outer) {
        return load(elements.all(), outer).thenCompose(rows -> resultOf(() -> elements.resultByElement(rows), outer));
    }

    private CompletableFuture<@Nullable Object> answer(
            @Nullable LoadChain outer, Supplier<CompletableFuture<Map<Object, Object>>> read) {
        try (callerThread) {
            return Futures.attempt(read)
                    .thenCompose(rows -> resultOf(() -> elements.resultByKey(rows), outer))
                    .exceptionallyCompose(failure -> {
                        RuntimeException ofCache = Read.cacheFailureIn(Futures.causeOf(failure));
                        call.errors().handleCacheGetError(ofCache, requireNonNull(elements.cache), elements.all());
                        return loadAll(outer);
                    });
        }
    }

    private CompletableFuture<@Nullable Object> resultOf(Supplier<Object> rows, @Nullable LoadChain outer) {
        Mismatch seen = mismatch;
        if (seen == null) {
            return completedFuture(rows.get());
        }
        return seen.isOfAllElements() ? completedFuture(seen.result()) : invoke(elements.all(), outer);
    }

    private CompletableFuture<Map<Object, Object>> peekThenLoad(@Nullable LoadChain outer) {
        Map<Object, CompletableFuture<@Nullable Answer<Object>>> answers = new LinkedHashMap<>();
        elements.keys().forEach(key -> answers.put(key, view().lookupIfPresentAsync(key)));
        return CompletableFuture.allOf(answers.values().toArray(CompletableFuture<?>[]::new))
                .thenCompose(answered -> {
                    Map<Object, Object> rows = new HashMap<>();
                    Set<Object> missing = new LinkedHashSet<>();
                    answers.forEach((key, future) -> {
                        Answer<Object> answer = future.join();
                        Object row = answer == null ? null : answer.value();
                        if (answer == null) {
                            missing.add(key);
                        } else if (row != null) {
                            rows.put(key, row);
                        }
                    });
                    return load(elements.elementsOf(missing), outer).thenApply(loaded -> {
                        rows.putAll(byKey(missing, loaded));
                        return rows;
                    });
                });
    }

    private CompletableFuture<Map<Object, Object>> asLoader(Set<Object> keys, @Nullable LoadChain outer) {
        NamedCache cache = requireNonNull(elements.cache);
        LoadContext load = cache.seawall().currentLoad();
        // The loads of one call may overlap, so each needs a watch of its own.
        RollbackTracker.Watch rollbacks = call.advice.rollbacks.obtain().watch();
        Set<@Nullable Object> asked = elements.elementsOf(keys);
        return Futures.attempt(() -> load(asked, new LoadChain(cache, new LoadChain.Several(keys), outer))
                        .thenApply(rows -> {
                            if (mismatch != null || call.mayHaveReadUncommitted() || rollbacks.sawReactiveOne()) {
                                load.doNotCache();
                            } else {
                                decideStorage(keys, rows, Rows.doubtfullyAbsent(asked, rows.keySet()), load);
                            }
                            return byKey(keys, rows);
                        }))
                .exceptionallyCompose(failure -> failedFuture(Read.fromLoader(Futures.causeOf(failure))));
    }

    private void decideStorage(
            Set<Object> keys, Map<@Nullable Object, Object> rows, Set<Object> doubtful, LoadContext load) {
        NamedCache cache = requireNonNull(elements.cache);
        cache.noteReturnOf(call.invocation.getMethod(), call.cachedMethod.result().type);
        for (Object key : keys) {
            Object element = elements.elementOf(key);
            Bindings row = call.bindings().withElement(element).withResult(rows.get(element));
            boolean stores =
                    !doubtful.contains(element) && cache.accepts(row.result()) && !elements.declared.vetoes(row);
            if (stores) {
                cache.passTtl(elements.springKeyOf(key), row.result(), ttl -> load.expireAfter(key, ttl));
            }
            if (!stores || !call.describeEntry(row, elements::checkContext, entry -> entry.applyTo(load, key))) {
                load.doNotCache(key);
            }
        }
    }

    private Map<Object, Object> byKey(Set<Object> keys, Map<@Nullable Object, Object> rows) {
        Map<Object, Object> byKey = new HashMap<>();
        for (Object key : keys) {
            Object row = rows.get(elements.elementOf(key));
            if (row != null) {
                byKey.put(key, row);
            }
        }
        return byKey;
    }

    /** Completes with the rows by element, or with none once it has noted a mismatch. */
    private CompletableFuture<Map<@Nullable Object, Object>> load(
            Set<@Nullable Object> asked, @Nullable LoadChain chain) {
        if (asked.isEmpty()) {
            return completedFuture(new HashMap<>());
        }
        return invoke(asked, chain).thenApply(result -> {
            try {
                return elements.declared.rows().split(call.bindings(), asked, result);
            } catch (Rows.MismatchException problem) {
                call.cachedMethod
                        .warnings()
                        .notCached("its result cannot be matched to its keys: " + problem.getMessage());
                mismatch = new Mismatch(asked.size() == elements.all().size(), result);
                return new HashMap<>();
            }
        });
    }

    private CompletableFuture<@Nullable Object> invoke(Set<@Nullable Object> asked, @Nullable LoadChain chain) {
        Supplier<CompletableFuture<@Nullable Object>> run = () -> Futures.attempt(() -> {
            // A suspending function does not run here, but in its caller's coroutine context.
            if (!call.cachedMethod.result().suspends) {
                elements.checkContext();
            }
            @Nullable Object[] arguments = elements.declared.argumentsFor(call.bindings(), asked);
            Supplier<CompletableFuture<@Nullable Object>> body =
                    () -> call.advice.running.within(chain, () -> method.invoke(arguments, chain));
            return blocks ? body.get() : AsyncRead.mayBlock(body);
        });
        return (callerThread.isCurrent() ? run.get() : inContext(context, run))
                .exceptionallyCompose(failure -> failedFuture(Read.fromLoader(Futures.causeOf(failure))));
    }

    /** Returns what a blocking method's step gave, or throws what it threw. */
    static <T extends @Nullable Object> T join(CompletableFuture<T> step) {
        Futures.join(step);
        return step.join();
    }

    private SeawallCache<Object, Object> view() {
        return requireNonNull(elements.cache).view(call.cachedMethod.result().type);
    }
}

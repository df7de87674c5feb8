package dev.seawall.spring.internal.advice;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.seawall.CodecException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.WriteScope;
import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.annotation.TagExpression;
import dev.seawall.spring.internal.cache.Futures;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.transaction.Cleanup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.util.ClassUtils;

/**
 * The puts and evictions of one run of a method, as one write.
 *
 * <p>Keys that are known beforehand are marked before the method runs. Afterwards each annotation is evaluated as Spring
 * would evaluate it, because the method may have changed its arguments, as a save does when it sets the id.
 */
final class MethodWrite {
    private static final Logger log = LoggerFactory.getLogger(MethodWrite.class);
    private static final List<Integer> SECONDS_AFTER_CANCEL = List.of(1, 5, 30);

    private final Call call;

    /** Null if all the call's caches are of other providers. */
    private final @Nullable WriteScope scope;

    private final @Nullable TagWrite tags;
    private final boolean async;
    private final Set<NamedCache> cleared = new HashSet<>();
    private final List<NamedCache> lateClears = new ArrayList<>();
    private final Queue<Target> evictedTargets = new ConcurrentLinkedQueue<>();

    /**
     * Turns puts into evictions, because the value may come from a transaction or a session that the write cannot follow.
     */
    private boolean evictOnly;

    /** The cache and key that the error handler is given if the write as a whole fails. */
    private @Nullable Target firstTarget;

    private volatile boolean refusalReported;
    private @Nullable CompletableFuture<Void> end;

    private MethodWrite(Call call, Function<Seawall, WriteScope> begin, boolean async) {
        this.call = call;
        this.async = async;
        Seawall node = call.node();
        scope = node == null ? null : begin.apply(node);
        tags = node == null || call.evictedTags == null ? null : new TagWrite(node);
    }

    private WriteScope write() {
        return requireNonNull(scope);
    }

    private CompletableFuture<Void> ofScope(Function<WriteScope, CompletableFuture<Void>> step) {
        return scope == null ? CompletableFuture.allOf() : step.apply(scope);
    }

    /** Runs a method inside its write, which is part of the thread's transaction if there is one. */
    static @Nullable Object around(
            Call call, Supplier<@Nullable Object> method, UnaryOperator<@Nullable Object> valueOf) {
        MethodWrite methodWrite =
                new MethodWrite(call, node -> call.transactions().beginWrite(node, call.invocation), false);
        Object result;
        try {
            result = call.transactions().markAndRun(call.invocation, methodWrite::markKeys, method);
            methodWrite.applyResult(valueOf.apply(result), result);
        } catch (RuntimeException | Error failure) {
            try {
                methodWrite.finish();
            } catch (RuntimeException unconfirmed) {
                suppress(unconfirmed, failure);
            }
            throw failure;
        }
        try {
            methodWrite.finish();
        } catch (RuntimeException failure) {
            methodWrite.reportOfWhole(failure);
        }
        return result;
    }

    /** Ends a blocking write. Every cache is cleared even if an earlier step fails. */
    private void finish() {
        List<Runnable> steps = new ArrayList<>();
        if (scope != null) {
            steps.add(scope::close);
        }
        lateClears.forEach(cache -> steps.add(cache::clear));
        if (tags != null) {
            steps.add(() -> Futures.join(tags.sendLate()));
        }
        Cleanup.forEach(steps, Runnable::run);
    }

    /** Begins a write that waits for nothing. It must be ended with {@link #end}. */
    static MethodWrite begin(Call call, boolean inReactiveTransaction) {
        return begin(call, inReactiveTransaction, Runnable::run);
    }

    /** Like {@link #begin}, for a method that runs at once. */
    static MethodWrite beginWithoutWaiting(Call call) {
        return begin(call, false, call.transactions()::markWithoutRefusal);
    }

    private static MethodWrite begin(Call call, boolean inReactiveTransaction, Consumer<Runnable> marking) {
        // Puts are dated from the call, since a Mono's value may have been read long before the subscription.
        MethodWrite methodWrite =
                new MethodWrite(call, node -> node.beginAsyncWrite().readsFromSnapshot(call.age()), true);
        methodWrite.evictOnly = inReactiveTransaction || call.transactions().currentView() != null;
        try {
            marking.accept(methodWrite::markKeys);
        } catch (RuntimeException | Error failure) {
            var unused = methodWrite.ofScope(WriteScope::closeAsync);
            throw failure;
        }
        return methodWrite;
    }

    /** Completes when the marks are set, and fails if a STRONG cache refused and the error handler agrees. */
    CompletableFuture<Void> marked() {
        return ofScope(WriteScope::marked).exceptionally(failure -> {
            reportOfWhole((RuntimeException) Futures.causeOf(failure));
            return null;
        });
    }

    /** Returns whether it is known already that the marks were refused. */
    boolean isRefused() {
        return ofScope(WriteScope::marked).isCompletedExceptionally();
    }

    /** Ends an asynchronous write, once. */
    synchronized CompletableFuture<Void> end() {
        if (end == null) {
            end = close();
        }
        return end;
    }

    private CompletableFuture<Void> close() {
        CompletableFuture<Void> ended = ofScope(write -> write.closeAsync().thenCompose(closed -> write.marked()));
        if (tags != null) {
            ended = CompletableFuture.allOf(ended, tags.sendLate());
        }
        for (NamedCache cache : lateClears) {
            ended = CompletableFuture.allOf(ended, cache.getNativeCache().clearAsync());
        }
        return ended.exceptionally(failure -> {
            reportOfWhole(afterCommit((RuntimeException) Futures.causeOf(failure)));
            return null;
        });
    }

    /** Repeats the evictions after a cancel. A statement that was already sent may still commit, at an unknown time. */
    void evictAgainLater() {
        for (int seconds : SECONDS_AFTER_CANCEL) {
            Executor later = CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS);
            for (Target target : evictedTargets) {
                NamedCache cache = (NamedCache) target.cache();
                Object key = target.isAll() ? null : target.viewKey();
                later.execute(() -> {
                    var unused = Futures.attempt(() -> cache.evictAtOnce(key));
                });
            }
            if (tags != null) {
                later.execute(() -> {
                    var unused = tags.sendAll();
                });
            }
        }
    }

    /** Does the evictions that come before the invocation of a method that is also {@code @Cacheable}. */
    static CompletableFuture<Void> evictBeforeRead(Call call) {
        List<CompletableFuture<Void>> evictions = new ArrayList<>();
        for (Operation operation : call.writes) {
            if (operation.isEarly() && operation.applies(null)) {
                call.earlyTargetsOf(operation).forEach(target -> evictions.add(evictAtOnce(call, target)));
            }
        }
        return CompletableFuture.allOf(evictions.toArray(CompletableFuture<?>[]::new));
    }

    /** Returns whether a {@code @CachePut} makes the method run even on a hit. */
    static boolean forcesRun(Call call) {
        return call.writes.stream()
                .filter(operation -> operation.getOperation() instanceof CachePutOperation)
                .anyMatch(put -> put.declaration.conditionNeedsResult || put.applies(null));
    }

    /** Returns whether the outcome of any annotation depends on the value. */
    static boolean needsValue(Call call) {
        return call.writes.stream().anyMatch(operation -> isPut(operation) || needsResult(operation))
                || call.cachedMethod.own().evictedTags().stream().anyMatch(TagExpression::needsResult);
    }

    private static boolean needsResult(Operation operation) {
        return operation.declaration.conditionNeedsResult || operation.declaration.keyNeedsResult;
    }

    static CompletableFuture<Void> evictAtOnce(Call call, Target target) {
        return Futures.attempt(() -> {
                    if (target.cache() instanceof NamedCache cache) {
                        return cache.evictAtOnce(target.isAll() ? null : target.viewKey());
                    }
                    var unused = target.isAll()
                            ? target.cache().invalidate()
                            : target.cache().evictIfPresent(target.key());
                    return CompletableFuture.allOf();
                })
                .exceptionally(failure -> {
                    handle(call, (RuntimeException) Futures.causeOf(failure), target, null);
                    return null;
                });
    }

    private void markKeys() {
        for (Operation operation : call.writes) {
            if (!operation.isEarly()) {
                PrecomputedKey precomputed = call.precomputedKeyOf(operation);
                if (precomputed != null && precomputed.isCertain()) {
                    for (Target target : operation.targetsAt(precomputed.key())) {
                        if (target.cache() instanceof NamedCache) {
                            mark(target);
                        }
                    }
                }
            } else if (call.reads.isEmpty()) {
                evaluate(() -> {
                    if (operation.applies(null)) {
                        call.earlyTargetsOf(operation).forEach(this::evictEarly);
                    }
                });
            }
        }
        if (tags != null) {
            addTags(tags, requireNonNull(call.evictedTags).beforeMethod());
        }
    }

    private void addTags(TagWrite tags, List<String> known) {
        call.advice.tagWriters.noteCaller(call.transactions());
        try {
            tags.addTo(write(), known);
        } catch (RedisUnavailableException refusal) {
            reportOfWhole(refusal);
            tags.addLate(known);
        }
        joinCallersTransaction(tags);
    }

    /** The method may do its work in the caller's transaction, which can outlast its future. */
    private void joinCallersTransaction(TagWrite tags) {
        if (async && call.transactions().current() != null) {
            Futures.join(tags.sendAll());
        }
    }

    private void applyTags(@Nullable Object value) {
        if (tags != null) {
            EvictedTags named = requireNonNull(call.evictedTags);
            try {
                Cleanup.forEach(
                        call.cachedMethod.own().evictedTags(),
                        expression -> evaluate(() -> tags.addLate(named.afterMethod(expression, value))));
            } finally {
                joinCallersTransaction(tags);
            }
        }
    }

    /**
     * Logs a failure during the start instead of throwing it. Spring ignores its annotations then, and a key may need a
     * web request.
     */
    private void evaluate(Runnable annotation) {
        try {
            annotation.run();
        } catch (RuntimeException failure) {
            if (failure instanceof SeawallException || !call.advice.isStarting()) {
                throw failure;
            }
            log.warn("{} runs during the start, and its eviction failed", call.invocation.getMethod(), failure);
        }
    }

    private void evictEarly(Target target) {
        if (target.cache() instanceof NamedCache) {
            evict(target, false);
        }
        // A mark evicts a key at once, but a write's clear comes only at its end.
        if (!(target.cache() instanceof NamedCache) || (target.isAll() && !refusalReported)) {
            CompletableFuture<Void> evicted = evictAtOnce(call, target);
            if (!async || evicted.isDone()) {
                Futures.join(evicted);
            }
        }
    }

    private void mark(Target target) {
        try {
            change(
                    target,
                    isPut(target) && !evictOnly ? (cache, key) -> write().reserve(cache.getNativeCache(), key) : null);
        } catch (RedisUnavailableException refusal) {
            report(refusal, target, null);
        } catch (SeawallException ofOutbox) {
            if (!(ofOutbox instanceof CodecException)) {
                throw ofOutbox;
            }
        } catch (RuntimeException notAKeyYet) {
            // The method may yet set the key. If it does not, the failure is reported after the method.
        }
    }

    /** Applies the annotations to what the method gave. One that fails does not stop the others. */
    void applyResult(@Nullable Object value, @Nullable Object result) {
        forEachWrite(value, write -> apply(write, value, result));
    }

    /** Like {@link #applyResult}, for the elements of a Flux. One that did not complete has nothing to put. */
    void applyElements(List<Object> elements, boolean complete) {
        forEachWrite(elements, write -> {
            if (!isPut(write) && !write.isEarly() && needsResult(write) && !write.isByElement()) {
                if (!evictIfKeyChanged(write)) {
                    Cleanup.forEach(FluxEvictionKeys.of(call, write, elements), target -> evict(target, true));
                }
            } else if (complete || !isPut(write)) {
                apply(write, elements, elements);
            }
        });
    }

    private void forEachWrite(@Nullable Object value, Consumer<Operation> step) {
        List<Runnable> steps = new ArrayList<>();
        call.writes.forEach(write -> steps.add(() -> evaluate(() -> step.accept(write))));
        steps.add(() -> applyTags(value));
        call.transactions().markWithoutRefusal(() -> Cleanup.forEach(steps, Runnable::run));
    }

    private void apply(Operation operation, @Nullable Object value, @Nullable Object result) {
        if (operation.getOperation() instanceof CachePutOperation) {
            if (operation.applies(value) && operation.shouldStore(value) && !evictIfKeyChanged(operation)) {
                Cleanup.forEach(operation.targets(value), target -> put(target, value));
            }
        } else if (!operation.isEarly() && operation.applies(result) && !evictIfKeyChanged(operation)) {
            List<Target> targets = operation.targets(result);
            Cleanup.forEach(withElementsTakenOut(operation, targets), target -> evict(target, true));
            targets.forEach(Target::checkComplete);
        }
    }

    /** Adds the keys from before the method, if it has changed the collection of a {@code @CacheEvictEach}. */
    private List<Target> withElementsTakenOut(Operation eviction, List<Target> targets) {
        PrecomputedKey before = call.precomputedKeyOf(eviction);
        return before != null
                        && before.key() instanceof Target.Several
                        && !before.key().equals(targets.get(0).key())
                ? Stream.concat(eviction.targetsAt(before.key()).stream(), targets.stream())
                        .toList()
                : targets;
    }

    /**
     * Checks that the key is what it was on the caller's thread. If not, it may be another tenant's: both keys are
     * evicted, nothing is put, and this returns true.
     */
    private boolean evictIfKeyChanged(Operation operation) {
        PrecomputedKey precomputed = call.precomputedKeyOf(operation);
        if (precomputed == null || call.isOnCallersThread()) {
            return false;
        }
        Object now = PrecomputedKey.keyHere(operation);
        if (Objects.deepEquals(now, precomputed.key())) {
            return false;
        }
        Stream.of(precomputed.key(), now)
                .filter(Objects::nonNull)
                .flatMap(key -> operation.targetsAt(key).stream())
                .forEach(target -> evict(target, true));
        return true;
    }

    private void put(Target target, @Nullable Object value) {
        try {
            if (!(target.cache() instanceof NamedCache)) {
                if (call.mayStoreInOtherProvider()) {
                    target.cache().put(target.key(), value);
                } else {
                    target.cache().evict(target.key());
                }
            } else if (evictOnly || call.mayHaveReadUncommitted()) {
                change(target, null);
            } else {
                change(target, (cache, key) -> {
                    cache.view(call.cachedMethod.result().type);
                    cache.noteReturnOf(call.invocation.getMethod(), call.cachedMethod.result().type);
                    // An earlier put of the method may have had a TTL of its own.
                    write().expireAfter(null);
                    cache.passTtl(target.key(), value, write()::expireAfter);
                    if (call.describeEntry(
                            call.bindings().withResult(value),
                            () -> call.checkContext(target, cache, key),
                            entry -> entry.applyTo(write(), cache.getNativeCache(), key))) {
                        cache.put(
                                write(),
                                key,
                                value,
                                call.cachedMethod.result().type.isTagged());
                    } else {
                        write().add(cache.getNativeCache(), key);
                    }
                });
            }
        } catch (RuntimeException failure) {
            report(afterCommit(failure), target, value);
        }
    }

    private void evict(Target target, boolean late) {
        try {
            if (!(target.cache() instanceof NamedCache cache)) {
                if (target.isAll()) {
                    target.cache().clear();
                } else {
                    Cleanup.forEach(target.each(), one -> one.cache().evict(one.key()));
                }
            } else if (!target.isAll() || !late) {
                change(target, null);
            } else if (!cleared.contains(cache)) {
                // The method may have committed, so the clear goes outside the write, where it cannot be refused.
                firstTarget = requireNonNullElse(firstTarget, target);
                lateClears.add(cache);
                evictedTargets.add(target);
            }
        } catch (RuntimeException failure) {
            report(late ? afterCommit(failure) : failure, target, null);
        }
    }

    /** Adds a target of Seawall's to the write, as an eviction unless another step is given. */
    private void change(Target target, @Nullable BiConsumer<NamedCache, Object> step) {
        NamedCache cache = (NamedCache) target.cache();
        firstTarget = requireNonNullElse(firstTarget, target);
        cache.noteWriter();
        if (target.isAll()) {
            write().clear(cache.getNativeCache());
            cleared.add(cache);
        } else if (step == null) {
            write().addAll(
                            cache.getNativeCache(),
                            target.each().stream().map(Target::viewKey).toList());
        } else {
            step.accept(cache, target.viewKey());
        }
        if (async) {
            evictedTargets.addAll(target.each());
        }
        // The method may have done its work in the caller's transaction, which can outlast its future.
        if (async && call.transactions().current() != null) {
            if (target.isAll()) {
                cache.clear();
            } else {
                target.each().forEach(one -> cache.evict(one.key()));
            }
        }
    }

    /** A refusal says that the method did not run. After a commit that is untrue, so it becomes an unconfirmed write. */
    private RuntimeException afterCommit(RuntimeException failure) {
        return failure instanceof RedisUnavailableException
                        && call.transactions().current() == null
                ? new WriteNotConfirmedException(
                        ClassUtils.getQualifiedMethodName(call.invocation.getMethod())
                                + " has run, but Redis did not confirm its eviction: other nodes may serve the old value until Redis is told. Do not repeat the change to the database.",
                        failure)
                : failure;
    }

    private void reportOfWhole(RuntimeException failure) {
        if (firstTarget == null) {
            throw failure;
        }
        report(failure, firstTarget, null);
    }

    /** Passes a failure to the error handler, and an outage only once for each call. */
    private void report(RuntimeException failure, Target target, @Nullable Object value) {
        boolean outage = failure instanceof RedisUnavailableException || failure instanceof WriteNotConfirmedException;
        if (!outage || !refusalReported) {
            refusalReported |= outage;
            handle(call, failure, target, value);
        }
    }

    private static void handle(Call call, RuntimeException failure, Target target, @Nullable Object value) {
        if (isPut(target)) {
            call.errors().handleCachePutError(failure, target.cache(), target.key(), value);
        } else if (target.isAll()) {
            call.errors().handleCacheClearError(failure, target.cache());
        } else {
            call.errors().handleCacheEvictError(failure, target.cache(), target.reportedKey());
        }
    }

    private static boolean isPut(Target target) {
        return isPut(target.operation());
    }

    private static boolean isPut(Operation operation) {
        return operation.getOperation() instanceof CachePutOperation;
    }

    private static void suppress(Throwable secondary, Throwable failure) {
        Throwable thrown =
                failure instanceof CacheOperationInvoker.ThrowableWrapper wrapper ? wrapper.getOriginal() : failure;
        thrown.addSuppressed(secondary);
    }
}

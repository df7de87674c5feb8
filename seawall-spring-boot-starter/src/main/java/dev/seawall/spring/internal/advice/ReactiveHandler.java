package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.advice.RunningLoads.LoadChain;
import dev.seawall.spring.internal.cache.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A method that returns a {@link Mono}, a {@link Flux}, or another type that Spring can adapt, or that suspends. Each
 * subscription is a read or a write of its own. A Flux is cached as a list.
 */
record ReactiveHandler(ReactiveAdapter adapter) implements ReturnType.Handler {
    private static final Object LOADS = LoadChain.class;

    @Override
    public Object run(Call call) {
        if (call.reads.isEmpty()) {
            return adapter.fromPublisher(write(call, invokeToWrite(call)));
        }
        List<Target> targets = call.readTargets();
        if (targets.isEmpty() && !call.isWrite()) {
            return adapter.fromPublisher(invoke(call));
        }
        return adapter.fromPublisher(Flux.deferContextual(context -> read(call, targets, context)));
    }

    @Override
    public Object runByElement(Call call, Elements elements) {
        return adapter.fromPublisher(Flux.deferContextual(context -> {
            BulkRead read = new BulkRead(
                    call,
                    elements,
                    false,
                    (arguments, chain) -> load(
                            call,
                            () -> Flux.from(adapter.toPublisher(call.proceedWith(arguments))),
                            elements::checkContext,
                            context,
                            chain));
            return answerOf(call, read, context);
        }));
    }

    /** Subscribes to the method with its caller's context. A suspending function first runs the check where it will run itself. */
    private CompletableFuture<@Nullable Object> load(
            Call call, Supplier<Flux<Object>> method, Runnable check, ContextView context, @Nullable LoadChain chain) {
        Flux<Object> source = call.cachedMethod.result().suspends
                ? Coroutines.Caller.run(call.invocation, check).thenMany(Flux.defer(method))
                : method.get();
        return Futures.from(valueOf(source)
                .contextWrite(chain == null ? context : Context.of(context).put(LOADS, chain))
                .toFuture());
    }

    private Flux<Object> answerOf(Call call, AsyncLookup read, ContextView context) {
        LoadChain outer = context.getOrDefault(LOADS, call.advice.running.current());
        CompletableFuture<@Nullable Object> value = start(call, read, outer, transactionIn(context));
        return Mono.fromFuture(AsyncRead.unwrapped(value), true).flatMapMany(this::elementsOf);
    }

    private Flux<Object> read(Call call, List<Target> targets, ContextView context) {
        Supplier<Flux<Object>> method = () -> call.isWrite() ? write(call, invokeToWrite(call)) : invoke(call);
        AsyncRead read = new AsyncRead(
                call, targets, chain -> load(call, method, () -> call.checkContext(targets), context, chain));
        Flux<Object> answer = answerOf(call, read, context);
        if (!call.isWrite()) {
            return answer;
        }
        return answer.collectList().flatMapMany(elements -> {
            Flux<Object> found = Flux.fromIterable(elements);
            return read.hasComputed() ? found : write(call, found);
        });
    }

    private static CompletableFuture<@Nullable Object> start(
            Call call,
            AsyncLookup read,
            @Nullable LoadChain outer,
            @Nullable TransactionSynchronizationManager transaction) {
        // Nothing is stored, because a reactive transaction's age and changes are unknown.
        if (transaction != null) {
            return transaction.isCurrentTransactionReadOnly() ? read.runWithoutStoring(outer) : read.runUncached(outer);
        }
        // Under runBlocking, a suspending function comes back to its caller's thread, and so to its connection.
        if (call.cachedMethod.result().suspends && call.transactions().currentView() != null) {
            return call.transactions().current() == null ? read.runWithoutStoring(outer) : read.runUncached(outer);
        }
        return read.run(outer);
    }

    /**
     * Subscribes to the source once the keys are marked. A Flux's elements pass through at once. Its completion, or a
     * Mono's value, is emitted after the write has ended.
     */
    private Flux<Object> write(Call call, Flux<Object> source) {
        boolean collects = !adapter.isMultiValue() || MethodWrite.needsValue(call);
        return Flux.deferContextual(context -> {
            TransactionSynchronizationManager transaction = transactionIn(context);
            MethodWrite methodWrite = MethodWrite.begin(call, transaction != null);
            Mono<Void> end = Mono.fromFuture(methodWrite::end, true);
            if (transaction != null) {
                endWith(transaction, end);
            }
            Mono<Void> ownEnd = transaction == null ? end : Mono.empty();

            // A cancel may come from any thread.
            List<Object> elements = Collections.synchronizedList(new ArrayList<>());
            AtomicBoolean over = new AtomicBoolean();
            Mono<Object> completion = Mono.defer(() -> {
                if (over.getAndSet(true)) {
                    return Mono.empty();
                }
                if (adapter.isMultiValue()) {
                    methodWrite.applyElements(new ArrayList<>(elements), true);
                    return ownEnd.then(Mono.empty());
                }
                Object value = elements.isEmpty() ? null : elements.get(0);
                methodWrite.applyResult(value, value);
                return ownEnd.then(Mono.justOrEmpty(value));
            });
            Mono<Void> cutShort = Mono.fromRunnable(() -> {
                        if (!over.getAndSet(true) && adapter.isMultiValue() && !elements.isEmpty()) {
                            methodWrite.applyElements(new ArrayList<>(elements), false);
                        }
                    })
                    .onErrorComplete()
                    .then(ownEnd.onErrorComplete());
            return Mono.fromFuture(methodWrite.marked(), true)
                    .thenMany(collects ? source.doOnNext(elements::add) : source)
                    .filter(element -> adapter.isMultiValue())
                    .concatWith(completion)
                    .onErrorResume(failure -> cutShort.then(Mono.error(failure)))
                    .doOnCancel(() -> {
                        boolean mayStillCommit = !over.get() && transaction == null;
                        cutShort.subscribe();
                        if (mayStillCommit) {
                            methodWrite.evictAgainLater();
                        }
                    });
        });
    }

    private static void endWith(TransactionSynchronizationManager transaction, Mono<Void> end) {
        transaction.registerSynchronization(new TransactionSynchronization() {
            @Override
            public Mono<Void> afterCommit() {
                return end;
            }

            @Override
            public Mono<Void> afterCompletion(int status) {
                return end.onErrorComplete();
            }
        });
    }

    static @Nullable TransactionSynchronizationManager transactionIn(ContextView context) {
        return context.<TransactionContext>getOrEmpty(TransactionContext.class)
                .map(TransactionSynchronizationManager::new)
                .filter(manager -> manager.isActualTransactionActive() && manager.isSynchronizationActive())
                .orElse(null);
    }

    private Flux<Object> invoke(Call call) {
        return Flux.from(adapter.toPublisher(call.proceed()));
    }

    /**
     * Evicts at once if the method throws: it may have committed first, and there is no publisher to attach the write to.
     */
    private Flux<Object> invokeToWrite(Call call) {
        try {
            return invoke(call);
        } catch (RuntimeException | Error failure) {
            var unused = Futures.attempt(() -> MethodWrite.begin(call, false).end());
            throw failure;
        }
    }

    private Mono<?> valueOf(Flux<Object> result) {
        return adapter.isMultiValue() ? result.collectList() : result.singleOrEmpty();
    }

    private Flux<Object> elementsOf(Object value) {
        return adapter.isMultiValue() && value instanceof Iterable<?> elements
                ? Flux.fromIterable(elements)
                : Flux.just(value);
    }
}

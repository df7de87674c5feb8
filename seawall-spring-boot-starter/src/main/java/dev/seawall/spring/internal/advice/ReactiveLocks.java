package dev.seawall.spring.internal.advice;

import dev.seawall.HeldLock;
import dev.seawall.SeawallLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Holds the locks of one {@code @Locked} call while its publisher runs, or until its caller's reactive transaction ends. */
record ReactiveLocks(Function<List<String>, SeawallLock> locks, Duration timeout) {
    /** The locks that enclosing calls hold, kept in the subscriber's context so that they are reentrant. */
    private record Enclosing(
            List<String> names,
            CompletableFuture<Void> over,
            @Nullable Enclosing outer) {
        static boolean holds(@Nullable Enclosing call, String name) {
            return call != null && ((!call.over.isDone() && call.names.contains(name)) || holds(call.outer, name));
        }
    }

    Flux<Object> around(List<String> wanted, Flux<Object> work) {
        return Flux.deferContextual(context -> {
            Enclosing outer = context.getOrDefault(Enclosing.class, null);
            List<String> names = wanted.stream()
                    .distinct()
                    .filter(name -> !Enclosing.holds(outer, name))
                    .toList();
            return names.isEmpty() ? work : take(new Enclosing(names, new CompletableFuture<>(), outer), work, context);
        });
    }

    private Flux<Object> take(Enclosing call, Flux<Object> work, ContextView context) {
        Flux<Object> inside = work.contextWrite(inner -> inner.put(Enclosing.class, call));
        TransactionSynchronizationManager transaction = ReactiveHandler.transactionIn(context);
        Flux<Object> locked = transaction == null
                ? Flux.usingWhen(
                        acquire(call.names),
                        held -> inside.concatWith(release(held).then(Mono.empty())),
                        ReactiveLocks::release)
                : acquireFor(OfTransaction.of(transaction), call).thenMany(inside);
        return locked.doFinally(signal -> call.over.complete(null));
    }

    private Mono<Void> acquireFor(OfTransaction transaction, Enclosing call) {
        CompletableFuture<Void> turn = transaction.turnOf(call);
        Mono<Void> waited = turn.isDone()
                ? Mono.empty()
                : Mono.fromFuture(turn, true)
                        .timeout(
                                timeout,
                                Mono.error(() -> new SeawallLock.NotAcquiredException(
                                        "Another call in the same transaction still uses the locks " + call.names,
                                        null)));
        return waited.then(Mono.defer(() -> {
            List<String> missing = transaction.lacks(call.names);
            return missing.isEmpty() ? Mono.empty() : acquire(missing).flatMap(held -> transaction.keep(missing, held));
        }));
    }

    private Mono<HeldLock> acquire(List<String> names) {
        return Mono.fromFuture(() -> locks.apply(names).acquireAsync(timeout))
                .doOnDiscard(
                        HeldLock.class,
                        tooLate -> release(tooLate).onErrorComplete().subscribe());
    }

    /**
     * Releasing twice is harmless. The first release is part of the publisher, so that the caller learns of a lost lock.
     */
    private static Mono<Void> release(HeldLock held) {
        return Mono.fromFuture(held::closeAsync, true);
    }

    /** The locks that a transaction holds. Its calls may run side by side, so those that want the same lock take turns. */
    private static final class OfTransaction implements TransactionSynchronization {
        private final TransactionSynchronizationManager transaction;
        private final Map<String, CompletableFuture<Void>> lastInLine = new HashMap<>();
        private final Map<String, HeldLock> held = new HashMap<>();
        private boolean ended;

        private OfTransaction(TransactionSynchronizationManager transaction) {
            this.transaction = transaction;
        }

        /** Spring does not guard a transaction's resources against parallel subscribers. */
        static synchronized OfTransaction of(TransactionSynchronizationManager transaction) {
            if (transaction.getResource(OfTransaction.class) instanceof OfTransaction known) {
                return known;
            }
            OfTransaction locks = new OfTransaction(transaction);
            transaction.bindResource(OfTransaction.class, locks);
            transaction.registerSynchronization(locks);
            return locks;
        }

        synchronized CompletableFuture<Void> turnOf(Enclosing call) {
            CompletableFuture<Void> turn = CompletableFuture.allOf(call.names.stream()
                    .filter(lastInLine::containsKey)
                    .map(lastInLine::get)
                    .toArray(CompletableFuture<?>[]::new));
            // The next call waits for all earlier ones, even if this one times out.
            CompletableFuture<Void> next = CompletableFuture.allOf(turn, call.over);
            call.names.forEach(name -> lastInLine.put(name, next));
            return turn;
        }

        synchronized List<String> lacks(List<String> names) {
            return names.stream().filter(name -> !held.containsKey(name)).toList();
        }

        synchronized Mono<Void> keep(List<String> names, HeldLock lock) {
            if (ended) {
                return release(lock)
                        .then(Mono.error(
                                new IllegalStateException("The transaction ended while it waited for " + names)));
            }
            names.forEach(name -> held.put(name, lock));
            return Mono.empty();
        }

        /** The release of a lost lock fails, which rolls the transaction back. */
        @Override
        public synchronized Mono<Void> beforeCommit(boolean readOnly) {
            return Flux.fromIterable(new ArrayList<>(held.values()))
                    .filter(lock -> !lock.isHeld())
                    .concatMap(ReactiveLocks::release)
                    .then();
        }

        @Override
        public synchronized Mono<Void> afterCompletion(int status) {
            ended = true;
            transaction.unbindResourceIfPossible(OfTransaction.class);
            return Flux.fromIterable(new ArrayList<>(held.values()))
                    .flatMap(lock -> release(lock).onErrorComplete())
                    .then();
        }
    }
}

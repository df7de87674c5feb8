package dev.seawall.internal.lock;

import dev.seawall.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One handle's loss listeners. A release waits for those that are due, and none starts after it: a listener that
 * interrupts the holder would otherwise hit whatever that thread does next.
 */
final class LossListeners {
    private static final Logger log = LoggerFactory.getLogger(LossListeners.class);

    private final List<Ownership> ownerships;
    private final ListenerThreads listenerThreads;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean ended;

    LossListeners(List<Ownership> ownerships, ListenerThreads listenerThreads) {
        this.ownerships = ownerships;
        this.listenerThreads = listenerThreads;
    }

    void add(Runnable action) {
        Listener each = new Listener(action);
        listeners.add(each);
        CompletableFuture<?>[] losses = ownerships.stream().map(Ownership::lost).toArray(CompletableFuture<?>[]::new);
        Futures.detach(CompletableFuture.anyOf(losses).thenRunAsync(each, listenerThreads));
    }

    /** Completes when the listeners have heard of the loss, if there was one. */
    CompletableFuture<Void> delivered() {
        return deliveredApartFrom(Thread.currentThread());
    }

    /** Returns the outcome of the release, once the listeners have had their last chance to run. */
    CompletableFuture<Void> endAfter(CompletableFuture<Void> release) {
        Thread closer = Thread.currentThread();
        return Futures.settled(release)
                .thenCompose(released -> deliveredApartFrom(closer))
                .thenCompose(told -> {
                    ended = true;
                    return release;
                });
    }

    /** A listener that closes the lock cannot wait for itself. */
    private CompletableFuture<Void> deliveredApartFrom(Thread closer) {
        if (ownerships.stream().noneMatch(ownership -> ownership.lost().isDone())) {
            return Futures.done();
        }
        return listenerThreads.awaitBriefly(Futures.all(listeners.stream()
                .filter(each -> !closer.equals(each.runner))
                .map(each -> each.done)
                .toList()));
    }

    private final class Listener implements Runnable {
        private final Runnable action;
        private final CompletableFuture<Void> done = new CompletableFuture<>();
        private volatile @Nullable Thread runner;

        Listener(Runnable action) {
            this.action = action;
        }

        @Override
        public void run() {
            runner = Thread.currentThread();
            try {
                if (!ended) {
                    action.run();
                }
            } catch (RuntimeException | Error failure) {
                log.error(
                        "A listener for the loss of {} failed",
                        ownerships.stream().map(Ownership::name).toList(),
                        failure);
            } finally {
                done.complete(null);
            }
        }
    }
}

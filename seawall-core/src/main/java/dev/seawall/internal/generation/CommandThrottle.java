package dev.seawall.internal.generation;

import dev.seawall.internal.runtime.Futures;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the commands of tags from filling a connection. A bulk read can name a million tags at once, and a heartbeat that
 * queued behind them all would be taken for an outage. Every command ends within its time-out, so the queue always drains.
 */
final class CommandThrottle {
    private final int maxInFlight;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int inFlight;
    private boolean draining;

    CommandThrottle(int maxInFlight) {
        this.maxInFlight = maxInFlight;
    }

    /** Sends a command now if there is room, and otherwise in its turn. */
    <T> CompletableFuture<T> send(Supplier<CompletableFuture<T>> command) {
        synchronized (this) {
            if (inFlight == maxInFlight || !waiting.isEmpty()) {
                CompletableFuture<T> later = new CompletableFuture<>();
                waiting.add(() -> Futures.relay(start(command), later));
                return later;
            }
            inFlight++;
        }
        return start(command);
    }

    /** Completes when the commands that are waiting now have been sent. Whoever may add many waits, which bounds the queue. */
    synchronized CompletableFuture<Void> backlogSent() {
        if (waiting.isEmpty()) {
            return Futures.done();
        }
        CompletableFuture<Void> sent = new CompletableFuture<>();
        waiting.add(() -> Futures.relay(start(Futures::done), sent));
        return sent;
    }

    private <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> command) {
        return Futures.attempt(command).whenComplete((reply, failure) -> release());
    }

    /** One thread at a time sends what waits, in a loop, since in an outage each command ends as it starts. */
    private void release() {
        synchronized (this) {
            inFlight--;
            if (draining) {
                return;
            }
            draining = true;
        }
        for (Runnable next = takeNext(); next != null; next = takeNext()) {
            next.run();
        }
    }

    private synchronized @Nullable Runnable takeNext() {
        Runnable next = inFlight < maxInFlight ? waiting.poll() : null;
        if (next == null) {
            draining = false;
        } else {
            inFlight++;
        }
        return next;
    }
}

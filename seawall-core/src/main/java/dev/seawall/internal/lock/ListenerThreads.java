package dev.seawall.internal.lock;

import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/** The threads that run loss listeners. They are not the workers, all of which the application's callbacks may block. */
final class ListenerThreads implements Executor {
    private static final int MAX_THREADS = 16;
    private static final Duration TIMEOUT = Duration.ofSeconds(1);

    private final Threads threads;
    private final Semaphore permits = new Semaphore(MAX_THREADS);

    /** No longer than the list of listeners, each of which runs once. */
    private final Queue<Runnable> pending = new ConcurrentLinkedQueue<>();

    ListenerThreads(Threads threads) {
        this.threads = threads;
    }

    @Override
    public void execute(Runnable listener) {
        pending.add(listener);
        startIfNeeded();
    }

    /** Completes when the listeners have run, or have had their time. */
    CompletableFuture<Void> awaitBriefly(CompletableFuture<?> listeners) {
        return Futures.settled(threads.timer().until(listeners, TIMEOUT.toNanos()));
    }

    private void startIfNeeded() {
        if (!pending.isEmpty() && permits.tryAcquire()) {
            try {
                threads.startJob(this::deliver);
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                deliver();
            }
        }
    }

    private void deliver() {
        try {
            for (Runnable listener = pending.poll(); listener != null; listener = pending.poll()) {
                listener.run();
            }
        } finally {
            permits.release();
        }
        startIfNeeded();
    }
}

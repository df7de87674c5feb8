package dev.seawall.internal.runtime;

import dev.seawall.SeawallException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Ends a wait that may never end because the {@link Heap} ran out. An {@link OutOfMemoryError} inside a chain of futures can
 * lose its next step, and the deadline with it. Nothing shows that, so a wait that has seen the heap run out gets a few more seconds.
 * While the heap holds, this ends nothing.
 */
public final class Watchdog {
    /** How often a waiter should ask. */
    public static final Duration PERIOD = Duration.ofMillis(250);

    /** Longer than a wait for Redis takes. */
    public static final Duration GRACE = Duration.ofSeconds(5);

    /** The error may have struck a little before the wait began. */
    private static final Duration LEAD = Duration.ofSeconds(1);

    /** The application's own stages need never complete, and must not pile up here. */
    private static final Duration LONGEST_WATCH = Duration.ofHours(1);

    /** For all nodes of the JVM, as the heap is. */
    private static final Map<CompletableFuture<?>, Watch> watched = new ConcurrentHashMap<>();

    private final long beganAt = System.nanoTime();
    private boolean alarmed;
    private long alarmedAt;

    private record Watch(Watchdog watchdog, long ownNanos, Executor executor, Runnable onLost) {}

    /** Returns whether the wait that began with this object should be given up. */
    public synchronized boolean givesUp() {
        long now = System.nanoTime();
        if (!alarmed && Heap.ranOutWithin(now - beganAt + LEAD.toNanos())) {
            alarmed = true;
            alarmedAt = now;
        }
        return alarmed && now - alarmedAt >= GRACE.toNanos();
    }

    /** The failure of a wait that was given up. */
    public static SeawallException failure() {
        return new SeawallException("The heap ran out during this call, and it had not ended " + GRACE.toSeconds()
                + " s later. Its outcome is unknown.");
    }

    /** Makes a future fail if its wait is given up, and returns it. Its callbacks then run on the executor. */
    public static <T> CompletableFuture<T> watch(CompletableFuture<T> future, Executor executor) {
        // This also runs the callbacks of a future that completed just as the heap ran out.
        whenLost(future, 0, executor, () -> future.completeExceptionally(failure()));
        return future;
    }

    /** Runs an action if the wait for a future is given up, which is not before the future's own time-out is well past. */
    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    public static void whenLost(CompletableFuture<?> future, long timeoutNanos, Executor executor, Runnable action) {
        if (!future.isDone()) {
            watched.put(future, new Watch(new Watchdog(), timeoutNanos, executor, action));
            var unused = future.handle((result, failure) -> watched.remove(future));
        }
    }

    /** Each node's timer calls this. */
    @SuppressWarnings("CollectionUndefinedEquality")
    static void sweep() {
        watched.forEach((future, watch) -> {
            long overdue = System.nanoTime() - watch.watchdog.beganAt - watch.ownNanos;
            if (watch.watchdog.givesUp() && overdue >= GRACE.toNanos()) {
                watch.executor.execute(() -> {
                    watch.onLost.run();
                    watched.remove(future);
                });
            } else if (overdue > LONGEST_WATCH.toNanos()) {
                watched.remove(future);
            }
        });
    }
}

package dev.seawall.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's one housekeeping thread. State that only its tasks touch needs no lock. A task must not block or run
 * users' code, because heartbeats wait behind it. Tasks handed in after {@link #close} are dropped.
 *
 * <p>The JDK's scheduler loses its thread, and perhaps a repeating task, if the heap runs out in its own code. The dying
 * thread therefore stays until it has a successor, and has scheduled every repeating task anew.
 */
public final class Timer implements Executor {
    private static final Logger log = LoggerFactory.getLogger(Timer.class);

    private static final long REVIVAL_PAUSE_NANOS = Duration.ofMillis(50).toNanos();

    private final ScheduledThreadPoolExecutor thread;
    private final Queue<Repeating> repeating = new ConcurrentLinkedQueue<>();
    private final Set<CompletableFuture<Void>> delays = ConcurrentHashMap.newKeySet();

    Timer(Clock clock, ThreadFactory factory) {
        thread = clock.newScheduler(work -> {
            Thread worker = factory.newThread(work);
            worker.setUncaughtExceptionHandler((dying, cause) -> revive(cause));
            return worker;
        });
        thread.setRemoveOnCancelPolicy(true);
    }

    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(logged(task));
        } catch (RejectedExecutionException closed) {
            log.trace("Dropped a task after close");
        }
    }

    /** Repeats a task. A pause of the JVM is followed by one run, not by a burst. */
    public void every(Duration period, Runnable task) {
        Repeating repeated = new Repeating(period.toNanos(), logged(task));
        repeated.schedule();
        repeating.add(repeated);
    }

    /** Repeats a task that waits for the network, which an injected clock cannot speed up. */
    public void everyInRealTime(Duration period, Runnable task) {
        AtomicLong ranAt = new AtomicLong(System.nanoTime());
        every(period, () -> {
            long now = System.nanoTime();
            if (now - ranAt.get() >= period.toNanos()) {
                ranAt.set(now);
                task.run();
            }
        });
    }

    /** Returns a future that completes after the delay, or fails if the node closes. Ending it early frees its slot. */
    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    public CompletableFuture<Void> delay(long nanos) {
        CompletableFuture<Void> delay = new CompletableFuture<>();
        delays.add(delay);
        try {
            Future<?> slot = thread.schedule(() -> delay.complete(null), nanos, NANOSECONDS);
            Futures.whenDone(delay, (nothing, failure) -> {
                slot.cancel(false);
                delays.remove(delay);
            });
        } catch (RejectedExecutionException closed) {
            delays.remove(delay);
            delay.completeExceptionally(Threads.closed());
        }
        return delay;
    }

    /** Returns a future that completes when the event has happened, in whatever way, or the time is up. */
    public CompletableFuture<Void> until(CompletableFuture<?> event, long nanos) {
        if (event.isDone()) {
            return Futures.done();
        }
        CompletableFuture<Void> delay = delay(nanos);
        Futures.whenDone(event, (result, failure) -> delay.complete(null));
        return delay;
    }

    public ScheduledExecutorService asScheduler() {
        return thread;
    }

    void close() {
        thread.shutdownNow();
        delays.forEach(delay -> delay.completeExceptionally(Threads.closed()));
    }

    private void revive(Throwable cause) {
        while (!thread.isShutdown()) {
            try {
                thread.prestartCoreThread();
                repeating.forEach(Repeating::schedule);
                log.error("The timer's thread died, and has been replaced", cause);
                return;
            } catch (OutOfMemoryError | RejectedExecutionException notNow) {
                LockSupport.parkNanos(REVIVAL_PAUSE_NANOS);
            }
        }
    }

    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                runAndLog(task);
            } catch (Throwable unlogged) {
                // On a full heap, logging fails too. To throw here would end a repeating task for good.
            }
        };
    }

    private static void runAndLog(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            log.error("A housekeeping task failed", failure);
        }
    }

    private final class Repeating {
        private final long periodNanos;
        private final Runnable task;
        private @Nullable Future<?> scheduled;

        Repeating(long periodNanos, Runnable task) {
            this.periodNanos = periodNanos;
            this.task = task;
        }

        synchronized void schedule() {
            if (scheduled != null) {
                scheduled.cancel(false);
            }
            scheduled = thread.scheduleWithFixedDelay(task, periodNanos, periodNanos, NANOSECONDS);
        }
    }
}

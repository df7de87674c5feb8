package dev.seawall.jdbc;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work that a thread of its own does again and again. A run of failures is logged once, and so is its end.
 *
 * <p>The thread allocates nothing between runs. One of the JDK's scheduler does, and so dies when the heap is full.
 */
final class PeriodicTask {
    private static final Logger log = LoggerFactory.getLogger(PeriodicTask.class);
    private static final Duration LAST_RUN = Duration.ofSeconds(2);
    private static final long NOT_REPEATED = -1;

    private final String name;
    private final Step step;
    private final Thread thread;
    private final AtomicBoolean hurried = new AtomicBoolean();
    private volatile long pauseNanos = NOT_REPEATED;
    private volatile boolean started;
    private volatile boolean stopping;
    private boolean failing;

    interface Step {
        void run() throws Exception;
    }

    PeriodicTask(String name, Step step) {
        this.name = name;
        this.step = step;
        thread = new Thread(this::loop, "seawall-outbox-" + name);
        thread.setDaemon(true);
    }

    void repeat(Duration pause) {
        pauseNanos = pause.toNanos();
        runSoon();
    }

    /** Asks for a run that begins after this call. Returns false if the task has stopped. */
    boolean runSoon() {
        if (stopping) {
            return false;
        }
        hurried.set(true);
        if (!started) {
            start();
        }
        LockSupport.unpark(thread);
        return !stopping;
    }

    boolean isStopping() {
        return stopping;
    }

    /** Waits briefly for the runs that have begun or been asked for. An interrupt could close an embedded database's file. */
    void stop() {
        stopping = true;
        LockSupport.unpark(thread);
        try {
            thread.join(LAST_RUN.toMillis());
            if (thread.isAlive()) {
                log.warn("The outbox's {} is still waiting for the database as its node closes.", name);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void start() {
        if (!started) {
            thread.start();
            started = true;
        }
    }

    private void loop() {
        long endedAt = System.nanoTime();
        while (!stopping || hurried.get()) {
            long left = pauseNanos == NOT_REPEATED ? Long.MAX_VALUE : endedAt + pauseNanos - System.nanoTime();
            if (hurried.getAndSet(false) || left <= 0) {
                try {
                    run();
                } catch (Throwable unlogged) {
                    // On a full heap, logging a failure fails too.
                }
                endedAt = System.nanoTime();
            } else {
                // A driver may leave an interrupt behind, which would end every pause at once.
                Thread.interrupted();
                LockSupport.parkNanos(this, left);
            }
        }
    }

    private void run() {
        try {
            step.run();
            if (failing) {
                log.info("The outbox's {} works again.", name);
            }
            failing = false;
        } catch (Exception | Error failure) {
            if (!failing && !isStopping()) {
                log.warn("The outbox's {} failed, and will try again.", name, failure);
            }
            failing = true;
        }
    }
}

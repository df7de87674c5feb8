package dev.seawall.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that a thread of its own does again and again. A run of failures is logged once, and so is its end. */
final class PeriodicTask {
    private static final Logger log = LoggerFactory.getLogger(PeriodicTask.class);
    private static final Duration LAST_RUN = Duration.ofSeconds(2);

    private final String name;
    private final Step step;
    private final ScheduledExecutorService thread;
    private final AtomicBoolean hurried = new AtomicBoolean();
    private boolean failing;

    interface Step {
        void run() throws Exception;
    }

    PeriodicTask(String name, Step step) {
        this.name = name;
        this.step = step;
        thread = Executors.newSingleThreadScheduledExecutor(work -> {
            Thread own = new Thread(work, "seawall-outbox-" + name);
            own.setDaemon(true);
            return own;
        });
    }

    void repeat(Duration pause) {
        var unused = thread.scheduleWithFixedDelay(this::run, 0, pause.toNanos(), NANOSECONDS);
    }

    /** Asks for a run that begins after this call. Returns false if the task has stopped. */
    boolean runSoon() {
        try {
            if (!hurried.getAndSet(true)) {
                thread.execute(() -> {
                    hurried.set(false);
                    run();
                });
            }
            return !thread.isShutdown();
        } catch (RejectedExecutionException stopped) {
            return false;
        }
    }

    boolean isStopping() {
        return thread.isShutdown();
    }

    /** Waits briefly for the runs that have begun or been asked for. An interrupt could close an embedded database's file. */
    void stop() {
        thread.shutdown();
        try {
            if (!thread.awaitTermination(LAST_RUN.toNanos(), NANOSECONDS)) {
                log.warn("The outbox's {} is still waiting for the database as its node closes.", name);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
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

package dev.seawall.spring.internal.dashboard;

import dev.seawall.spring.internal.actuator.RunningNode;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds the history, on a thread of its own: the application's scheduler may be what an incident has stalled. A
 * scheduler's thread would also die when the heap is full.
 */
final class Sampler implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Sampler.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final History history = new History();
    private final RunningNode node;
    private final Thread thread = new Thread(this::run, "seawall-dashboard-1");
    private volatile boolean closed;

    Sampler(RunningNode node) {
        this.node = node;
        thread.setDaemon(true);
        thread.start();
    }

    History history() {
        return history;
    }

    private void run() {
        while (!closed) {
            try {
                sample();
            } catch (OutOfMemoryError heapIsFull) {
                // The history has a gap.
            }
            LockSupport.parkNanos(PERIOD.toNanos());
        }
    }

    private void sample() {
        try {
            node.find().map(Sample::of).ifPresent(history::add);
        } catch (RuntimeException failure) {
            log.error("The dashboard could not take a sample", failure);
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }
}

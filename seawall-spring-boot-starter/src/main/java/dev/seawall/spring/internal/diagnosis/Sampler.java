package dev.seawall.spring.internal.diagnosis;

import dev.seawall.Seawall;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds the history, on a thread of its own: the application's scheduler may be what an incident has stalled. A
 * scheduler's thread would also die when the heap is full.
 */
public final class Sampler implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Sampler.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final History history = new History();
    private final Supplier<Optional<Seawall>> node;
    private final Thread thread = new Thread(this::run, "seawall-dashboard-1");
    private volatile boolean closed;

    public Sampler(Supplier<Optional<Seawall>> node) {
        this.node = node;
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the history up to this moment. */
    public History.View view(Seawall seawall) {
        return history.asOf(sampleOf(seawall));
    }

    private static Sample sampleOf(Seawall seawall) {
        return Sample.of(seawall, System.currentTimeMillis(), System.nanoTime());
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
            node.get().map(Sampler::sampleOf).ifPresent(history::add);
        } catch (RuntimeException failure) {
            log.error("Could not take a sample for the dashboard and for health", failure);
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }
}

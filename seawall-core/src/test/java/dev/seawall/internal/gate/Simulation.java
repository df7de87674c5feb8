package dev.seawall.internal.gate;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** A clock and timer that move only when told, so that minutes of traffic run in milliseconds and always alike. */
final class Simulation {
    /** The ticker overflows during most tests, as {@code System.nanoTime()} may. */
    private static final long TICKER_ORIGIN = Long.MAX_VALUE - millis(700);

    private record Event(long at, long order, Runnable action) {}

    final Random random = new Random(1);
    final ScheduledExecutorService timer = new ManualTimer();
    int liveNodes = 1;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private long now;
    private long scheduled;

    static long millis(double millis) {
        return (long) (millis * 1e6);
    }

    static long seconds(double seconds) {
        return (long) (seconds * 1e9);
    }

    Gate gate(GateSettings settings) {
        return new Gate(settings, timer, () -> TICKER_ORIGIN + now, new Peers(() -> liveNodes, () -> now / millis(1)));
    }

    Gate gate(int maxConcurrentLoads) {
        return gate(new GateSettings(maxConcurrentLoads, 0, false));
    }

    Traffic traffic(Gate gate, LongSupplier loadTime) {
        return new Traffic(this, gate.lane("products", failure -> false), loadTime);
    }

    /** Log-normal times with this mean. A spread of 0.5 makes one in twenty take over twice the median. */
    LongSupplier varying(long mean, double spread) {
        return () -> (long) ((double) mean * Math.exp(spread * random.nextGaussian() - spread * spread / 2));
    }

    long now() {
        return now;
    }

    boolean isIdle() {
        return events.isEmpty();
    }

    void after(long nanos, Runnable action) {
        events.add(new Event(now + nanos, scheduled++, action));
    }

    /** Runs on another thread, since the stack traces of shed loads are slow to take under JUnit's deep stack. */
    void run(long nanos) {
        CompletableFuture.runAsync(() -> runHere(nanos)).join();
    }

    private void runHere(long nanos) {
        long end = now + nanos;
        while (!events.isEmpty() && events.peek().at() <= end) {
            Event event = events.remove();
            now = event.at();
            event.action().run();
        }
        now = end;
    }

    private final class ManualTimer extends ScheduledThreadPoolExecutor {
        ManualTimer() {
            super(0);
        }

        @Override
        public ScheduledFuture<?> schedule(Runnable action, long delay, TimeUnit unit) {
            if (isShutdown()) {
                throw new RejectedExecutionException();
            }
            Task task = new Task();
            after(unit.toNanos(delay), () -> {
                if (task.complete(null)) {
                    action.run();
                }
            });
            return task;
        }
    }

    private static final class Task extends CompletableFuture<Void> implements ScheduledFuture<Void> {
        @Override
        public long getDelay(TimeUnit unit) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int compareTo(Delayed other) {
            throw new UnsupportedOperationException();
        }
    }
}

package dev.seawall.support;

import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Real time, which a test can move ahead for the nodes that it drives: both what they read and what their timers go by.
 *
 * <p>Redis keeps its own time. An entry's TTL, a lease, a mark and a member's silence end there only in real time, and so
 * does a connection's time-out.
 */
public final class Ticker {
    private final AtomicLong ahead = new AtomicLong();
    private final List<TickerScheduler> schedulers = new CopyOnWriteArrayList<>();
    private volatile LongSupplier reading = System::nanoTime;

    public Seawall.Builder drive(Seawall.Builder builder) {
        return Internals.withClocks(builder, this::newClock);
    }

    public Clock newClock() {
        return new Clock(read()) {
            @Override
            protected long nanoTime() {
                return read();
            }

            @Override
            protected ScheduledThreadPoolExecutor newScheduler(ThreadFactory factory) {
                TickerScheduler scheduler = new TickerScheduler(() -> System.nanoTime() + ahead.get(), factory);
                schedulers.add(scheduler);
                return scheduler;
            }
        };
    }

    /**
     * Jumps ahead, and returns when each node has run the timer tasks that came due, in order. As after a pause of the
     * JVM, a repeating task runs once. What the tasks sent to Redis may not be answered yet.
     */
    public void advance(Duration time) {
        ahead.addAndGet(time.toNanos());
        schedulers.forEach(TickerScheduler::runDueTasks);
    }

    /** Jumps ahead, and waits until Redis has answered a heartbeat that each of these nodes sent afterwards. */
    public void advanceToHeartbeat(Duration time, Seawall... nodes) {
        long start = System.nanoTime();
        advance(time);
        for (Seawall node : nodes) {
            Fleet.awaitHeartbeatSince(start, node);
        }
    }

    /** Jumps ahead again and again, for something that takes several timer tasks with answers from Redis in between. */
    public void advanceUntil(Duration step, Callable<Boolean> condition) {
        await().until(() -> {
            advance(step);
            return condition.call();
        });
    }

    /** From here on, the time that nodes read moves only by a jump. Their timers go on, so that links stay up. */
    public void stop() {
        long now = System.nanoTime();
        reading = () -> now;
    }

    public void resume() {
        reading = System::nanoTime;
    }

    private long read() {
        return reading.getAsLong() + ahead.get();
    }
}

package dev.seawall.internal.runtime;

import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;

/**
 * Nanoseconds since the node started. They never wrap, so instants compare with {@code <} and {@code >}.
 *
 * <p>Tests move time with a subclass. Production loads none, so the JIT compiler turns {@link #now} into a direct read.
 */
public class Clock {
    /** Earlier than every instant. */
    public static final long NEVER = Long.MIN_VALUE / 2;

    private volatile long origin;

    public Clock() {
        this(System.nanoTime());
    }

    protected Clock(long origin) {
        this.origin = origin;
    }

    public final long now() {
        return nanoTime() - origin;
    }

    /** Adds time that the system's clock missed, as between a checkpoint and its restore. One thread at a time may call this. */
    public final void advance(long nanos) {
        long before = origin;
        origin = before - Math.max(0, nanos);
    }

    protected long nanoTime() {
        return System.nanoTime();
    }

    /** Returns one thread, on which tasks come due by this clock. */
    protected ScheduledThreadPoolExecutor newScheduler(ThreadFactory factory) {
        return new ScheduledThreadPoolExecutor(1, factory);
    }
}

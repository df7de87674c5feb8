package dev.seawall.internal.read;

import dev.seawall.LoadContext;
import dev.seawall.SqlTracking;
import dev.seawall.internal.tracking.ThreadLoads;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Knows which load each thread is running, and who observes loads. */
public final class RunningLoads implements ThreadLoads {
    final Handoffs handoffs = new Handoffs();

    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<@Nullable RunningLoad> current = new ThreadLocal<>();

    /** While it is zero, a hit asks no thread-local. */
    private final AtomicInteger count = new AtomicInteger();

    private volatile @Nullable LoadObserver observer;

    public void observeWith(LoadObserver observer) {
        this.observer = observer;
    }

    @Nullable
    LoadObserver observer() {
        return observer;
    }

    public LoadContext context() {
        RunningLoad load = current();
        if (load == null) {
            throw new IllegalStateException(
                    "No load is running on this thread. Call currentLoad() from the loader, before it leaves its thread.");
        }
        return load;
    }

    @Override
    public SqlTracking.@Nullable Load tracked() {
        RunningLoad load = current();
        Dependent dependent = load != null ? load.tracked : handoffs.find();
        return dependent == null ? null : dependent.sql();
    }

    @Override
    public boolean mayBeTracked() {
        RunningLoad load = current();
        return load != null ? load.tracked != null : handoffs.mayFind();
    }

    @Override
    public Runnable decorate(Runnable task) {
        RunningLoad load = current();
        if (load == null) {
            return handoffs.decorate(task, handoffs.find());
        }
        return handoffs.decorate(task, load.tracked == null ? null : Handoff.by(load.tracked));
    }

    @Nullable
    RunningLoad current() {
        return count.get() == 0 ? null : current.get();
    }

    interface Work<T, E extends Exception> {
        T call() throws E;
    }

    <T, E extends Exception> T within(RunningLoad load, Work<T, E> loader) throws E {
        RunningLoad before = current.get();
        current.set(load);
        count.incrementAndGet();
        try {
            return loader.call();
        } finally {
            count.decrementAndGet();
            if (before == null) {
                current.remove();
            } else {
                current.set(before);
            }
        }
    }
}

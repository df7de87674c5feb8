package dev.seawall.internal.read;

import dev.seawall.LoadContext;
import dev.seawall.SqlTracking;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Knows which load each thread is running, and who observes loads. */
public final class RunningLoads {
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

    /** Returns what takes the SQL of the calling thread's load, or null if that is not a tracked cache's. */
    public SqlTracking.@Nullable Load tracked() {
        TrackedLoad load = TrackedLoad.of(current());
        return load == null ? null : load.dependencies;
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

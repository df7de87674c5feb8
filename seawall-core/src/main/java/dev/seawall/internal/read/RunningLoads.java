package dev.seawall.internal.read;

import dev.seawall.LoadContext;
import dev.seawall.SqlTracking;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Knows which load each thread is running, and who observes loads. */
public final class RunningLoads {
    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<@Nullable RunningLoad> current = new ThreadLocal<>();

    /** The tracked load in which a thread was started. It is emptied when the loader returns, since the thread may live on. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable AtomicReference<@Nullable TrackedLoad>> startedIn =
            new InheritableThreadLocal<>();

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
        RunningLoad load = current();
        if (load == null) {
            noteReadOutsideLoad();
        }
        return load == null || load.tracked == null ? null : load.tracked.dependencies;
    }

    /** A loader that started the calling thread may use what it reads. The same loader's tasks on older threads would go unseen. */
    void noteReadOutsideLoad() {
        AtomicReference<@Nullable TrackedLoad> starter = count.get() == 0 ? null : startedIn.get();
        TrackedLoad load = starter == null ? null : starter.get();
        if (load != null) {
            load.dependencies.untrackable(
                    "a thread that its loader started read data, without LoadContext.propagateTo");
        }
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
            return load.tracked == null ? loader.call() : markingNewThreads(load.tracked, loader);
        } finally {
            count.decrementAndGet();
            if (before == null) {
                current.remove();
            } else {
                current.set(before);
            }
        }
    }

    private <T, E extends Exception> T markingNewThreads(TrackedLoad load, Work<T, E> loader) throws E {
        AtomicReference<@Nullable TrackedLoad> before = startedIn.get();
        AtomicReference<@Nullable TrackedLoad> own = new AtomicReference<>(load);
        startedIn.set(own);
        try {
            return loader.call();
        } finally {
            own.set(null);
            if (before == null) {
                startedIn.remove();
            } else {
                startedIn.set(before);
            }
        }
    }
}

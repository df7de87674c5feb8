package dev.seawall.internal.read;

import dev.seawall.LoadContext;
import dev.seawall.SqlTracking;
import dev.seawall.internal.tracking.ThreadLoads;
import java.util.List;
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
        Dependent dependent = load != null ? load.tracked : PresumedLoads.of(handoffs.presumed());
        return dependent == null ? null : dependent.sql();
    }

    @Override
    public boolean mayBeTracked() {
        RunningLoad load = current();
        return load != null ? load.tracked != null : handoffs.areConceivable();
    }

    @Override
    public Runnable decorate(Runnable task) {
        RunningLoad load = current();
        if (load == null) {
            return handoffs.decorate(task, handoffs.presumed());
        }
        return handoffs.decorate(task, load.tracked == null ? List.of() : List.of(load.tracked));
    }

    /** Tells a call of a tracked cache from outside any load who may depend on its answer. */
    Call withPresumedLoads(Call call) {
        call.site = handoffs.site();
        call.dependent = PresumedLoads.of(handoffs.presumedAt(call.site));
        return call;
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
            return load.tracked == null ? loader.call() : handoffs.markingNewThreads(load.tracked, loader);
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

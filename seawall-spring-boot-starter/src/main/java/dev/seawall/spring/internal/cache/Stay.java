package dev.seawall.spring.internal.cache;

import org.jspecify.annotations.Nullable;

/** A call's stay on its thread. A pooled thread that comes back to the call later has other thread-locals by then. */
public final class Stay implements AutoCloseable {
    private volatile @Nullable Thread thread = Thread.currentThread();

    public boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    @Override
    public void close() {
        thread = null;
    }
}

package dev.seawall.spring.internal.cache;

import org.jspecify.annotations.Nullable;

/** The thread that made a call, until the call returns. A pooled thread that comes back to the call later has other thread-locals by then. */
public final class CallerThread implements AutoCloseable {
    /** Not volatile: any other thread differs from both values that it could see. */
    private @Nullable Thread thread = Thread.currentThread();

    public boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    @Override
    public void close() {
        thread = null;
    }
}

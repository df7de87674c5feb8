package dev.seawall.internal.write;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.runtime.Futures;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/** A caller's handle on a write. Only the handle that began the write ends it. */
public final class Scope {
    private final Write write;
    private final boolean owner;
    private final Runnable unbind;
    private volatile boolean closed;

    Scope(Write write, boolean owner, Runnable unbind) {
        this.write = write;
        this.owner = owner;
        this.unbind = unbind;
    }

    public <K> void add(CacheState<K, ?> cache, Collection<? extends K> keys) {
        ensureOpen();
        Futures.join(write.mark(cache, Writes.addresses(cache, keys)));
    }

    public void clear(CacheState<?, ?> cache) {
        ensureOpen();
        write.announceClear(cache);
    }

    public void close() {
        Futures.join(end(true));
    }

    CompletableFuture<Void> end(boolean committed) {
        closed = true;
        leaveThread();
        return owner ? write.end(committed) : Futures.done();
    }

    /** Stops being the calling thread's ambient write, and stays open. */
    void leaveThread() {
        unbind.run();
    }

    boolean ownsWrite() {
        return owner;
    }

    Write write() {
        return write;
    }

    private void ensureOpen() {
        if (closed) {
            throw new IllegalStateException("This write scope is closed. Begin another, or call invalidate.");
        }
    }
}

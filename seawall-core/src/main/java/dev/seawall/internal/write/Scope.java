package dev.seawall.internal.write;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.protocol.Tag;
import dev.seawall.internal.runtime.Futures;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A caller's hold on a write, which ends when its last holder lets go. */
public final class Scope {
    private final Write write;

    /** Whether the commit is this holder's to make. One that joined leaves it to the transaction or the outer scope. */
    private final boolean owner;

    private final Runnable unbind;
    private final AtomicBoolean closed = new AtomicBoolean();

    Scope(Write write, boolean owner, Runnable unbind) {
        this.write = write;
        this.owner = owner;
        this.unbind = unbind;
    }

    public <K> void add(CacheState<K, ?> cache, Collection<? extends K> keys) {
        Futures.join(write().mark(cache, Writes.addresses(cache, keys)));
    }

    public void clear(CacheState<?, ?> cache) {
        write().clear(cache, false);
    }

    public void addTag(Tag tag) {
        write().addTag(tag, false);
    }

    public void close() {
        Futures.join(end(true));
    }

    CompletableFuture<Void> end(boolean committed) {
        leaveThread();
        return closed.getAndSet(true) ? Futures.done() : write.release(committed && owner);
    }

    /** Stops being the calling thread's ambient write, and stays open. */
    void leaveThread() {
        unbind.run();
    }

    boolean isOwner() {
        return owner;
    }

    Write write() {
        if (closed.get()) {
            throw new IllegalStateException("This write scope is closed. Begin another, or call invalidate.");
        }
        return write;
    }
}

package dev.seawall;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.lock.LockHandle;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * A lock that has been acquired, or several that were acquired together. Closing it is the only way to release it. It
 * is thread-safe.
 */
public final class HeldLock implements AutoCloseable {
    private final LockHandle grant;
    private final Executor workers;

    HeldLock(LockHandle grant, Executor workers) {
        this.grant = grant;
        this.workers = workers;
    }

    /**
     * Returns a number that is larger than that of every earlier holder of this lock. Send it with each write, and have
     * the database refuse a smaller one than it has seen: only that stops a holder that was paused past its lease.
     *
     * @throws IllegalStateException if several locks are held; use {@link #fencingToken(String)}
     */
    public long fencingToken() {
        if (grant.size() > 1) {
            throw new IllegalStateException(
                    "Each of the locks " + grant.names() + " has a token of its own. Call fencingToken(name).");
        }
        return grant.token(0);
    }

    /** Returns the {@linkplain #fencingToken() token} of one of the locks that were acquired together. */
    public long fencingToken(String name) {
        int index = grant.names().indexOf(Checks.given("The name", name));
        Checks.that(index >= 0, "'" + name + "' is not among the held locks " + grant.names() + ".");
        return grant.token(index);
    }

    /**
     * Returns whether the lock is neither closed nor lost, without asking Redis. It turns false, for good, before the
     * lease ends in Redis.
     */
    public boolean isHeld() {
        return grant.isHeld();
    }

    /**
     * Runs a listener once, on a thread of Seawall's, if the lock is lost before it is released, or was lost already.
     * The listener should be brief, as is interrupting the holder's thread. {@link #close} waits up to a second for
     * it, so that such an interrupt comes before the holder moves on.
     */
    public void onLoss(Runnable listener) {
        grant.onLoss(requireNonNull(listener, "The listener is null"));
    }

    /**
     * Releases the lock. Inside a {@link Transaction}, it stays held until that has ended. If Redis cannot be reached,
     * the release is repeated in the background. Closing again does nothing.
     *
     * @throws LostException if the lock was lost while it was held
     */
    @Override
    public void close() {
        try {
            Futures.join(grant.close());
        } catch (LostException lost) {
            throw (LostException) lost.fillInStackTrace();
        }
    }

    /** The form of {@link #close} that never blocks. */
    public CompletableFuture<Void> closeAsync() {
        return Futures.forUser(grant.close(), workers);
    }

    @Override
    public String toString() {
        return "HeldLock" + grant.names();
    }

    /** A lock was lost while it was held, so the work done under it may have overlapped with another holder's. */
    public static final class LostException extends SeawallException {
        private static final long serialVersionUID = 1L;

        /** Creates an exception whose message says how the lock was lost. */
        public LostException(String message) {
            super(message);
        }
    }
}

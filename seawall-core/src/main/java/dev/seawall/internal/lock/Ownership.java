package dev.seawall.internal.lock;

import dev.seawall.SeawallException;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One caller's possession of one lock, with its fencing token. The owning thread may enter it more than once. */
final class Ownership {
    private final LockQueue queue;
    private final LockLease lease;
    private final long token;
    private final CompletableFuture<Void> lost = new CompletableFuture<>();

    private @Nullable Thread owner;
    private int entries = 1;
    private int ownersEntries = 1;
    private boolean counted;

    Ownership(LockQueue queue, LockLease lease, @Nullable Thread owner) {
        this.queue = queue;
        this.lease = lease;
        this.owner = owner;
        token = lease.nextToken();
    }

    LockName name() {
        return queue.name();
    }

    LockLease lease() {
        return lease;
    }

    long token() {
        return token;
    }

    CompletableFuture<Void> lost() {
        return lost;
    }

    /** Registers only once, so that re-entries do not pile up callbacks. */
    synchronized void countLoss(LongAdder losses) {
        if (!counted) {
            counted = true;
            Futures.detach(lost.thenRun(losses::increment));
        }
    }

    synchronized boolean reenter(Thread thread) {
        if (!thread.equals(owner) || lease.loss() != null) {
            return false;
        }
        entries++;
        ownersEntries++;
        return true;
    }

    /** Detaches one entry from the owning thread. */
    synchronized void disown() {
        if (--ownersEntries == 0) {
            owner = null;
        }
    }

    synchronized boolean hasLivingOwner() {
        return owner == null || owner.isAlive();
    }

    /** Ends one entry. The last one releases the lock. Fails if the lock was lost before now. */
    CompletableFuture<Void> exit() {
        String loss = lease.loss();
        boolean last;
        synchronized (this) {
            last = --entries == 0;
        }
        CompletableFuture<Boolean> kept = last ? queue.release(this) : CompletableFuture.completedFuture(true);
        return loss != null
                ? CompletableFuture.failedFuture(reportLoss(loss))
                : kept.thenCompose(stillThere ->
                        stillThere ? Futures.done() : CompletableFuture.failedFuture(reportLoss(LockLease.GONE)));
    }

    SeawallException reportLoss(String reason) {
        lost.complete(null);
        return queue.lost(reason);
    }
}

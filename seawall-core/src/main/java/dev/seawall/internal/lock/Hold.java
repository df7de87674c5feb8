package dev.seawall.internal.lock;

import dev.seawall.HeldLock;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One caller's possession of one lock, with its fencing token. The owning thread may enter it more than once. */
final class Hold {
    private final Line line;
    private final Turn turn;
    private final long token;
    private final CompletableFuture<Void> lost = new CompletableFuture<>();

    private @Nullable Thread owner;
    private int entries = 1;
    private int ownersEntries = 1;
    private boolean counted;

    Hold(Line line, Turn turn, @Nullable Thread owner) {
        this.line = line;
        this.turn = turn;
        this.owner = owner;
        token = turn.nextToken();
    }

    LockName name() {
        return line.name();
    }

    Turn turn() {
        return turn;
    }

    long token() {
        return token;
    }

    CompletableFuture<Void> lost() {
        return lost;
    }

    /** Only once, or a long hold would keep a listener for every entry that it has ever had. */
    synchronized void countLoss(LongAdder losses) {
        if (!counted) {
            counted = true;
            Futures.detach(lost.thenRun(losses::increment));
        }
    }

    synchronized boolean reenter(Thread thread) {
        if (!thread.equals(owner) || turn.loss() != null) {
            return false;
        }
        entries++;
        ownersEntries++;
        return true;
    }

    /** Makes one of the owner's entries nobody's. */
    synchronized void disown() {
        if (--ownersEntries == 0) {
            owner = null;
        }
    }

    synchronized boolean hasLivingOwner() {
        return owner == null || owner.isAlive();
    }

    /** Ends one entry, and with the last the hold. Fails if the lock was lost before now. */
    CompletableFuture<Void> exit() {
        String loss = turn.loss();
        boolean last;
        synchronized (this) {
            last = --entries == 0;
        }
        CompletableFuture<Boolean> kept = last ? line.release(this) : CompletableFuture.completedFuture(true);
        return loss != null
                ? CompletableFuture.failedFuture(reportLoss(loss))
                : kept.thenCompose(stillThere ->
                        stillThere ? Futures.done() : CompletableFuture.failedFuture(reportLoss(Turn.GONE)));
    }

    HeldLock.LostException reportLoss(String reason) {
        lost.complete(null);
        return new HeldLock.LostException(
                "The " + name() + " was lost while it was held, so others may have had it too: " + reason);
    }
}

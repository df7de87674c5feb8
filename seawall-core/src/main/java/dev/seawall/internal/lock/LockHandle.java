package dev.seawall.internal.lock;

import dev.seawall.SeawallException;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import dev.seawall.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The locks that one call has acquired. It counts as one entry into the ownership of each. */
public final class LockHandle {
    private final List<Ownership> ownerships;
    private final Transactions transactions;
    private final LossListeners listeners;
    private final AtomicBoolean ownedByThread;
    private final AtomicBoolean closed = new AtomicBoolean();

    LockHandle(
            List<Ownership> ownerships,
            boolean ownedByThread,
            Transactions transactions,
            ListenerThreads listenerThreads) {
        this.ownerships = ownerships;
        this.ownedByThread = new AtomicBoolean(ownedByThread);
        this.transactions = transactions;
        listeners = new LossListeners(ownerships, listenerThreads);
    }

    public List<String> names() {
        return ownerships.stream().map(ownership -> ownership.name().name()).toList();
    }

    public long token(int index) {
        return ownerships.get(index).token();
    }

    public int size() {
        return ownerships.size();
    }

    public boolean isHeld() {
        return !closed.get()
                && ownerships.stream().allMatch(ownership -> ownership.lease().loss() == null);
    }

    public void onLoss(Runnable listener) {
        listeners.add(listener);
    }

    /** Counts each of its locks that is lost, unless an earlier entry into the same ownership does. */
    public void countLosses(LongAdder losses) {
        ownerships.forEach(ownership -> ownership.countLoss(losses));
    }

    /** From now on the acquiring thread cannot enter through this handle, and may end without harm to it. */
    private void disown() {
        if (ownedByThread.getAndSet(false)) {
            ownerships.forEach(Ownership::disown);
        }
    }

    /** Releases now, or when the calling thread's transaction ends. Fails if a lock was lost. */
    public CompletableFuture<Void> close() {
        if (closed.getAndSet(true)) {
            return Futures.done();
        }
        try {
            Transaction transaction = transactions.current();
            return transaction == null ? release() : releaseAfter(transaction);
        } catch (RuntimeException hookFailed) {
            Futures.detach(release());
            throw hookFailed;
        }
    }

    /**
     * Releases when the stage has completed, and the calling thread's transaction too. Returns false, and does nothing,
     * if the stage has completed already.
     */
    public boolean closeAfter(CompletionStage<?> stage) {
        // A minimal stage is a CompletableFuture too, but throws from isDone().
        CompletableFuture<?> work = Futures.from(stage);
        if (work.isDone()) {
            return false;
        }
        Runnable leaveToStage = () -> {
            disown();
            var unused = work.whenComplete((result, failure) -> {
                if (!closed.getAndSet(true)) {
                    Futures.detach(release());
                }
            });
        };
        Transaction transaction = transactions.current();
        if (transaction == null) {
            leaveToStage.run();
        } else {
            transaction.afterCompletion(committed -> leaveToStage.run());
        }
        return true;
    }

    /** A loss that is known by now is reported now, while the transaction can still roll back. */
    private CompletableFuture<Void> releaseAfter(Transaction transaction) {
        SeawallException loss = knownLoss();
        // After the wait of a STRONG write, so that the next holder reads what this one wrote.
        transaction.afterCompletion(committed -> transaction.beforeReturn(
                () -> Futures.join(loss == null && committed ? release() : Futures.settled(release()))));
        return loss == null
                ? Futures.done()
                : listeners.delivered().thenCompose(told -> CompletableFuture.failedFuture(loss));
    }

    private @Nullable SeawallException knownLoss() {
        for (Ownership ownership : ownerships) {
            String loss = ownership.lease().loss();
            if (loss != null) {
                return ownership.reportLoss(loss);
            }
        }
        return null;
    }

    /** Releases now, whatever transaction is open. It is called once. */
    public CompletableFuture<Void> release() {
        disown();
        return listeners.endAfter(
                Futures.all(ownerships.stream().map(Ownership::exit).toList()));
    }
}

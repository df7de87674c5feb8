package dev.seawall.spring.internal.cache;

import dev.seawall.Transactions;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Tells whether a value may come from a transaction that began and was rolled back while the value was computed.
 *
 * <p>It listens to the reactive transaction managers. A listener gets no subscriber's context, so the transaction's owner
 * is unknown. A rolled-back transaction that could write therefore counts against every computation on this node that
 * spans it.
 */
public final class RollbackTracker implements TransactionExecutionListener {
    private final Transactions blocking;
    private final AtomicLong begun = new AtomicLong();

    /** The highest number of a reactive transaction that did not commit. */
    private final AtomicLong latestUndone = new AtomicLong();

    /** Weak, since a transaction that is abandoned never ends. */
    private final Map<TransactionExecution, Long> open = Collections.synchronizedMap(new WeakHashMap<>());

    public RollbackTracker(Transactions blocking) {
        this.blocking = blocking;
    }

    /** Watches for rollbacks from the moment at which it is made. */
    public final class Watch {
        private final long begunBefore = begun.get();
        private final long thread = Thread.currentThread().getId();
        private final int doubts = blocking.doubts();

        private Watch() {}

        public boolean sawReactiveOne() {
            return latestUndone.get() > begunBefore;
        }

        /** Blocking transactions are seen only from the thread that began the watch. */
        boolean sawAny() {
            return sawReactiveOne() || (thread == Thread.currentThread().getId() && blocking.doubts() != doubts);
        }
    }

    public Watch watch() {
        return new Watch();
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && !transaction.isReadOnly()) {
            open.put(transaction, begun.incrementAndGet());
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null) {
            open.remove(transaction);
        } else {
            noteUndone(transaction);
        }
    }

    /** After a cancel, the subscriber goes on without waiting for the rollback's end. */
    @Override
    public void beforeRollback(TransactionExecution transaction) {
        noteUndone(transaction);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        noteUndone(transaction);
    }

    private void noteUndone(TransactionExecution transaction) {
        Long number = open.remove(transaction);
        if (number != null) {
            latestUndone.accumulateAndGet(number, Math::max);
        }
    }
}

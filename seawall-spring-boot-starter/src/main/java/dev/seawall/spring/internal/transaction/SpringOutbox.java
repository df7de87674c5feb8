package dev.seawall.spring.internal.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Adapts an outbox to Spring's advice. If the cache advice runs first, a method's keys are marked before its transaction
 * has begun. Their rows are held back here, and stored in that transaction.
 */
public final class SpringOutbox implements Outbox {
    private final Outbox table;
    private final SpringTransactions transactions;
    private volatile boolean started;

    public SpringOutbox(Outbox table, SpringTransactions transactions) {
        this.table = table;
        this.transactions = transactions;
    }

    public boolean isStarted() {
        return started;
    }

    @Override
    public void start(Seawall node, String namespace) {
        table.start(node, namespace);
        started = true;
    }

    @Override
    public Receipt record(List<Invalidation> invalidations) {
        // After a refusal, a second attempt would fail with a message that hides the cause.
        CommitGuard.enforceAll();
        try {
            return table.record(invalidations);
        } catch (RuntimeException refusal) {
            CommitGuard.register(refusal);
            throw refusal;
        }
    }

    @Override
    public @Nullable Receipt recordOn(AutoCloseable connection, List<Invalidation> invalidations) {
        return table.recordOn(connection, invalidations);
    }

    @Override
    public boolean isOwnStatement(String sql) {
        return table.isOwnStatement(sql);
    }

    @Override
    public CompletableFuture<Receipt> announce(List<Invalidation> invalidations) {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        if (threadState.aboutToBegin != null) {
            Deferred deferred = new Deferred(invalidations);
            threadState.deferred.add(new Waiting(threadState.aboutToBegin, deferred));
            return completedFuture(deferred);
        }
        if (!threadState.tooLateToRefuse) {
            return table.announce(invalidations);
        }
        // The refusal is not passed on, since the caller would repeat a change that is committed.
        Receipt fallback = table.keep(invalidations);
        return table.announce(invalidations).exceptionally(refusal -> fallback);
    }

    @Override
    public Receipt keep(List<Invalidation> invalidations) {
        return table.keep(invalidations);
    }

    @Override
    public CompletableFuture<Void> catchUp() {
        return table.catchUp();
    }

    @Override
    public long backlog() {
        return table.backlog();
    }

    @Override
    public Duration backlogAge() {
        return table.backlogAge();
    }

    @Override
    public @Nullable WriteLog writeLog() {
        return table.writeLog();
    }

    @Override
    public void close() {
        table.close();
    }

    /**
     * Links deferred rows to their call while it runs. It is separate from the rows, which may outlive the call in an
     * enclosing write and must not retain its arguments.
     */
    record Waiting(MethodInvocation call, Deferred rows) {
        /** Stores the rows in a transaction that has just begun, if it is the call's. */
        void offer(SpringTransaction transaction, TransactionBoundary.Frame frame) {
            if (frame.isOf(call)) {
                rows.storeIn(transaction);
            }
        }
    }

    /** Invalidations that wait for their method's transaction. Advice that retries can give it several. */
    final class Deferred implements Receipt {
        private final List<Invalidation> invalidations;
        private volatile boolean offered;
        private volatile @Nullable Receipt committedWith;

        private Deferred(List<Invalidation> invalidations) {
            this.invalidations = invalidations;
        }

        private void storeIn(SpringTransaction transaction) {
            offered = true;
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    Receipt receipt = table.record(invalidations);
                    transaction.afterCompletion(committed -> {
                        if (committed && committedWith == null) {
                            committedWith = receipt;
                        } else {
                            var unused = receipt.settle(committed, /* confirmed= */ false);
                        }
                    });
                }
            });
        }

        @Override
        public CompletableFuture<Void> settle(boolean committed, boolean confirmed) {
            Receipt receipt = committedWith;
            if (receipt != null) {
                return receipt.settle(/* committed= */ true, confirmed);
            }
            // A method that rolled back may have committed elsewhere, which the nodes that poll the table must learn
            // too.
            // If nothing was offered, the transaction never began, or its manager did not report it.
            boolean needsRows = offered ? table.writeLog() != null : committed;
            return needsRows ? table.keep(invalidations).settle(committed, confirmed) : completedFuture(null);
        }
    }
}

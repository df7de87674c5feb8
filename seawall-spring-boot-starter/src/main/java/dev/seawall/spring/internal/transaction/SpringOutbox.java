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
 * Lets an outbox follow Spring's advice. Where the cache advice runs first, a method's keys are named before its
 * transaction has begun. They are held back here, and stored in that transaction.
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
        try {
            return table.record(invalidations);
        } catch (RuntimeException refusal) {
            if (TransactionSynchronizationManager.isSynchronizationActive()) {
                TransactionSynchronizationManager.registerSynchronization(new Veto(refusal));
            }
            throw refusal;
        }
    }

    @Override
    public CompletableFuture<Receipt> announce(List<Invalidation> invalidations) {
        SpringTransactions.Strand strand = transactions.strand();
        if (strand.aboutToBegin == null) {
            return table.announce(invalidations);
        }
        Deferred deferred = new Deferred(strand.aboutToBegin, invalidations);
        strand.deferred.add(deferred);
        // A write that is ended on another thread cannot take its entry off this one's list.
        strand.deferred.removeIf(earlier -> earlier.settled);
        return completedFuture(deferred);
    }

    @Override
    public Receipt keep(List<Invalidation> invalidations) {
        return table.keep(invalidations);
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
    public void close() {
        table.close();
    }

    /**
     * Fails a commit even if an error handler swallowed the refusal. After a failed statement, the database may have rolled
     * everything back, and would not say so.
     */
    private static final class Veto implements TransactionSynchronization {
        private @Nullable RuntimeException refusal;

        Veto(RuntimeException refusal) {
            this.refusal = refusal;
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void savepointRollback(Object savepoint) {
            refusal = null;
        }

        @Override
        public void beforeCommit(boolean readOnly) {
            if (refusal != null) {
                throw refusal;
            }
        }
    }

    /** Invalidations that wait for their method's transaction. Advice that retries can give it several. */
    final class Deferred implements Receipt {
        private final MethodInvocation call;
        private final List<Invalidation> invalidations;
        private volatile boolean offered;
        private volatile @Nullable Receipt committedWith;
        private volatile boolean settled;

        private Deferred(MethodInvocation call, List<Invalidation> invalidations) {
            this.call = call;
            this.invalidations = invalidations;
        }

        /** Takes a transaction that has just begun, if it is the method's. */
        void offer(SpringTransaction transaction, Boundary.Frame frame) {
            if (settled || !frame.isOf(call)) {
                return;
            }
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
            settled = true;
            transactions.strand().deferred.remove(this);
            Receipt receipt = committedWith;
            if (receipt != null) {
                return receipt.settle(/* committed= */ true, confirmed);
            }
            // The transaction never began, or its manager did not report it.
            return offered || !committed
                    ? completedFuture(null)
                    : table.keep(invalidations).settle(committed, confirmed);
        }
    }
}

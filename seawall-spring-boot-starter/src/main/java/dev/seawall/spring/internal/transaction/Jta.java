package dev.seawall.spring.internal.transaction;

import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.jta.JtaTransactionManager;

/** The transactions that an application begins on a JTA manager without Spring. It needs the JTA API. */
final class Jta {
    private final TransactionManager manager;

    private Jta(TransactionManager manager) {
        this.manager = manager;
    }

    static @Nullable Jta of(Object bean) {
        Object found = bean instanceof JtaTransactionManager spring ? spring.getTransactionManager() : bean;
        return found instanceof TransactionManager manager ? new Jta(manager) : null;
    }

    boolean isActive() {
        try {
            int status = manager.getStatus();
            return status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK;
        } catch (SystemException unknown) {
            return true;
        }
    }

    /** Makes the calling thread's JTA transaction a part of the given one. */
    void enlist(ForeignTransaction whole, AtomicInteger doubts) {
        try {
            Transaction part = manager.getTransaction();
            if (part != null && whole.join(part, /* pinned= */ false)) {
                whole.noteHiddenSnapshot();
                part.registerSynchronization(new Synchronization() {
                    @Override
                    public void beforeCompletion() {}

                    @Override
                    public void afterCompletion(int status) {
                        if (status != Status.STATUS_COMMITTED) {
                            doubts.incrementAndGet();
                        }
                        whole.leave(part, status == Status.STATUS_COMMITTED);
                    }
                });
                whole.join(part, /* pinned= */ true);
            }
        } catch (RollbackException | SystemException | IllegalStateException doomed) {
            // Nobody will tell of its end, so the whole ends when its patience does.
            whole.noteRollback();
            doubts.incrementAndGet();
        }
    }
}

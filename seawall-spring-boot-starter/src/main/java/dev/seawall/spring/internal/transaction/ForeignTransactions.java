package dev.seawall.spring.internal.transaction;

import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the calling thread's {@link ForeignTransaction}. */
final class ForeignTransactions {
    private final SpringTransactions transactions;
    private volatile @Nullable Jta jta;

    ForeignTransactions(SpringTransactions transactions) {
        this.transactions = transactions;
    }

    void follow(Jta manager) {
        jta = manager;
    }

    boolean isInJta() {
        Jta manager = jta;
        return manager != null && manager.isActive();
    }

    /** Call it only outside Spring's transactions, or it would count their connections too. */
    @Nullable
    ForeignTransaction current() {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        List<TrackedConnection> connections = threadState.connections.thatMayWrite();
        boolean inJta = isInJta();
        if (connections.isEmpty() && !inJta) {
            return known(threadState);
        }
        ForeignTransaction transaction = knownOrNew(threadState);
        connections.forEach(connection -> connection.join(transaction));
        Jta manager = jta;
        if (inJta && manager != null) {
            manager.enlist(transaction, threadState.doubts);
        }
        return transaction;
    }

    /** Like {@link #current}, but returns null if the thread only holds connections that have changed nothing. */
    @Nullable
    ForeignTransaction currentIfPinned() {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        return threadState.foreignCalls > 0 || threadState.connections.haveChanges() || isInJta() ? current() : null;
    }

    /** Makes a connection that has begun to change rows a part of the thread's transaction. */
    void noteChange() {
        if (known(transactions.threadState()) != null) {
            var unused = current();
        }
    }

    /** Starts to follow a JTA transaction at its first statement, which is when its snapshot begins. */
    void noteStatement() {
        if (isInJta() && !TransactionSynchronizationManager.isActualTransactionActive()) {
            var unused = current();
        }
    }

    void noteRollback() {
        ForeignTransaction transaction = known(transactions.threadState());
        if (transaction != null) {
            transaction.noteRollback();
        }
    }

    /** Runs a method that another library runs in a transaction. */
    @Nullable
    Object around(MethodInvocation call) throws Throwable {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        threadState.connections.dropClosed();
        ForeignTransaction transaction = knownOrNew(threadState);
        transaction.join(call, /* pinned= */ true);
        threadState.foreignCalls++;
        boolean returned = false;
        try {
            Object result = call.proceed();
            returned = true;
            return result;
        } finally {
            threadState.foreignCalls--;
            if (!returned) {
                threadState.doubts.incrementAndGet();
            }
            transaction.leave(call, returned);
        }
    }

    private static @Nullable ForeignTransaction known(SpringTransactions.ThreadState threadState) {
        if (threadState.foreign != null && !threadState.foreign.isOpen()) {
            threadState.foreign = null;
        }
        return threadState.foreign;
    }

    private ForeignTransaction knownOrNew(SpringTransactions.ThreadState threadState) {
        ForeignTransaction transaction = known(threadState);
        if (transaction == null) {
            transaction = new ForeignTransaction(transactions);
            threadState.foreign = transaction;
        }
        return transaction;
    }
}

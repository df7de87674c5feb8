package dev.seawall.spring.internal.transaction;

import dev.seawall.Transaction;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One physical transaction. It is bound to its thread like any resource, and ends before the application's callbacks run. */
final class SpringTransaction implements Transaction, TransactionSynchronization {
    private static final Logger log = LoggerFactory.getLogger(SpringTransaction.class);

    private final SpringTransactions owner;
    private final @Nullable Long began;
    private final boolean inheritsRows;
    private final Boundary.@Nullable Frame frame;
    private final boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    private final Resources atStart = Resources.bound();
    private final Resources enlisted = atStart.enlisted();
    private final List<Completion> callbacks = new ArrayList<>();

    private @Nullable Integer isolation = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
    private @Nullable Boolean inheritsChanges;
    private boolean partlyRolledBack;
    private boolean ended;
    private @Nullable RuntimeException failure;

    private SpringTransaction(
            SpringTransactions owner, @Nullable Long began, boolean inheritsRows, Boundary.@Nullable Frame frame) {
        this.owner = owner;
        this.began = began;
        this.inheritsRows = inheritsRows;
        this.frame = frame;
    }

    /**
     * @param began null if it is not known
     * @param frame the {@code @Transactional} call that began it, if any
     */
    static SpringTransaction bind(
            SpringTransactions owner, @Nullable Long began, boolean inheritsRows, Boundary.@Nullable Frame frame) {
        SpringTransaction transaction = new SpringTransaction(owner, began, inheritsRows, frame);
        TransactionSynchronizationManager.bindResource(owner, transaction);
        TransactionSynchronizationManager.registerSynchronization(transaction);
        return transaction;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Returns whether its manager bound the resource. One that was bound later commits by itself, or not at all. */
    boolean beganWith(Object key) {
        Object resource = TransactionSynchronizationManager.getResource(key);
        return resource != null && atStart.all().contains(resource);
    }

    /** Another manager's transaction suspends this one's callbacks, but not its connection. */
    boolean isInUse() {
        return !ended && enlisted.overlaps(Resources.bound());
    }

    @Override
    public boolean isReadOnly() {
        return readOnly && !hasInheritedChanges();
    }

    /** A request may have changed an entity before this transaction began, and never save it. */
    private boolean hasInheritedChanges() {
        if (inheritsChanges == null) {
            inheritsChanges = inheritsRows && Resources.bound().holdsChanges();
        }
        return inheritsChanges;
    }

    @Override
    public Duration viewAge() {
        // A statement may go to either manager's database, and either may roll back.
        if (!owner.enclosing().isEmpty()) {
            return Ages.UNKNOWN;
        }
        Resources resources = Resources.bound();
        if (isolation == null) {
            isolation = resources.isolation();
        }
        if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED || (readOnly && hasInheritedChanges())) {
            return Ages.UNKNOWN;
        }
        if (inheritsRows && resources.holdsEntities()) {
            return began == null ? Ages.UNKNOWN : Ages.since(owner.strand().requestBegan);
        }
        boolean seesLatest = isolation == Connection.TRANSACTION_READ_COMMITTED && !resources.mayRememberRows();
        return seesLatest ? Duration.ZERO : Ages.since(began);
    }

    @Override
    public boolean wasPartlyRolledBack() {
        return partlyRolledBack;
    }

    @Override
    public void afterCompletion(Completion callback) {
        callbacks.add(callback);
    }

    /** Spring has no callback for after the connection's return, so only the end of an annotated call comes later. */
    @Override
    public void beforeReturn(Runnable wait) {
        if (frame != null) {
            frame.defer(wait);
        } else {
            wait.run();
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        TransactionSynchronizationManager.unbindResource(owner);
        owner.strand().suspended.add(this);
    }

    @Override
    public void resume() {
        owner.strand().suspended.remove(this);
        TransactionSynchronizationManager.bindResource(owner, this);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        partlyRolledBack = true;
    }

    /** Only what is thrown after a commit reaches the caller, and it keeps later callbacks from running. So that goes last. */
    @Override
    public void beforeCompletion() {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                RuntimeException thrown = failure;
                failure = null;
                if (thrown != null) {
                    throw thrown;
                }
            }
        });
    }

    @Override
    public void afterCommit() {
        end(!Veto.stands());
    }

    @Override
    public void afterCompletion(int status) {
        TransactionSynchronizationManager.unbindResourceIfPossible(owner);
        end(status == STATUS_COMMITTED);
        if (failure != null) {
            log.error("The end of a transaction failed, and its caller cannot be told", failure);
        }
    }

    private void end(boolean committed) {
        if (!ended) {
            ended = true;
            failure = Steps.runAll(callbacks.stream()
                    .<Runnable>map(callback -> () -> callback.completed(committed))
                    .toList());
        }
    }
}

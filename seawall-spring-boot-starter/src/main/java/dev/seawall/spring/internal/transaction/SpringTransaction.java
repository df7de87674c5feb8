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

/**
 * One physical transaction of Spring's. It is bound to its thread as a resource, and ends its writes before the
 * application's callbacks run.
 */
final class SpringTransaction implements DatabaseView, TransactionSynchronization {
    private static final Logger log = LoggerFactory.getLogger(SpringTransaction.class);

    private final SpringTransactions owner;
    private final @Nullable Long began;
    private final boolean inheritsRows;
    private final TransactionBoundary.@Nullable Frame frame;

    /** Another library's transaction that it began in. */
    private final @Nullable ForeignTransaction outer;

    private final boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    private final BoundResources atStart = BoundResources.bound();
    private final BoundResources enlisted = atStart.enlisted();
    private final List<Completion> callbacks = new ArrayList<>();

    private @Nullable Integer isolation = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
    private @Nullable Boolean inheritsChanges;
    private volatile boolean changed;
    private volatile boolean partlyRolledBack;
    private volatile boolean suspended;
    private volatile boolean ended;
    private @Nullable RuntimeException failure;

    /** Another library's transaction that outlived it, and took its callbacks over. */
    private @Nullable ForeignTransaction successor;

    /**
     * The thread's state just before a manager begins a transaction.
     *
     * @param inheritsRows whether the session that the transaction takes over already holds rows
     */
    record Beginning(
            long at, boolean inheritsRows, @Nullable ForeignTransaction outer) {}

    private SpringTransaction(
            SpringTransactions owner, @Nullable Beginning beginning, TransactionBoundary.@Nullable Frame frame) {
        this.owner = owner;
        began = beginning == null ? null : System.nanoTime();
        inheritsRows = beginning == null || beginning.inheritsRows();
        outer = beginning == null ? null : beginning.outer();
        this.frame = frame;
    }

    /**
     * @param beginning null if its manager is no bean, and did not tell
     * @param frame the {@code @Transactional} call that began it, if any
     */
    static SpringTransaction bind(
            SpringTransactions owner, @Nullable Beginning beginning, TransactionBoundary.@Nullable Frame frame) {
        SpringTransaction transaction = new SpringTransaction(owner, beginning, frame);
        TransactionSynchronizationManager.bindResource(owner, transaction);
        TransactionSynchronizationManager.registerSynchronization(transaction);
        return transaction;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean hasKnownStart() {
        return began != null;
    }

    boolean isSuspended() {
        return suspended;
    }

    /** Returns the transaction that decides whether this one's changes last. */
    Transaction outermost() {
        return outer != null && outer.isOpen() ? outer : this;
    }

    /** Notes that a connection has changed rows during it, though it may be read-only. */
    void noteChange() {
        changed = true;
    }

    void noteRollback() {
        partlyRolledBack = true;
        if (outer != null) {
            outer.noteRollback();
        }
    }

    /** Returns whether its manager bound the resource. One that was bound later commits by itself, or not at all. */
    boolean beganWith(Object key) {
        Object resource = TransactionSynchronizationManager.getResource(key);
        return resource != null && atStart.all().contains(resource);
    }

    /**
     * Returns whether its resources are still bound. Another manager's transaction suspends this one's callbacks, but not
     * its connection.
     */
    boolean isInUse() {
        return !ended && enlisted.overlaps(BoundResources.bound());
    }

    @Override
    public boolean isReadOnly() {
        return readOnly && !changed && !hasInheritedChanges();
    }

    /** A request may have changed an entity before this transaction began, and never save it. */
    private boolean hasInheritedChanges() {
        if (inheritsChanges == null) {
            inheritsChanges = inheritsRows && BoundResources.bound().holdsChanges();
        }
        return inheritsChanges;
    }

    @Override
    public Duration age(boolean withCursors) {
        BoundResources resources = BoundResources.bound();
        return ViewAges.older(
                ownViewAge(resources), owner.threadState().connections.viewAge(resources, withCursors, ages()));
    }

    private Duration ownViewAge(BoundResources resources) {
        ViewAges ages = owner.ages();
        // A statement may go to either manager's database, and either may roll back.
        if (!owner.enclosing().isEmpty()) {
            return ages.unknown("in the transactions of two managers at once");
        }
        if (isolation == null) {
            isolation = resources.isolation();
        }
        if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED) {
            return ages.unknown("at READ UNCOMMITTED");
        }
        if (readOnly && hasInheritedChanges()) {
            return ages.unknown("while an open EntityManager holds unsaved changes");
        }
        if (began != null && inheritsRows && resources.holdsEntities()) {
            return ages.since(owner.threadState().requestBegan, "through an open EntityManager outside a request");
        }
        boolean seesLatest = isolation == Connection.TRANSACTION_READ_COMMITTED && !resources.mayRememberRows();
        return seesLatest ? Duration.ZERO : ages.since(began, "in a transaction whose manager is no bean");
    }

    @Override
    public SpringTransactions.ThreadState threadState() {
        return owner.threadState();
    }

    @Override
    public ViewAges ages() {
        return owner.ages();
    }

    @Override
    public boolean wasPartlyRolledBack() {
        return partlyRolledBack || (successor != null && successor.wasPartlyRolledBack());
    }

    @Override
    public void afterCompletion(Completion callback) {
        callbacks.add(callback);
    }

    /**
     * Defers the wait to the end of the {@code @Transactional} call, since Spring has no callback for after the
     * connection's return.
     */
    @Override
    public void beforeReturn(Runnable wait) {
        if (frame != null && successor == null) {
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
        owner.threadState().suspended.add(this);
        suspended = true;
    }

    @Override
    public void resume() {
        owner.threadState().suspended.remove(this);
        suspended = false;
        TransactionSynchronizationManager.bindResource(owner, this);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        noteRollback();
    }

    /**
     * Registers a last callback that throws the failure of a write's end. Only an exception from {@code afterCommit}
     * reaches the caller, and it skips the callbacks after it.
     */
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
        end(!CommitGuard.forbidsCommit());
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
        if (ended) {
            return;
        }
        ended = true;
        if (!committed) {
            noteRollback();
        }
        // If the changes are still open in another library's transaction, the writes must last until that ends.
        successor = callbacks.isEmpty() ? null : owner.foreign().currentIfPinned();
        if (successor != null) {
            callbacks.forEach(successor::afterCompletion);
            return;
        }
        failure = Cleanup.tryEach(List.copyOf(callbacks), callback -> callback.completed(committed));
    }
}

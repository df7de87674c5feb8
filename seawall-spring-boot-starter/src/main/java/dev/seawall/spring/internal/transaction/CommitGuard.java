package dev.seawall.spring.internal.transaction;

import dev.seawall.SeawallException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Fails a commit even if the application swallowed the outbox's refusal. After a failed statement, the database may have
 * rolled everything back, and would not say so.
 */
final class CommitGuard implements TransactionSynchronization {
    /** Savepoints made after the refusal. A rollback to one of them does not undo it. */
    private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>());

    private @Nullable RuntimeException refusal;

    private CommitGuard(RuntimeException refusal) {
        this.refusal = refusal;
    }

    /** Forbids the commit of the calling thread's transaction, if it has one. */
    static void register(RuntimeException refusal) {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new CommitGuard(refusal));
        }
    }

    /**
     * Throws if the commit is forbidden. Spring does not call a guard that a {@code beforeCommit} callback registered, so
     * this runs after those.
     */
    static void enforceAll() {
        all().forEach(CommitGuard::enforce);
    }

    /** Returns whether the calling thread's transaction has a refusal that no savepoint has undone. */
    static boolean forbidsCommit() {
        return all().anyMatch(guard -> guard.refusal != null);
    }

    private static Stream<CommitGuard> all() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                ? TransactionSynchronizationManager.getSynchronizations().stream()
                        .filter(CommitGuard.class::isInstance)
                        .map(CommitGuard.class::cast)
                : Stream.empty();
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        laterSavepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
        if (!laterSavepoints.contains(savepoint)) {
            refusal = null;
        }
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        enforce();
    }

    /** Reached if the refusal came in JPA's last flush, or in a commit callback under a manager that is no bean. */
    @Override
    public void afterCommit() {
        if (refusal != null) {
            throw new SeawallException(
                    "The outbox refused a write during the commit, so the database may have rolled the transaction back.",
                    refusal);
        }
    }

    private void enforce() {
        if (refusal != null) {
            throw refusal;
        }
    }
}

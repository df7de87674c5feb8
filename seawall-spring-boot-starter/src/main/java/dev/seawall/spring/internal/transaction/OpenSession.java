package dev.seawall.spring.internal.transaction;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A connection or a session that a thread keeps outside any transaction, as a web request does by default. Its rows may be as
 * old as the request, or changed and never saved. To Seawall it is a transaction that cannot commit.
 */
record OpenSession(BoundResources resources, SpringTransactions.ThreadState threadState, ViewAges ages)
        implements DatabaseView {
    static @Nullable OpenSession of(
            BoundResources resources, SpringTransactions.ThreadState threadState, ViewAges ages) {
        boolean open = resources.holdsEntities()
                || resources.holdsConnection()
                || holdsUnknownSession(resources)
                || !threadState.connections.inUse().isEmpty();
        return open ? new OpenSession(resources, threadState, ages) : null;
    }

    /** Spring keeps a library's session for the length of a method that merely supports transactions, or refuses them. */
    private static boolean holdsUnknownSession(BoundResources resources) {
        return TransactionSynchronizationManager.isSynchronizationActive() && resources.holdsUnknown();
    }

    @Override
    public boolean isReadOnly() {
        return true;
    }

    @Override
    public Duration age(boolean withCursors) {
        if (threadState.connections.inUse().isEmpty()
                && (holdsUnknownSession(resources) || resources.holdsConnectionWithoutAutoCommit())) {
            return ages.unknown("through a session or a connection of a DataSource that Seawall does not observe");
        }
        return ViewAges.older(threadState.connections.viewAge(resources, withCursors, ages), ageOfEntities());
    }

    private Duration ageOfEntities() {
        if (!resources.holdsEntities()) {
            return Duration.ZERO;
        }
        return resources.holdsChanges()
                ? ages.unknown("while an open EntityManager holds unsaved changes")
                : ages.since(threadState.requestBegan, "through an open EntityManager outside a request");
    }

    @Override
    public void afterCompletion(Completion callback) {
        callback.completed(false);
    }
}

package dev.seawall.sql.internal.jdbc;

import dev.seawall.SqlTracking;
import dev.seawall.Transaction;
import dev.seawall.sql.internal.Effect;
import dev.seawall.sql.internal.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the transactions of one connection, and puts a write around everything that may commit.
 *
 * <p>Often it is not certain whether a call commits: a procedure may, and so may a commit that fails. The changes are then
 * invalidated as if it did, and kept as if it did not.
 */
final class Commits {
    private final TrackedDatabase database;
    private final Connection connection;

    private @Nullable PendingWrite pending;
    private boolean hasRunStatement;
    private long firstStatementAt;

    /** The driver may not know of a transaction that SQL began, nor of when it ends. */
    private boolean begunBySql;

    private boolean autoCommitSetBySql;
    private boolean closed;

    /** The plan of what the application may do with the driver's own connection, once it has that. */
    private @Nullable Plan unseen;

    Commits(TrackedDatabase database, Connection connection) {
        this.database = database;
        this.connection = connection;
    }

    /** Returns whether a query on this connection may see rows that are not committed. */
    boolean hasChanges() {
        return pending != null || unseen != null;
    }

    boolean hasOpenWrite() {
        return pending != null;
    }

    /** Returns whether each statement is sure to be a transaction of its own. */
    boolean autoCommits() throws SQLException {
        return !begunBySql && !autoCommitSetBySql && connection.getAutoCommit();
    }

    /** Returns whether a write is sure to stay open until the application commits. */
    boolean awaitsCommit() throws SQLException {
        return !begunBySql && !autoCommitSetBySql && !connection.getAutoCommit();
    }

    /** Returns how long ago the open transaction ran its first statement, or null if there is none. */
    @Nullable
    Duration age() throws SQLException {
        return hasRunStatement && !autoCommits() ? Duration.ofNanos(System.nanoTime() - firstStatementAt) : null;
    }

    /** Nothing would end a write that began after the close, and its thread would use no tracked cache again. */
    void ensureOpen() throws SQLException {
        if (closed && connection.isClosed()) {
            throw new SQLNonTransientConnectionException("The connection is closed", "08003");
        }
    }

    void noteStatement() {
        if (!hasRunStatement) {
            hasRunStatement = true;
            firstStatementAt = System.nanoTime();
        }
    }

    /** Takes over the transaction of an earlier borrower. The pool has committed it if it has turned auto-commit back on. */
    void inherit(long beganAt, @Nullable Plan changes) throws SQLException {
        hasRunStatement = true;
        firstStatementAt = beganAt;
        if (changes != null) {
            add(null, changes, List.of(), null);
        }
        if (autoCommits()) {
            endTransaction(/* mayHaveCommitted= */ true);
        }
    }

    void noteUnseenWrites(Plan plan) {
        unseen = plan;
    }

    /** MyBatis sends a transaction's batch before its next query. A cache that answered instead would hide the changes. */
    void noteBatchRow() throws SQLException {
        if (pending == null && !closed && awaitsCommit()) {
            pendingWrite().begin();
        }
    }

    void add(EarlyWrites.@Nullable Text text, Plan plan, List<@Nullable Object> parameters, @Nullable List<?> keys) {
        pendingWrite().add(text, plan, parameters, keys);
    }

    private PendingWrite pendingWrite() {
        if (pending == null) {
            pending = new PendingWrite(database);
        }
        return pending;
    }

    /** Is called once the statements' changes are added. Returns whether they may commit. An exception refuses them. */
    boolean beforeStatements(List<Plan> plans) throws SQLException {
        boolean commitsWrites = !awaitsCommit();
        boolean mayCommit = false;
        for (Plan plan : plans) {
            mayCommit |= plan.effects().contains(Effect.COMMIT);
            mayCommit |= commitsWrites && plan.effects().contains(Effect.WRITE);
        }
        if (mayCommit) {
            boolean goesOn = !autoCommits();
            try {
                mark();
            } catch (RuntimeException refusal) {
                end(/* mayHaveCommitted= */ false, goesOn);
                throw refusal;
            }
        }
        return mayCommit;
    }

    /**
     * Ends what {@link #beforeStatements} began.
     *
     * @param isOver false if they may still be running in the database
     */
    void afterStatements(List<Plan> plans, boolean mayCommit, @Nullable Throwable failure, boolean isOver) {
        for (Plan plan : plans) {
            begunBySql |= plan.effects().contains(Effect.BEGIN);
            autoCommitSetBySql |= plan.setsAutoCommit();
        }
        if (mayCommit && failure != null) {
            noteFailure(failure);
        }
        if (failure == null && plans.get(plans.size() - 1).endsTransaction()) {
            endTransaction(mayCommit);
        } else if (mayCommit) {
            end(/* mayHaveCommitted= */ true, /* goesOn= */ !isOver || mayBeInTransaction());
        }
    }

    /** Passes on a call that commits. If its write is refused, the transaction is rolled back. */
    @Nullable
    Object commit(JdbcCall call) throws Throwable {
        try {
            mark();
        } catch (RuntimeException refusal) {
            try {
                connection.rollback();
                endTransaction(/* mayHaveCommitted= */ false);
            } catch (SQLException e) {
                refusal.addSuppressed(e);
                end(/* mayHaveCommitted= */ false, /* goesOn= */ true);
            }
            throw refusal;
        }
        Object result;
        try {
            result = proceed(call);
        } catch (Throwable failure) {
            try {
                end(/* mayHaveCommitted= */ true, mayBeInTransaction());
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        endTransaction(/* mayHaveCommitted= */ true);
        return result;
    }

    /** Passes on a call that commits with some drivers. */
    @Nullable
    Object maybeCommit(JdbcCall call) throws Throwable {
        try {
            mark();
            return proceed(call);
        } finally {
            end(/* mayHaveCommitted= */ true, mayBeInTransaction());
        }
    }

    @Nullable
    Object setAutoCommit(boolean on, JdbcCall call) throws Throwable {
        if (!hasRunStatement && !hasChanges()) {
            return call.proceed();
        }
        if (autoCommitSetBySql || begunBySql) {
            return maybeCommit(call);
        }
        boolean wasOn = connection.getAutoCommit();
        if (wasOn) {
            hasRunStatement = false;
        }
        return on && !wasOn ? commit(call) : call.proceed();
    }

    void rollback() throws SQLException {
        connection.rollback();
        // A driver that believes in auto-commit may send no rollback.
        if (!hasChanges() || !connection.getAutoCommit()) {
            endTransaction(/* mayHaveCommitted= */ false);
        }
    }

    /** Open changes may be committed by the close, or after it by a transaction manager, as under JTA. */
    @Nullable
    Object close(JdbcCall call) throws Throwable {
        closed = true;
        if (!hasChanges()) {
            return call.proceed();
        }
        SqlTracking node = database.nodeForWrites();
        Transaction managed = node == null || !mayBeInTransaction() ? null : node.currentTransaction();
        try {
            mark();
        } catch (RuntimeException refusal) {
            // A connection that is closed outside a managed transaction is being given up, most likely after an error.
            if (managed != null) {
                throw refusal;
            }
        } finally {
            unseen = null;
            try {
                proceed(call);
            } finally {
                endAfter(managed);
            }
        }
        return null;
    }

    private void endAfter(@Nullable Transaction managed) {
        PendingWrite left = pending;
        if (managed == null || left == null) {
            endTransaction(/* mayHaveCommitted= */ true);
        } else {
            pending = null;
            managed.afterCompletion(committed -> left.end(/* mayHaveCommitted= */ true, /* goesOn= */ false));
        }
    }

    private @Nullable Object proceed(JdbcCall mayCommit) throws Throwable {
        try {
            return mayCommit.proceed();
        } catch (Throwable failure) {
            noteFailure(failure);
            throw failure;
        }
    }

    /** A database goes on with a statement whose client has stopped waiting, as after a socket timeout. */
    private void noteFailure(Throwable failure) {
        if (pending != null && Failures.brokeConnection(failure, connection)) {
            pending.expectLateCommit();
        }
    }

    private boolean mayBeInTransaction() {
        try {
            return !autoCommits();
        } catch (SQLException broken) {
            return true;
        }
    }

    private void mark() {
        if (unseen != null) {
            add(null, unseen, List.of(), null);
        }
        if (pending != null) {
            pending.mark(connection);
        }
    }

    private void endTransaction(boolean mayHaveCommitted) {
        begunBySql = false;
        hasRunStatement = false;
        end(mayHaveCommitted, /* goesOn= */ false);
    }

    private void end(boolean mayHaveCommitted, boolean goesOn) {
        PendingWrite ended = pending;
        if (!goesOn) {
            pending = null;
        }
        if (ended != null) {
            ended.end(mayHaveCommitted, goesOn);
        }
    }
}

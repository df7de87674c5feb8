package dev.seawall.spring.internal.transaction;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The state of a connection, from its checkout to its return. One thread at a time updates it, and any thread that has
 * used the connection may read it.
 */
final class TrackedConnection {
    /** Reached only by a job that evicts for each row of a long cursor. */
    private static final int MAX_EARLY_EVICTIONS = 10_000;

    private final SpringTransactions transactions;
    private final Connection connection;
    private final long checkout;

    private volatile boolean autoCommit;
    private volatile boolean readOnly;
    private volatile int isolation;
    private volatile boolean closed;
    private volatile @Nullable Long firstUsedAt;
    private volatile @Nullable JdbcTransaction work;
    private volatile @Nullable ResultSet lastRows;
    private volatile boolean leftOutOfView;

    /** The Spring transaction that it belongs to, or was taken in. It is out of use while that is suspended. */
    private volatile @Nullable SpringTransaction within;

    /** One transaction on the connection. */
    private static final class JdbcTransaction {
        final long beganAt = System.nanoTime();
        final Set<ForeignTransaction> joined = new CopyOnWriteArraySet<>();

        /** The evictions that came before its first change. */
        final Queue<Runnable> earlyEvictions = new LinkedBlockingQueue<>(MAX_EARLY_EVICTIONS);

        /** Whether the application began it. Otherwise the connection merely came with autocommit off. */
        volatile boolean explicit;

        volatile boolean changed;
        volatile @Nullable Long snapshotAt;

        /** The thread's counter of doubts that it has raised, and lowers again when it ends. */
        volatile @Nullable AtomicInteger countedIn;
    }

    TrackedConnection(SpringTransactions transactions, Connection connection, boolean autoCommit, int isolation) {
        this.transactions = transactions;
        this.connection = connection;
        this.autoCommit = autoCommit;
        this.isolation = isolation;
        checkout = transactions.threadState().connections.nextCheckout();
        within = transactions.active();
        work = autoCommit ? null : new JdbcTransaction();
    }

    long checkout() {
        return checkout;
    }

    void setAutoCommit(boolean on) {
        boolean wasOn = autoCommit;
        autoCommit = on;
        if (!on) {
            begin();
        } else if (!wasOn) {
            end(true);
        }
    }

    void setReadOnly(boolean on) {
        readOnly = on;
    }

    int isolation() {
        return isolation;
    }

    void setIsolation(int level) {
        isolation = level;
    }

    /** Notes that the application has asked for a transaction. */
    void begin() {
        JdbcTransaction open = open();
        open.explicit = true;
        if (!isSprings()) {
            countAsDoubt(open);
        }
    }

    void beforeStatement(StatementKind kind) {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        threadState.connections.add(this);
        threadState.statements++;
        if (firstUsedAt == null) {
            firstUsedAt = System.nanoTime();
        }
        if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED || leftOutOfView) {
            threadState.doubts.incrementAndGet();
        }
        leftOutOfView = false;
        lastRows = null;
        transactions.foreign().noteStatement();
        if (autoCommit && work == null) {
            return;
        }
        JdbcTransaction open = open();
        if (open.snapshotAt == null) {
            open.snapshotAt = System.nanoTime();
            // A manager that is no bean is first seen here.
            SpringTransaction spring = transactions.active();
            if (spring != null && !spring.hasKnownStart() && !isSprings()) {
                within = spring;
            }
        }
        if (!open.changed && (kind == StatementKind.CHANGE || (kind == StatementKind.OTHER && !readOnly))) {
            change(open);
        }
    }

    boolean wasUsed() {
        return firstUsedAt != null;
    }

    void noteRows(ResultSet rows) {
        lastRows = rows;
    }

    /** Returns whether the application is going through the rows of its last statement, and has changed none. */
    boolean isCursor() {
        ResultSet rows = lastRows;
        try {
            return rows != null && !isSprings() && !hasChanges() && !rows.isClosed();
        } catch (SQLException broken) {
            return false;
        }
    }

    /** Notes that a load's age ignores this connection. If the load uses it after all, its value is not stored. */
    void leaveOutOfView() {
        leftOutOfView = true;
    }

    private JdbcTransaction open() {
        JdbcTransaction open = work;
        if (open == null) {
            open = new JdbcTransaction();
            work = open;
            if (!isSprings()) {
                within = transactions.active();
            }
        }
        return open;
    }

    private void change(JdbcTransaction open) {
        open.changed = true;
        open.joined.forEach(transaction -> transaction.join(this, /* pinned= */ true));
        SpringTransaction spring = springTransaction();
        if (spring == null || spring.isReadOnly()) {
            countAsDoubt(open);
        }
        if (spring != null) {
            spring.noteChange();
        } else {
            transactions.foreign().noteChange();
        }
        List<Runnable> evictions = List.copyOf(open.earlyEvictions);
        open.earlyEvictions.clear();
        if (open.joined.stream().anyMatch(ForeignTransaction::hasEnded)) {
            evictions.forEach(Runnable::run);
        }
    }

    void keepUntilChange(Runnable eviction) {
        JdbcTransaction open = work;
        if (open != null && !open.changed) {
            open.earlyEvictions.offer(eviction);
        }
    }

    /** Raises the thread's doubts until the transaction ends, so that a loader which leaves it open stores nothing. */
    private void countAsDoubt(JdbcTransaction open) {
        SpringTransactions.ThreadState threadState = transactions.threadState();
        if (open.countedIn == null && threadState.foreignCalls == 0) {
            open.countedIn = threadState.doubts;
            threadState.doubts.incrementAndGet();
        }
    }

    /**
     * Ends the transaction, and throws if a write's end fails. Pass false after a rollback, or if the outcome is unknown.
     */
    void end(boolean committed) {
        JdbcTransaction ended = work;
        if (ended == null) {
            return;
        }
        if (!committed) {
            undo();
        }
        work = null;
        AtomicInteger doubts = ended.countedIn;
        if (doubts != null) {
            doubts.decrementAndGet();
        }
        Cleanup.forEach(ended.joined.stream().toList(), transaction -> transaction.leave(this, committed));
    }

    /**
     * Notes a rollback that the application asked for, whole or to a savepoint. It may take back changes that no statement's
     * first word showed: those of a function in a SELECT, of an updatable result set, or of a driver's own API.
     */
    void rollBack() {
        JdbcTransaction open = work;
        if (open != null && (open.changed || (!readOnly && open.snapshotAt != null))) {
            noteRolledBackReads();
        }
    }

    /** Notes that the database may have rolled back. */
    void undo() {
        if (hasChanges()) {
            noteRolledBackReads();
        }
    }

    /** What was loaded or put meanwhile may hold the rows that a rollback took back. */
    private void noteRolledBackReads() {
        transactions.threadState().doubts.incrementAndGet();
        transactions.foreign().noteRollback();
        SpringTransaction spring = springTransaction();
        if (spring != null) {
            spring.noteRollback();
        }
    }

    void close() {
        closed = true;
        JdbcTransaction open = work;
        if (open == null) {
            return;
        }
        // JTA commits after the connection's return, and reports that itself.
        boolean enlisted = !open.explicit && transactions.foreign().isInJta();
        if (!enlisted && !isSprings() && !isReallyClosed()) {
            // A library shares the connection between callers, and will commit it where Seawall cannot see.
            transactions.threadState().doubts.incrementAndGet();
        }
        end(enlisted || !(open.explicit || open.changed));
    }

    /** It may have been closed behind its proxy, for instance by a pool that takes abandoned connections back. */
    boolean isClosed() {
        if (!closed && isReallyClosed()) {
            closed = true;
            end(false);
        }
        return closed;
    }

    private boolean isReallyClosed() {
        try {
            return connection.isClosed();
        } catch (SQLException broken) {
            return true;
        }
    }

    /** Joins a Spring transaction that has just begun, unless the connection is busy in an earlier transaction. */
    void offer(SpringTransaction transaction, long beginningSince) {
        JdbcTransaction open = work;
        if (open != null && (open.beganAt - beginningSince >= 0 || !(open.explicit || open.changed || isCursor()))) {
            within = transaction;
        }
    }

    boolean isSuspended() {
        SpringTransaction spring = within;
        return spring != null && spring.isSuspended();
    }

    private boolean isSprings() {
        SpringTransaction spring = within;
        return spring != null && !spring.hasEnded();
    }

    private @Nullable SpringTransaction springTransaction() {
        return isSprings() ? within : transactions.active();
    }

    boolean hasChanges() {
        JdbcTransaction open = work;
        return open != null && open.changed;
    }

    /**
     * Returns whether it is in a transaction that has changed rows, or may be about to.
     *
     * @param bound whether Spring holds it for a request or a method, in which case autocommit is off by accident
     */
    boolean mayWrite(boolean bound) {
        JdbcTransaction open = work;
        return open != null && (open.changed || (!readOnly && (open.explicit || !bound)));
    }

    void join(ForeignTransaction transaction) {
        JdbcTransaction open = work;
        if (open != null && open.joined.add(transaction)) {
            transaction.join(this, open.changed);
        }
    }

    /** @param remembered whether a session on top of it may answer with rows that it read earlier */
    Duration viewAge(boolean remembered) {
        if (isolation == Connection.TRANSACTION_READ_UNCOMMITTED) {
            return transactions.ages().unknown("at READ UNCOMMITTED");
        }
        JdbcTransaction open = work;
        Long snapshotAt = open == null || isolation == Connection.TRANSACTION_READ_COMMITTED ? null : open.snapshotAt;
        Long oldest = remembered ? firstUsedAt : snapshotAt;
        return oldest == null ? Duration.ZERO : ViewAges.since(oldest);
    }
}

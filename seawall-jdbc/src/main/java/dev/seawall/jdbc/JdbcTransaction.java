package dev.seawall.jdbc;

import dev.seawall.Transaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One transaction of {@link JdbcTransactions}, which rolls back unless it is committed. */
final class JdbcTransaction implements Transaction, AutoCloseable {
    /** Older than any record of a write, so that nothing read through the view is stored. */
    private static final Duration UNKNOWN_AGE = Duration.ofDays(3650);

    private final Connection pooled;
    private final Connection watched;
    private final boolean wasAutoCommit;
    private final long began = System.nanoTime();
    private final List<Completion> callbacks = new ArrayList<>();

    /** A rollback to one of these does not undo the refusal. */
    private final Set<Object> savepointsAfterRefusal = Collections.newSetFromMap(new IdentityHashMap<>());

    private @Nullable Integer isolation;
    private @Nullable RuntimeException refusal;
    private boolean partlyRolledBack;
    private boolean committed;

    private JdbcTransaction(Connection pooled) throws SQLException {
        this.pooled = pooled;
        wasAutoCommit = pooled.getAutoCommit();
        pooled.setAutoCommit(false);
        watched = (Connection) Proxy.newProxyInstance(
                JdbcTransaction.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> forward(method, arguments));
    }

    static JdbcTransaction begin(DataSource dataSource) throws SQLException {
        Connection pooled = dataSource.getConnection();
        try {
            return new JdbcTransaction(pooled);
        } catch (SQLException | RuntimeException failure) {
            try (pooled) {
                throw failure;
            }
        }
    }

    Connection connection() {
        return watched;
    }

    /** After a failed statement, the database may have rolled everything back, and would not say so at the commit. */
    void forbidCommit(RuntimeException cause) {
        if (refusal == null) {
            refusal = cause;
        }
    }

    void commit() throws SQLException {
        if (refusal != null) {
            throw new SQLException("The transaction is rolled back. " + refusal.getMessage(), refusal);
        }
        pooled.commit();
        committed = true;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public Duration viewAge() {
        try {
            if (isolation == null) {
                isolation = pooled.getTransactionIsolation();
            }
        } catch (SQLException unknown) {
            return UNKNOWN_AGE;
        }
        return switch (isolation) {
            case Connection.TRANSACTION_READ_UNCOMMITTED -> UNKNOWN_AGE;
            case Connection.TRANSACTION_READ_COMMITTED -> Duration.ZERO;
            default -> Duration.ofNanos(System.nanoTime() - began);
        };
    }

    @Override
    public boolean wasPartlyRolledBack() {
        return partlyRolledBack;
    }

    @Override
    public void afterCompletion(Completion callback) {
        callbacks.add(callback);
    }

    @Override
    public void close() throws SQLException {
        try (pooled) {
            if (!committed) {
                pooled.rollback();
            }
            pooled.setAutoCommit(wasAutoCommit);
        } finally {
            runCallbacks();
        }
    }

    private void runCallbacks() {
        RuntimeException first = null;
        for (Completion callback : callbacks) {
            try {
                callback.completed(committed);
            } catch (RuntimeException failure) {
                if (first == null) {
                    first = failure;
                } else {
                    first.addSuppressed(failure);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** Notices a rollback to a savepoint, after which what the transaction has loaded may never be committed. */
    private @Nullable Object forward(Method method, Object @Nullable [] arguments) throws Throwable {
        boolean rollback = method.getName().equals("rollback");
        partlyRolledBack |= rollback;
        try {
            Object result = method.invoke(pooled, arguments);
            if (refusal != null && result instanceof Savepoint) {
                savepointsAfterRefusal.add(result);
            } else if (rollback && (arguments == null || !savepointsAfterRefusal.contains(arguments[0]))) {
                refusal = null;
                savepointsAfterRefusal.clear();
            }
            return result;
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}

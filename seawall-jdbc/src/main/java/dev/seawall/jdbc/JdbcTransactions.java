package dev.seawall.jdbc;

import static java.util.Objects.requireNonNull;

import dev.seawall.Seawall;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Transactions over plain JDBC that Seawall follows, for an application with no transaction manager. Pass it to
 * {@link Seawall.Builder#transactions}. It is thread-safe.
 *
 * <pre>{@code
 * transactions.run(connection -> products.write(42L, () -> update(connection, changed)));
 * }</pre>
 */
public final class JdbcTransactions implements Transactions {
    private final DataSource dataSource;

    @SuppressWarnings("ThreadLocalUsage") // Each instance has transactions of its own.
    private final ThreadLocal<@Nullable JdbcTransaction> open = new ThreadLocal<>();

    private volatile boolean consulted;

    /** Takes each transaction's connection from this pool. */
    public JdbcTransactions(DataSource dataSource) {
        this.dataSource = requireNonNull(dataSource, "The DataSource is null");
    }

    /** Like {@link #call}, for work that has no result. */
    public void run(Action action) throws SQLException {
        requireNonNull(action, "The action is null");
        var unused = call(connection -> {
            action.run(connection);
            return true;
        });
    }

    /**
     * Runs work in a transaction, which commits unless the work throws. The work must not commit or close the connection. A
     * call inside another joins that one's transaction; if it throws, that one commits only after a return to an earlier
     * savepoint. Writes to caches end when the connection is back in its pool.
     */
    public <T extends @Nullable Object> T call(Work<T> work) throws SQLException {
        requireNonNull(work, "The work is null");
        JdbcTransaction outer = open.get();
        if (outer != null) {
            return join(outer, work);
        }
        try (JdbcTransaction transaction = JdbcTransaction.begin(dataSource)) {
            open.set(transaction);
            try {
                T result = work.call(transaction.connection());
                transaction.commit();
                return result;
            } finally {
                open.remove();
            }
        }
    }

    private static <T extends @Nullable Object> T join(JdbcTransaction outer, Work<T> work) throws SQLException {
        try {
            return work.call(outer.connection());
        } catch (Throwable failure) {
            outer.forbidCommit(new IllegalStateException("A call that joined it failed.", failure));
            throw failure;
        }
    }

    /** Returns the connection of the calling thread's transaction, or null. A loader reads through it, if there is one. */
    public @Nullable Connection connection() {
        JdbcTransaction transaction = open.get();
        return transaction == null ? null : transaction.connection();
    }

    @Override
    public @Nullable Transaction current() {
        if (!consulted) {
            consulted = true;
        }
        return open.get();
    }

    /** Returns whether a node was built with this hook, which it then consults as a write begins. */
    boolean isHookOf(Seawall node) {
        consulted = false;
        node.beginWrite().close();
        return consulted;
    }

    void forbidCommit(RuntimeException refusal) {
        JdbcTransaction transaction = open.get();
        if (transaction != null) {
            transaction.forbidCommit(refusal);
        }
    }

    DataSource dataSource() {
        return dataSource;
    }

    /** Statements to run in a transaction. */
    @FunctionalInterface
    public interface Action {
        /** Runs them on the transaction's connection. */
        void run(Connection connection) throws SQLException;
    }

    /**
     * Statements that have a result.
     *
     * @param <T> the type of the result
     */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        /** Runs them on the transaction's connection. */
        T call(Connection connection) throws SQLException;
    }
}

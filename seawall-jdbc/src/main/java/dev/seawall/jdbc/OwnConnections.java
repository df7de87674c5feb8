package dev.seawall.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** Borrows connections for the outbox's own statements, and gives each back as it was. */
@SuppressWarnings("try") // The resources only undo settings.
final class OwnConnections {
    /** Longer than a statement's deadline, which needs a server that still answers. */
    private static final Duration NETWORK_TIMEOUT = Duration.ofSeconds(15);

    private final DataSource pool;
    private final int silenceMillis;

    interface Sql<T> {
        T run(Connection connection) throws SQLException;
    }

    private interface Undo extends AutoCloseable {
        Undo NOTHING = () -> {};

        @Override
        void close() throws SQLException;
    }

    OwnConnections(DataSource pool) {
        this(pool, NETWORK_TIMEOUT);
    }

    OwnConnections(DataSource pool, Duration longestSilence) {
        this.pool = pool;
        silenceMillis = Math.toIntExact(longestSilence.toMillis());
    }

    /** Runs statements, each in a transaction of its own. */
    <T> T autoCommitted(Sql<T> statements) throws SQLException {
        try (Connection connection = pool.getConnection();
                Undo deadline = setNetworkTimeout(connection);
                Undo commits = autoCommit(connection)) {
            return statements.run(connection);
        }
    }

    /**
     * Also overrides two levels that a pool may have. A row that is read before its commit would be delivered too early, and
     * a serializable reader makes PostgreSQL fail the transactions that insert rows.
     */
    <T> T readCommitted(Sql<T> statement) throws SQLException {
        return autoCommitted(connection -> {
            int level = connection.getTransactionIsolation();
            if (level != Connection.TRANSACTION_READ_UNCOMMITTED && level != Connection.TRANSACTION_SERIALIZABLE) {
                return statement.run(connection);
            }
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            try (Undo isolation = () -> connection.setTransactionIsolation(level)) {
                return statement.run(connection);
            }
        });
    }

    /** One thread stores all of a node's rows, so a connection that a failover left open must not hold it for good. */
    private Undo setNetworkTimeout(Connection connection) throws SQLException {
        int before = connection.getNetworkTimeout();
        if (before > 0 && before <= silenceMillis) {
            return Undo.NOTHING;
        }
        connection.setNetworkTimeout(Runnable::run, silenceMillis);
        return () -> connection.setNetworkTimeout(Runnable::run, before);
    }

    private static Undo autoCommit(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            return Undo.NOTHING;
        }
        connection.setAutoCommit(true);
        return () -> connection.setAutoCommit(false);
    }
}

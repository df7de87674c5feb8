package dev.seawall.sql.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Borrows the pool's connections for Seawall's own queries, which are not tracked and leave no transaction open. */
final class OwnConnections {
    private final DataSource pool;
    private final TrackedDatabase database;

    interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    OwnConnections(DataSource pool, TrackedDatabase database) {
        this.pool = pool;
        this.database = database;
    }

    @SuppressWarnings("try") // The proxy's close passes on a transaction that an earlier borrower left.
    <T> T use(Work<T> work) throws SQLException {
        Session session = database.open(pool.getConnection());
        try (Connection tracked = ConnectionProxy.of(session)) {
            if (session.commits.hasChanges()) {
                throw new SQLException(
                        "The pool's connection came with changes that the application has not committed.");
            }
            endSnapshot(session);
            try {
                return work.on(session.connection);
            } finally {
                endSnapshot(session);
            }
        }
    }

    /** Any other pool does this itself. Another kind of data source may share the connection, with its transaction. */
    private static void endSnapshot(Session session) throws SQLException {
        if (LeftTransactions.outlastReturnOf(session.connection) && !session.connection.getAutoCommit()) {
            session.commits.rollback();
        }
    }
}

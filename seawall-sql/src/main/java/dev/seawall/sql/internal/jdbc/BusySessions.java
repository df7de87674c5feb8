package dev.seawall.sql.internal.jdbc;

import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;

/** Asks a database which other sessions of the pool's user are running a statement. That takes no privilege. */
final class BusySessions implements SqlTracking.Sessions {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final OwnConnections connections;

    BusySessions(OwnConnections connections) {
        this.connections = connections;
    }

    @Override
    public Set<Long> busy() throws SQLException {
        return connections.use(BusySessions::askInTime);
    }

    /** The network has just failed, and may do so again. */
    private static Set<Long> askInTime(Connection connection) throws SQLException {
        Dialect dialect = Origin.of(connection).dialect();
        if (dialect == null) {
            return Set.of();
        }
        int usualTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, TIMEOUT_MILLIS);
        try {
            return read(connection, dialect);
        } finally {
            connection.setNetworkTimeout(Runnable::run, usualTimeout);
        }
    }

    private static Set<Long> read(Connection connection, Dialect dialect) throws SQLException {
        boolean autoCommits = connection.getAutoCommit();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            if (dialect == Dialect.POSTGRESQL) {
                // A role that the pool has set may not see its user's sessions.
                statement.execute("set local role none");
            }
            Set<Long> ids = new HashSet<>();
            try (ResultSet rows = statement.executeQuery(queryOf(dialect))) {
                while (rows.next()) {
                    ids.add(rows.getLong(1));
                }
            }
            return ids;
        } finally {
            connection.rollback();
            connection.setAutoCommit(autoCommits);
        }
    }

    /** A session whose state is hidden counts as busy. One that streams the database's log does not. */
    private static String queryOf(Dialect dialect) {
        return switch (dialect) {
            case POSTGRESQL -> """
                select pid from pg_catalog.pg_stat_activity
                where usename = session_user and datname = current_database() and pid <> pg_backend_pid()
                  and coalesce(state, '') not like 'idle%' and backend_type is distinct from 'walsender'""";
            case MYSQL -> """
                select id from information_schema.processlist
                where user = (select user from information_schema.processlist where id = connection_id())
                  and id <> connection_id() and command not in ('Sleep', 'Daemon') and command not like 'Binlog%'""";
            case H2 -> """
                select session_id from information_schema.sessions
                where executing_statement is not null and session_id <> session_id()""";
        };
    }
}

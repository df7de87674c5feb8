package dev.seawall.sql.internal.jdbc;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Tells a failure that the database has answered with from one that leaves the outcome unknown. */
final class BrokenConnections {
    private static final int MAX_CAUSES = 8;
    private static final int PING_SECONDS = 2;

    /** The classes of SQL states for bad data, a broken constraint, a rollback and bad syntax. */
    private static final Set<String> ANSWERS = Set.of("22", "23", "40", "42");

    private BrokenConnections() {}

    /** MySQL's driver hides the cause when a batch times out, so in doubt this asks the connection. */
    static boolean explain(Throwable failure, Connection connection) {
        boolean saysSo = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(
                        cause -> cause instanceof IOException || classOf(cause).equals("08"));
        try {
            return saysSo || (!ANSWERS.contains(classOf(failure)) && !connection.isValid(PING_SECONDS));
        } catch (SQLException e) {
            return true;
        }
    }

    private static String classOf(Throwable failure) {
        String state = failure instanceof SQLException e ? e.getSQLState() : null;
        return state == null || state.length() < 2 ? "" : state.substring(0, 2);
    }
}

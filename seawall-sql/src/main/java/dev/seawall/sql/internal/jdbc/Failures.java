package dev.seawall.sql.internal.jdbc;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells a failure that the database has answered with from one that leaves the outcome unknown. */
final class Failures {
    private static final int MAX_CAUSES = 8;
    private static final int PING_SECONDS = 2;

    /** MySQL's driver gives this state, and no cause, both for a batch that timed out and for a bad argument. */
    private static final String UNCLEAR = "S1009";

    private Failures() {}

    static boolean brokeConnection(Throwable failure, Connection connection) {
        boolean saysSo = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(
                        cause -> cause instanceof IOException || stateOf(cause).startsWith("08"));
        try {
            return saysSo || (stateOf(failure).equals(UNCLEAR) && !connection.isValid(PING_SECONDS));
        } catch (SQLException e) {
            return true;
        }
    }

    private static String stateOf(Throwable failure) {
        return failure instanceof SQLException e ? String.valueOf(e.getSQLState()) : "";
    }
}

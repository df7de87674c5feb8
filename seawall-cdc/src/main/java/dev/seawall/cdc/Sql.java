package dev.seawall.cdc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A connection for questions about the log and the catalogue. Answers come as text. */
final class Sql implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final Connection connection;

    Sql(Database database) throws SQLException {
        connection = DriverManager.getConnection(database.url(), database.driverOptions());
        try {
            timeout(TIMEOUT);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** One row of an answer, by lower-case label. NULL reads as empty. */
    record ResultRow(Map<String, String> cells) {
        String text(String label) {
            return cells.getOrDefault(label, "");
        }

        long number(String label) {
            return Long.parseLong(text(label));
        }

        boolean is(String label) {
            return Set.of("t", "true", "1").contains(text(label));
        }

        ResultRow without(String label) {
            Map<String, String> others = new LinkedHashMap<>(cells);
            others.remove(label);
            return new ResultRow(others);
        }

        /** Stored positions have fingerprints of this text, so it must not follow the class's name. */
        @Override
        public String toString() {
            return "Line[cells=" + cells + "]";
        }
    }

    void timeout(Duration timeout) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis()));
    }

    List<ResultRow> all(String query, @Nullable String... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            return statement.execute() ? lines(statement.getResultSet()) : List.of();
        }
    }

    Optional<ResultRow> first(String query, @Nullable String... parameters) throws SQLException {
        return all(query, parameters).stream().findFirst();
    }

    ResultRow one(String query, @Nullable String... parameters) throws SQLException {
        return first(query, parameters).orElseThrow(() -> new SQLException("No answer to: " + query));
    }

    /** Ends the connection from any thread, and with it a wait for an answer. */
    void abort() throws SQLException {
        connection.abort(Runnable::run);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private static List<ResultRow> lines(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        List<ResultRow> lines = new ArrayList<>();
        while (rows.next()) {
            Map<String, String> cells = new LinkedHashMap<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                cells.put(columns.getColumnLabel(i).toLowerCase(Locale.ROOT), Objects.toString(rows.getString(i), ""));
            }
            lines.add(new ResultRow(cells));
        }
        return lines;
    }
}

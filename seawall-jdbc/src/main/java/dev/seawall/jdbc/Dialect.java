package dev.seawall.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static java.util.Objects.requireNonNull;

import dev.seawall.SeawallException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What the outbox's SQL differs in from one database to the next. */
enum Dialect {
    POSTGRESQL("CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000 AS BIGINT)"),
    MYSQL("(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)"),
    H2("CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS BIGINT)");

    static final String DEFAULT_TABLE = "seawall_outbox";

    private static final int TIMEOUT_SECONDS = 10;

    /** Milliseconds since 1970 on the database's clock, whatever the session's time zone. */
    final String now;

    Dialect(String now) {
        this.now = now;
    }

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new SeawallException(
                        "The outbox runs on PostgreSQL, MySQL, MariaDB and H2, and this database is " + product + ".");
        };
    }

    /** H2 would keep the deadline for all that the application does with the connection. Its waits for locks have their own. */
    void setDeadline(Statement statement) throws SQLException {
        if (this != H2) {
            statement.setQueryTimeout(TIMEOUT_SECONDS);
        }
    }

    /** Returns a statement that takes so many ids. */
    String delete(String table, int ids) {
        if (this != MYSQL) {
            return "DELETE FROM " + table + " WHERE id IN (" + String.join(", ", nCopies(ids, "?")) + ")";
        }
        // For IN, InnoDB scans a small table whatever the hint, and so waits for open transactions or deadlocks with
        // them.
        return "DELETE %1$s FROM (%2$s) spent STRAIGHT_JOIN %1$s FORCE INDEX (PRIMARY) USING (id)"
                .formatted(table, String.join(" UNION ALL ", nCopies(ids, "SELECT ? AS id")));
    }

    String schemaResource() {
        return "dev/seawall/jdbc/schema/" + name().toLowerCase(Locale.ROOT) + "/V1__seawall_outbox.sql";
    }

    /** Returns the statements of the shipped schema, for a table of this name. */
    List<String> schema(String table) {
        String index = table.substring(table.lastIndexOf('.') + 1) + "_due";
        try (InputStream script = requireNonNull(Dialect.class.getResourceAsStream("/" + schemaResource()))) {
            return Stream.of(new String(script.readAllBytes(), UTF_8).split(";"))
                    .map(statement -> statement
                            .replace(" " + DEFAULT_TABLE + " ", " " + table + " ")
                            .replace(" " + DEFAULT_TABLE + "_due ", " " + index + " ")
                            .strip())
                    .filter(statement -> !statement.isEmpty())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.seawall.cdc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Struct;

/** What differs between PostgreSQL's WAL and a binlog. */
interface DatabaseLog {
    static DatabaseLog of(CaptureSettings plan, Sql sql) throws SQLException {
        return switch (plan.database().vendor()) {
            case POSTGRESQL -> new PostgresLog(sql, plan);
            case MARIADB -> new MariaDbLog(sql, plan);
            case MYSQL -> new MySqlLog(sql, plan);
        };
    }

    /** A condition that is polled until it holds. */
    @FunctionalInterface
    interface Condition {
        boolean holds() throws SQLException;
    }

    CatalogSnapshot catalog() throws SQLException;

    /** Takes the log from a former holder of the lock that is still connected. */
    void claim() throws SQLException;

    /** Whether the log describes its own rows, so that it can be read across a change of a table's definition.
     * Such a log has no statements either, so it says nothing of a table whose rows it lacks. */
    boolean describesRows();

    /** Whether every change after the point can still be read. */
    boolean reaches(LogOffset point) throws SQLException;

    /** Returns text that tells the point's file from a later one of the same name, if there can be one. */
    Optional<String> fileOf(LogOffset point);

    /** Begins to read what the log has besides rows. */
    Statements statements(LogOffset start, CatalogSnapshot catalog);

    /** Returns a point from which every later change will be kept. */
    LogOffset startAtEnd() throws SQLException;

    /** Returns a point between transactions at the log's end, and makes sure that the reader will reach it. */
    LogOffset mark(LogOffset read) throws SQLException;

    /** Returns where to resume, once the reader has passed a mark. */
    LogOffset resumePoint(LogOffset mark, LogOffset read);

    /** False if the server knows that the reader, which has been silent for so long, has gone. */
    boolean hasReader(Duration silence) throws SQLException;

    /** Holds once other sessions see the commits of these events, which the log can show first. */
    Condition visible(List<Struct> sources) throws SQLException;

    /** Holds once other sessions see every commit that is in the log now. */
    Condition settled() throws SQLException;

    Map<String, String> connectorSettings(LogOffset start);

    /** Returns how far a heartbeat's offset says that the log has been read, if it does. */
    Optional<LogOffset> pointOf(Map<String, ?> offset);
}

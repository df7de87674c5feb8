package dev.seawall.cdc;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.seawall.cdc.internal.StartingOffset;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The binlog of one server, read by file and offset. GTIDs could carry a position across a failover, but that can lose
 * commits that the caches have seen, so it has to clear them anyway.
 */
abstract sealed class Binlog implements DatabaseLog permits MariaDbLog, MySqlLog {
    private static final Duration USUAL_SILENCE = Duration.ofMillis(500);

    final Sql sql;
    final CaptureSettings plan;
    private boolean readerSeen;
    private @Nullable BinlogConnection ofStatements;
    private String knownFile = "";
    private long knownFileCreatedAt;

    Binlog(Sql sql, CaptureSettings plan) {
        this.sql = sql;
        this.plan = plan;
    }

    /** Returns a point between transactions at the log's end. */
    abstract LogOffset end() throws SQLException;

    /** Holds once other sessions see the commit of an event that has been read, and starts at this point. */
    abstract Condition visible(LogOffset event) throws SQLException;

    @Override
    public Condition visible(List<Struct> sources) throws SQLException {
        Struct last = sources.get(sources.size() - 1);
        return visible(new LogOffset(last.getString("file"), last.getInt64("pos")));
    }

    /** After {@code RESET MASTER} the names of the files start again. */
    @Override
    public Optional<String> fileOf(LogOffset point) {
        if (!point.file().equals(knownFile)) {
            knownFileCreatedAt = BinlogConnection.createdAt(plan.connection(), point.file());
            knownFile = point.file();
        }
        return Optional.of(knownFile + " " + knownFileCreatedAt);
    }

    @Override
    public Statements statements(LogOffset start, CatalogSnapshot catalog) {
        ofStatements = new BinlogConnection(plan.connection(), start);
        return new BinlogStatements(this, ofStatements, start, catalog, plan.tracks());
    }

    /** Each reader has a server id of its own, so a former reader does not conflict with it. */
    @Override
    public void claim() {}

    @Override
    public boolean describesRows() {
        return false;
    }

    @Override
    public boolean reaches(LogOffset point) throws SQLException {
        return sql.all("SHOW BINARY LOGS").stream()
                .anyMatch(file ->
                        file.text("log_name").equals(point.file()) && file.number("file_size") >= point.offset());
    }

    @Override
    public LogOffset startAtEnd() throws SQLException {
        return end();
    }

    @Override
    public LogOffset mark(LogOffset read) throws SQLException {
        return end();
    }

    /** The reader's own offset can lie inside a transaction. */
    @Override
    public LogOffset resumePoint(LogOffset mark, LogOffset read) {
        return mark;
    }

    /** Debezium does not report a connection that the server has closed. A user sees its own sessions. */
    @Override
    public boolean hasReader(Duration silence) throws SQLException {
        if (readerSeen && silence.compareTo(USUAL_SILENCE) < 0) {
            return true;
        }
        long other = ofStatements == null ? 0 : ofStatements.id();
        boolean present = sql.all("SHOW PROCESSLIST").stream()
                .anyMatch(session -> session.text("command").equals("Binlog Dump") && session.number("id") != other);
        readerSeen |= present;
        return present || !readerSeen;
    }

    @Override
    public Map<String, String> connectorSettings(LogOffset start) {
        String offset = JsonNodeFactory.instance
                .objectNode()
                .put("file", start.file())
                .put("pos", start.offset())
                .toString();
        return Map.ofEntries(
                Map.entry(StartingOffset.SETTING, offset),
                Map.entry("database.server.id", Integer.toString(BinlogConnection.newServerId())),
                Map.entry("gtid.ignore.on.recovery", "true"),
                // The tables' definitions are read at each start. The fingerprints say that they held at the offset.
                Map.entry("snapshot.mode", "recovery"),
                Map.entry("snapshot.locking.mode", "none"),
                Map.entry("schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory"),
                Map.entry("schema.history.internal.store.only.captured.tables.ddl", "true"),
                Map.entry("schema.history.internal.skip.unparseable.ddl", "true"),
                Map.entry("include.schema.changes", "false"),
                Map.entry("bigint.unsigned.handling.mode", "precise"),
                Map.entry("enable.time.adjuster", "false"),
                // The client would reconnect in the middle of a transaction. The interval still sets the heartbeat.
                Map.entry("connect.keep.alive", "false"),
                Map.entry("connect.keep.alive.interval.ms", "250"));
    }

    @Override
    public Optional<LogOffset> pointOf(Map<String, ?> offset) {
        return offset.get("file") instanceof String file && offset.get("pos") instanceof Number position
                ? Optional.of(new LogOffset(file, position.longValue()))
                : Optional.empty();
    }
}

package dev.seawall.cdc;

import dev.seawall.cdc.internal.StartingOffset;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Struct;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** PostgreSQL's WAL, read through a slot and a publication of one name. */
final class PostgresLog implements DatabaseLog {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresLog.class);
    private static final Duration SLOT_CREATION = Duration.ofMinutes(30);

    private final Sql sql;
    private final CaptureSettings plan;
    private final String slot;

    PostgresLog(Sql sql, CaptureSettings plan) throws SQLException {
        this.sql = sql;
        this.plan = plan;
        slot = "seawall_" + plan.name();
        // Marks must reach the WAL at once, and wait for no standby.
        sql.all("SET synchronous_commit = local");
    }

    @Override
    public CatalogSnapshot catalog() throws SQLException {
        return new PostgresInspector(sql, slot).catalog(plan.mappings(), plan.tracks());
    }

    @Override
    public void claim() throws SQLException {
        String terminate = """
                SELECT active_pid, pg_terminate_backend(active_pid) FROM pg_replication_slots
                WHERE slot_name = ? AND database = current_database() AND active""";
        Optional<Sql.ResultRow> former = sql.first(terminate, slot);
        if (former.isPresent()) {
            LOG.warn(
                    "Took the slot {} from the server process {}. If this repeats, two fleets use one name.",
                    slot,
                    former.get().text("active_pid"));
        }
    }

    @Override
    public boolean describesRows() {
        return true;
    }

    /** The slot follows the stored position, so one that is ahead was made anew or moved by someone else. */
    @Override
    public boolean reaches(LogOffset point) throws SQLException {
        String usable = """
                SELECT 1 FROM pg_replication_slots
                WHERE slot_name = ? AND database = current_database() AND plugin = 'pgoutput' AND wal_status <> 'lost'
                  AND ?::numeric BETWEEN confirmed_flush_lsn - '0/0' AND pg_current_wal_insert_lsn() - '0/0'""";
        return sql.first(usable, slot, Long.toString(point.offset())).isPresent();
    }

    @Override
    public Optional<String> fileOf(LogOffset point) {
        return Optional.empty();
    }

    @Override
    public Statements statements(LogOffset start, CatalogSnapshot catalog) {
        return Statements.NONE;
    }

    @Override
    public LogOffset startAtEnd() throws SQLException {
        sql.all(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                        + " WHERE slot_name = ? AND database = current_database()",
                slot);
        LOG.info("Creating the slot {}. PostgreSQL first waits for the transactions that are writing now.", slot);
        sql.timeout(SLOT_CREATION);
        Sql.ResultRow created =
                sql.one("SELECT lsn - '0/0' AS lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')", slot);
        sql.timeout(Sql.TIMEOUT);
        return new LogOffset("", created.number("lsn"));
    }

    /** Without a message, a slot whose tables are quiet would keep the WAL of all the others. */
    @Override
    public LogOffset mark(LogOffset read) throws SQLException {
        LogOffset end = new LogOffset(
                "", sql.one("SELECT pg_current_wal_lsn() - '0/0' AS lsn").number("lsn"));
        if (end.isAfter(read)) {
            sql.all("SELECT pg_logical_emit_message(true, 'seawall', '')");
        }
        return end;
    }

    @Override
    public LogOffset resumePoint(LogOffset mark, LogOffset read) {
        return read;
    }

    @Override
    public boolean hasReader(Duration silence) throws SQLException {
        return sql.first("SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND active", slot)
                .isPresent();
    }

    @Override
    public Condition visible(List<Struct> sources) {
        // The log has the low 32 bits of a transaction's id. It is within 2^31 of the snapshot's.
        String allVisible = """
                SELECT bool_and(txid_visible_in_snapshot(
                    txid_snapshot_xmax(s) + ((xid - txid_snapshot_xmax(s) + 2147483648) & 4294967295) - 2147483648,
                    s)) AS visible
                FROM txid_current_snapshot() s, unnest(?::bigint[]) xid""";
        String ids = sources.stream()
                .map(source -> source.getInt64("txId").toString())
                .distinct()
                .collect(Collectors.joining(",", "{", "}"));
        return () -> sql.one(allVisible, ids).is("visible");
    }

    @Override
    public Condition settled() throws SQLException {
        long newest = sql.one("SELECT txid_current() AS id").number("id");
        return () -> sql.one("SELECT txid_snapshot_xmin(txid_current_snapshot()) AS id")
                        .number("id")
                > newest;
    }

    @Override
    public Map<String, String> connectorSettings(LogOffset start) {
        return Map.ofEntries(
                Map.entry(StartingOffset.SETTING, "{\"lsn\":" + start.offset() + "}"),
                Map.entry("database.dbname", plan.database().name()),
                Map.entry("plugin.name", "pgoutput"),
                Map.entry("slot.name", slot),
                Map.entry("slot.max.retries", "1"),
                Map.entry("slot.retry.delay.ms", "500"),
                Map.entry("publication.name", slot),
                Map.entry("publication.autocreate.mode", "disabled"),
                Map.entry("message.prefix.include.list", "seawall"),
                Map.entry("lsn.flush.mode", "connector"),
                Map.entry("snapshot.mode", "no_data"));
    }

    @Override
    public Optional<LogOffset> pointOf(Map<String, ?> offset) {
        return offset.get("lsn_commit") instanceof Number lsn
                ? Optional.of(new LogOffset("", lsn.longValue()))
                : Optional.empty();
    }
}

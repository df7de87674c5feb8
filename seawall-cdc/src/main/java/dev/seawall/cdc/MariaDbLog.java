package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/** MariaDB's binlog. */
final class MariaDbLog extends Binlog {
    MariaDbLog(Sql sql, CaptureSettings plan) {
        super(sql, plan);
    }

    @Override
    public CatalogSnapshot catalog() throws SQLException {
        return new BinlogInspector(sql, plan.database().name(), true, "SHOW MASTER STATUS")
                .catalog(plan.mappings(), plan.tracks());
    }

    /** Unlike the end of the file, this is the end of the last commit that other sessions see. */
    @Override
    LogOffset end() throws SQLException {
        Map<String, String> status = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        sql.all("SHOW STATUS LIKE 'binlog_snapshot_%'")
                .forEach(line -> status.put(line.text("variable_name"), line.text("value")));
        return new LogOffset(
                requireNonNull(status.get("binlog_snapshot_file")),
                Long.parseLong(status.get("binlog_snapshot_position")));
    }

    @Override
    Condition visible(LogOffset event) {
        return () -> end().isAfter(event);
    }

    /** The reader starts at a visible commit, and checks each later one. */
    @Override
    public Condition settled() {
        return () -> true;
    }
}

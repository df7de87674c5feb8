package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.connect.data.Struct;

/** MariaDB's binlog. */
final class MariaDbLog extends Binlog {
    MariaDbLog(Sql sql, String database) {
        super(sql, database);
    }

    @Override
    public CatalogSnapshot catalog(List<TableMapping> mappings) throws SQLException {
        return new BinlogInspector(sql, database, true, "SHOW MASTER STATUS").catalog(mappings);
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
    public Condition visible(List<Struct> sources) {
        Struct last = sources.get(sources.size() - 1);
        LogOffset event = new LogOffset(last.getString("file"), last.getInt64("pos"));
        return () -> end().isAfter(event);
    }

    /** The reader starts at a visible commit, and checks each later one. */
    @Override
    public Condition settled() {
        return () -> true;
    }
}

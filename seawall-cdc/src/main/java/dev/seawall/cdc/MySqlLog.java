package dev.seawall.cdc;

import java.sql.SQLException;
import java.util.List;
import org.apache.kafka.connect.data.Struct;

/** MySQL's binlog. */
final class MySqlLog extends Binlog {
    private final String showStatus;

    MySqlLog(Sql sql, String database) throws SQLException {
        super(sql, database);
        boolean renamed = sql.one("SELECT 0 /*!80200 + 1 */ AS renamed").is("renamed");
        showStatus = renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    @Override
    public CatalogSnapshot catalog(List<TableMapping> mappings) throws SQLException {
        return new BinlogInspector(sql, database, false, showStatus).catalog(mappings);
    }

    @Override
    LogOffset end() throws SQLException {
        Sql.ResultRow status = sql.one(showStatus);
        return new LogOffset(status.text("file"), status.number("position"));
    }

    @Override
    public Condition visible(List<Struct> sources) throws SQLException {
        return settled();
    }

    /** A session owns its GTID from before its commit is logged until after that is visible. */
    @Override
    public Condition settled() throws SQLException {
        String committing = owned();
        return () -> committing.isEmpty()
                || sql.one("SELECT GTID_SUBSET(?, GTID_SUBTRACT(?, ?)) AS ended", committing, committing, owned())
                        .is("ended");
    }

    private String owned() throws SQLException {
        return sql.one("SELECT @@global.gtid_owned AS owned").text("owned").replaceAll("#\\d+", "");
    }
}

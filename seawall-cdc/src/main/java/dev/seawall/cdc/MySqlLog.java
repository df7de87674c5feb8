package dev.seawall.cdc;

import java.sql.SQLException;

/** MySQL's binlog. */
final class MySqlLog extends Binlog {
    private final String showStatus;

    MySqlLog(Sql sql, CaptureSettings plan) throws SQLException {
        super(sql, plan);
        boolean renamed = sql.one("SELECT 0 /*!80200 + 1 */ AS renamed").is("renamed");
        showStatus = renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    @Override
    public CatalogSnapshot catalog() throws SQLException {
        return new BinlogInspector(sql, plan.database().name(), false, showStatus)
                .catalog(plan.mappings(), plan.tracks());
    }

    @Override
    LogOffset end() throws SQLException {
        Sql.ResultRow status = sql.one(showStatus);
        return new LogOffset(status.text("file"), status.number("position"));
    }

    @Override
    Condition visible(LogOffset event) throws SQLException {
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

package dev.seawall.jdbc;

import java.sql.SQLException;
import java.util.List;

/** Takes pending rows that Redis has confirmed out of the table. */
interface RowRemover {
    void remove(List<OutboxTable.Row> rows) throws SQLException;
}

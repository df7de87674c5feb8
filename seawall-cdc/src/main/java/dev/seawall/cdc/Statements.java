package dev.seawall.cdc;

import dev.seawall.cdc.DatabaseLog.Condition;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** The changes that a log has, and of which Debezium gives no rows. */
interface Statements extends AutoCloseable {
    /** PostgreSQL's WAL has no statements. */
    Statements NONE = new Statements() {
        @Override
        public Optional<Effects> take() {
            return Optional.empty();
        }

        @Override
        public boolean hasPassed(LogOffset point) {
            return true;
        }

        @Override
        public void close() {}
    };

    /**
     * What a stretch of the log has done.
     *
     * @param tables in which any row may have changed
     * @param anything whether every table may have changed
     * @param redefines whether a table that Debezium reads was altered or replaced, which it cannot always follow
     * @param changesCatalog whether there was DDL
     * @param visible holds once other sessions see all of it
     */
    record Effects(
            Set<TableName> tables, boolean anything, boolean redefines, boolean changesCatalog, Condition visible) {}

    /** Returns what has been found since the last call. */
    Optional<Effects> take() throws SQLException;

    /** Whether all that lies before the point has been taken. */
    boolean hasPassed(LogOffset point);

    @Override
    void close();
}

package dev.seawall.sql.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One connection's isolation level. To ask the driver is a round trip, so the pool's usual level stands in where it can. */
final class Isolation {
    private final TrackedDatabase database;
    private final Connection connection;
    private @Nullable Integer known;

    /** The driver need not report the level of the open transaction, as when SQL has set it. So the worst such level counts until the close. */
    private boolean snapshotLingers;

    private boolean undatable;

    Isolation(TrackedDatabase database, Connection connection) {
        this.database = database;
        this.connection = connection;
    }

    void set(int level) {
        known = level;
    }

    /** Is called before a change of level inside a transaction, which MySQL applies only to the next one. */
    void keepPresentLevel() throws SQLException {
        snapshotLingers = keepsSnapshot();
        undatable = isUndatable();
    }

    /** Takes a statement that neither reads nor writes, and so may be a setting. */
    void noteSetting(String sql) {
        String text = sql.toLowerCase(Locale.ROOT);
        if (text.contains("isolation")) {
            snapshotLingers = true;
            undatable |= text.contains("uncommitted");
            database.noteThatIsolationVaries();
        }
        undatable |= text.contains("snapshot") && !text.contains("consistent");
    }

    /** Returns whether its queries may see uncommitted rows, or another transaction's snapshot. */
    boolean isUndatable() throws SQLException {
        return undatable || level() == Connection.TRANSACTION_READ_UNCOMMITTED;
    }

    boolean keepsSnapshot() throws SQLException {
        return snapshotLingers || level() != Connection.TRANSACTION_READ_COMMITTED;
    }

    /** A pool may hand the connection out again with the level that it has now. */
    void close() {
        if (known != null && !known.equals(database.usualIsolation())) {
            database.noteThatIsolationVaries();
        }
    }

    private int level() throws SQLException {
        if (known == null) {
            Integer usual = database.usualIsolation();
            known = usual != null ? usual : connection.getTransactionIsolation();
        }
        return known;
    }
}

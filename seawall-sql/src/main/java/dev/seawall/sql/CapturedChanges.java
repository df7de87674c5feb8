package dev.seawall.sql;

import dev.seawall.Seawall;
import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Changes;
import dev.seawall.sql.internal.SqlTracker;
import dev.seawall.sql.internal.jdbc.TrackedDatabase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns committed changes of rows into the tags of the entries that depend on them. A table that the catalog lacks has it
 * read again. One thread at a time may use it.
 */
public final class CapturedChanges {
    private final TrackedDatabase database;
    private final SqlTracking tracking;
    private final Changes changes = new Changes();

    CapturedChanges(TrackedDatabase database) {
        this.database = database;
        tracking = database.requireNode();
    }

    /**
     * Adds one row's change.
     *
     * @param schema in MySQL and MariaDB, the database
     * @param before the old values by column, or null for an insert. Leave out those that are not known.
     * @param after the new values, or null for a delete
     */
    public void row(String schema, String table, @Nullable Map<String, ?> before, @Nullable Map<String, ?> after) {
        SqlTracker tracker = database.tracker();
        changes.add(tracker.row(schema, table, before, after), List.of());
        if (tracker.tableTag(schema, table) == null) {
            database.noteUnknownTable(schema + "." + table);
        }
    }

    /** Adds a change of all of a table's rows. */
    public void truncate(String schema, String table) {
        row(schema, table, Map.of(), null);
    }

    /** Adds a change that may touch anything, such as DDL or a gap in the log. The catalog is read again. */
    public void schemaChanged() {
        changes.add(database.tracker().anything("the schema changed"), List.of());
        database.noteDdl(/* outdatesCatalog= */ true);
    }

    /**
     * Completes with the tags to give to {@link Seawall#deliver}, or fails if Redis cannot be used. Add nothing more until then.
     * It may be called again.
     */
    public CompletableFuture<Set<String>> tags() {
        return tracking.readWatches().thenApply(watches -> database.tagsOf(changes, watches));
    }
}

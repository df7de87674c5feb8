package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.sql.CapturedChanges;
import dev.seawall.sql.TrackedDataSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What some changes have made stale: what the mappings name, and what tracked entries may depend on. */
final class Invalidations {
    /** A write of more values than 64 counts as one of every value, and each row has up to two. */
    private static final int ROWS_PER_WRITE = 32;

    private final Set<Invalidation> named = new LinkedHashSet<>();
    private final @Nullable TrackedDataSource tracked;
    private final List<CapturedChanges> writes = new ArrayList<>();
    private int rows;

    Invalidations(@Nullable TrackedDataSource tracked) {
        this.tracked = tracked;
    }

    /** Where the mappings' rules add theirs. */
    Collection<Invalidation> named() {
        return named;
    }

    /** Adds a row for the tracked entries. */
    void addRow(String schema, String table, Change change) {
        if (change.kind() == Change.Kind.TRUNCATE) {
            write().truncate(schema, table);
            return;
        }
        Map<String, ?> first = change.rows().get(0).certain();
        switch (change.kind()) {
            case INSERT -> write().row(schema, table, null, first);
            case UPDATE ->
                write().row(schema, table, first, change.rows().get(1).certain());
            case DELETE -> write().row(schema, table, first, null);
            // Foreign keys take it for an update, whose new values are in another event.
            default -> write().row(schema, table, first, Map.of());
        }
    }

    /** Adds all that may have been read from a table. */
    void addTable(CatalogSnapshot.Table table) {
        table.mapping().caches().forEach(cache -> named.add(Invalidation.ofCache(cache)));
        if (table.isTracked()) {
            addTracked(table.key());
        }
    }

    /** Adds the tracked entries of a table, which may be of any schema. */
    void addTracked(TableName table) {
        if (tracked != null) {
            write().truncate(table.schema(), table.table());
            // A foreign key may pass on updates and no deletes.
            write().row(table.schema(), table.table(), Map.of(), Map.of());
        }
    }

    /** Adds every tracked entry of the database. */
    void addAllTracked() {
        if (tracked != null) {
            write().schemaChanged();
        }
    }

    boolean isEmpty() {
        return named.isEmpty() && writes.isEmpty();
    }

    /** Each call asks anew what is depended on, so the last one must come after the changes are visible. */
    CompletableFuture<Void> deliver(Seawall seawall) {
        List<CompletableFuture<Set<String>>> tags =
                writes.stream().map(CapturedChanges::tags).toList();
        return CompletableFuture.allOf(tags.toArray(CompletableFuture<?>[]::new))
                .thenCompose(known -> {
                    Set<Invalidation> all = new LinkedHashSet<>(named);
                    tags.forEach(some -> some.join().forEach(tag -> all.add(Invalidation.ofTag(tag))));
                    return all.isEmpty() ? CompletableFuture.completedFuture(null) : seawall.deliver(all);
                });
    }

    private CapturedChanges write() {
        if (rows++ % ROWS_PER_WRITE == 0) {
            writes.add(requireNonNull(tracked).newCapturedChanges());
        }
        return writes.get(writes.size() - 1);
    }
}

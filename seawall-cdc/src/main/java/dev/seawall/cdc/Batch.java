package dev.seawall.cdc;

import dev.seawall.Invalidation;
import io.debezium.engine.ChangeEvent;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The invalidations and positions in one batch of the engine's records. */
final class Batch {
    private final Set<Invalidation> invalidations = new LinkedHashSet<>();
    private final List<Struct> sources = new ArrayList<>();
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> heartbeat;
    private boolean altersTable;

    Batch(List<ChangeEvent<SourceRecord, SourceRecord>> events, CatalogSnapshot catalog, Translator translator) {
        // A TRUNCATE in a binlog names its table as it was typed.
        Map<String, List<CatalogSnapshot.Table>> tables = catalog.tables().stream()
                .collect(Collectors.groupingBy(
                        CatalogSnapshot.Table::id,
                        () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
                        Collectors.toList()));
        for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
            SourceRecord record = event.value();
            if (!(record.value() instanceof Struct value)) {
                continue;
            }
            if (!has(value, "source")) {
                heartbeat = event;
                continue;
            }
            Struct source = value.getStruct("source");
            if (has(value, "ddl")) {
                altersTable |= source.getString("table") != null && !isOfSnapshot(source);
            } else if (has(value, "before")) {
                String id = source.getString(has(source, "schema") ? "schema" : "db") + "." + source.getString("table");
                for (CatalogSnapshot.Table table : tables.getOrDefault(id, List.of())) {
                    translator.translate(table.mapping(), change(record, value, table), invalidations);
                }
                sources.add(source);
            }
        }
    }

    Set<Invalidation> invalidations() {
        return invalidations;
    }

    /** Where in the log each change is. */
    List<Struct> sources() {
        return sources;
    }

    /** The last record that only tells how far the log has been read. */
    Optional<ChangeEvent<SourceRecord, SourceRecord>> heartbeat() {
        return Optional.ofNullable(heartbeat);
    }

    /** Whether a binlog has a statement that alters, renames, drops or creates a mapped table. */
    boolean altersTable() {
        return altersTable;
    }

    private static Change change(SourceRecord record, Struct value, CatalogSnapshot.Table table) {
        String connector = value.getStruct("source").getString("connector");
        Change change = Change.of(
                value.getString("op"),
                cells(value.getStruct("before"), connector),
                cells(value.getStruct("after"), connector),
                table.identity());
        boolean rekeys = record.headers().lastWithName("__debezium.newkey") != null;
        return rekeys ? new Change(Change.Kind.REKEY, change.rows()) : change;
    }

    private static @Nullable ColumnValues cells(@Nullable Struct row, String connector) {
        if (row == null) {
            return null;
        }
        ColumnValues cells = new ColumnValues();
        for (Field field : row.schema().fields()) {
            // Struct.get would give the column's default in place of NULL.
            cells.put(
                    field.name(),
                    row.getWithoutDefault(field.name()),
                    field.schema().name(),
                    connector);
        }
        return cells;
    }

    private static boolean isOfSnapshot(Struct source) {
        String phase = source.getString("snapshot");
        return phase != null && !phase.equals("false");
    }

    private static boolean has(Struct struct, String field) {
        return struct.schema().field(field) != null;
    }
}

package dev.seawall.cdc;

import io.debezium.engine.ChangeEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The invalidations and positions in one batch of the engine's records. */
final class Batch {
    private final Invalidations invalidations;
    private final List<Struct> sources = new ArrayList<>();
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> heartbeat;

    Batch(
            List<ChangeEvent<SourceRecord, SourceRecord>> events,
            Map<TableName, List<CatalogSnapshot.Table>> tables,
            Translator translator,
            Invalidations invalidations) {
        this.invalidations = invalidations;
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
            if (has(value, "before")) {
                String schema = source.getString(has(source, "schema") ? "schema" : "db");
                for (CatalogSnapshot.Table table :
                        tables.getOrDefault(new TableName(schema, source.getString("table")), List.of())) {
                    Change change = change(record, value, table);
                    if (table.isTracked()) {
                        invalidations.addRow(table.schema(), table.name(), change);
                    } else {
                        translator.translate(
                                table.mapping(), change, table.looseText()::contains, invalidations.named());
                    }
                }
                sources.add(source);
            }
        }
    }

    Invalidations invalidations() {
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

    private static boolean has(Struct struct, String field) {
        return struct.schema().field(field) != null;
    }
}

package dev.seawall.sql.internal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The plan of a row from change capture. It follows cascades, since MySQL's log leaves them out. */
final class CapturedRow {
    private CapturedRow() {}

    static Plan plan(
            Catalog catalog,
            String schema,
            String name,
            @Nullable Map<String, ?> before,
            @Nullable Map<String, ?> after) {
        Findings found = new Findings(catalog);
        TableInfo table = catalog.table(Catalog.key(schema, name));
        if (table == null) {
            // Only entries that were read under another catalog can depend on it.
            found.effects.add(Effect.WRITE);
            return new Plan(found);
        }
        Map<String, List<Operand>> values = new HashMap<>();
        Set<String> updated = new HashSet<>();
        for (ColumnInfo column : table.columns) {
            List<Object> seen = Stream.of(before, after)
                    .filter(Objects::nonNull)
                    .map(row -> valueIn(row, column))
                    .distinct()
                    .toList();
            values.put(
                    column.id(),
                    seen.stream()
                            .map(value -> Operand.literal(value.equals(Optional.empty()) ? null : value, column, true))
                            .toList());
            if (before != null && after != null && (seen.size() > 1 || seen.contains(Plan.UNKNOWN))) {
                updated.add(column.id());
            }
        }
        found.change(new Change(table, values, before == null, after == null, updated));
        // What a trigger writes is captured in its own right.
        found.touchesAnything = null;
        return new Plan(found);
    }

    private static Object valueIn(Map<String, ?> row, ColumnInfo column) {
        for (Map.Entry<String, ?> entry : row.entrySet()) {
            if (entry.getKey().equalsIgnoreCase(column.spelling())) {
                Object value = entry.getValue();
                return value == null ? Optional.empty() : value;
            }
        }
        return Plan.UNKNOWN;
    }
}

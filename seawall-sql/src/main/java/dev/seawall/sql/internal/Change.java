package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rows of one table that a statement inserts, updates or deletes.
 *
 * @param values for some columns, every value that the rows had before or have after. Other columns may hold any.
 */
record Change(
        TableInfo table, Map<String, List<Operand>> values, boolean inserts, boolean deletes, Set<String> updated) {
    static Change insert(TableInfo table, Map<String, List<Operand>> values) {
        return new Change(table, withoutComputed(table, values), true, false, Set.of());
    }

    static Change delete(TableInfo table, Map<String, List<Operand>> values) {
        return new Change(table, values, false, true, Set.of());
    }

    static Change update(TableInfo table, Map<String, List<Operand>> values, Collection<String> columns) {
        Set<String> updated = new HashSet<>(columns);
        updated.addAll(table.computed);
        return new Change(table, withoutComputed(table, values), false, table.movesRows, updated);
    }

    /** Anything may happen to any row. */
    static Change all(TableInfo table) {
        return new Change(
                table,
                Map.of(),
                true,
                true,
                table.columns.stream().map(ColumnInfo::id).collect(Collectors.toSet()));
    }

    /** Returns the column whose values the driver is to report, or null. */
    @Nullable
    ColumnInfo generatedKey() {
        return values.values().stream()
                .flatMap(List::stream)
                .filter(operand -> operand.source() == Operand.Source.GENERATED)
                .map(Operand::column)
                .findFirst()
                .orElse(null);
    }

    Change withoutGeneratedKeys() {
        Map<String, List<Operand>> kept = new HashMap<>(values);
        kept.values()
                .removeIf(operands ->
                        operands.stream().anyMatch(operand -> operand.source() == Operand.Source.GENERATED));
        return new Change(table, kept, inserts, deletes, updated);
    }

    /** Returns false if the column may hold any value. */
    boolean addValues(String column, Bindings bindings, Collection<String> found) {
        List<Operand> operands = values.get(column);
        return operands != null && operands.stream().allMatch(operand -> operand.addValues(bindings, found));
    }

    /** Returns what foreign keys do in turn. */
    List<Change> cascades(Catalog catalog) {
        List<Change> next = new ArrayList<>();
        for (TableInfo.Reference reference : table.references) {
            TableInfo child = Objects.requireNonNull(catalog.table(reference.child()));
            if (deletes && reference.onDelete() == TableInfo.Action.CASCADE) {
                next.add(delete(child, referring(reference, child)));
            } else if (deletes && reference.onDelete() != TableInfo.Action.NONE) {
                next.add(updateOf(reference, child, reference.onDelete()));
            }
            if (reference.onUpdate() != TableInfo.Action.NONE && !Collections.disjoint(updated, reference.columns())) {
                next.add(updateOf(reference, child, reference.onUpdate()));
            }
        }
        return next;
    }

    private Change updateOf(TableInfo.Reference reference, TableInfo child, TableInfo.Action action) {
        return update(
                child,
                action == TableInfo.Action.SET_DEFAULT ? Map.of() : referring(reference, child),
                reference.childColumns());
    }

    private Map<String, List<Operand>> referring(TableInfo.Reference reference, TableInfo child) {
        Map<String, List<Operand>> found = new HashMap<>();
        for (int i = 0; i < reference.columns().size(); i++) {
            ColumnInfo from = table.column(reference.columns().get(i));
            ColumnInfo to = child.column(reference.childColumns().get(i));
            List<Operand> operands = values.get(reference.columns().get(i));
            if (from != null && to != null && operands != null && from.comparesLike(to)) {
                found.put(to.id(), operands);
            }
        }
        return found;
    }

    private static Map<String, List<Operand>> withoutComputed(TableInfo table, Map<String, List<Operand>> values) {
        Map<String, List<Operand>> kept = new HashMap<>(values);
        kept.keySet().removeAll(table.computed);
        return kept;
    }
}

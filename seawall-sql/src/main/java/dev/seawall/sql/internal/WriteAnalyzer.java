package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.insert.InsertConflictAction;
import net.sf.jsqlparser.statement.insert.InsertConflictTarget;
import net.sf.jsqlparser.statement.merge.Merge;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.truncate.Truncate;
import net.sf.jsqlparser.statement.update.Update;
import net.sf.jsqlparser.statement.update.UpdateSet;
import net.sf.jsqlparser.statement.upsert.Upsert;
import org.jspecify.annotations.Nullable;

/** Finds the rows that one INSERT, UPDATE, DELETE, MERGE, REPLACE or TRUNCATE can change. */
final class WriteAnalyzer {
    private final QueryAnalyzer query;
    private final Findings found;
    private final Source source;
    private final Bounds bounds;
    private final Scope scope;
    private final Operands operands;

    WriteAnalyzer(QueryAnalyzer query, Findings found, Source source, Bounds bounds, Scope scope) {
        this.query = query;
        this.found = found;
        this.source = source;
        this.bounds = bounds;
        this.scope = scope;
        this.operands = new Operands(source);
    }

    static boolean handles(Object node) {
        return node instanceof Insert
                || node instanceof Update
                || node instanceof Delete
                || node instanceof Merge
                || node instanceof Upsert
                || node instanceof Truncate;
    }

    void analyze(Object node) {
        found.effects.add(Effect.WRITE);
        if (node instanceof Insert insert) {
            insert(insert);
        } else if (node instanceof Update update) {
            update(update);
        } else if (node instanceof Delete delete) {
            delete(delete);
        } else if (node instanceof Upsert replace) {
            replace(replace);
        } else if (node instanceof Merge merge) {
            query.with(merge.getWithItemsList(), scope);
            withTarget(merge.getTable(), table -> found.change(Change.all(table)));
        } else if (node instanceof Truncate truncate) {
            Set<TableInfo> emptied = new HashSet<>();
            truncate.getTables()
                    .forEach(name -> withTarget(name, table -> truncate(table, truncate.getCascade(), emptied)));
        }
    }

    private void withTarget(Table name, Consumer<TableInfo> action) {
        TableInfo table = query.find(name);
        if (table == null) {
            found.writesUnknownTable = true;
            found.anything(source.name(name.getName()) + " is not a table that the catalog lists");
        } else {
            action.accept(table);
        }
    }

    /** CASCADE empties every table that refers to this one, whatever its foreign key says. */
    private void truncate(TableInfo table, boolean cascade, Set<TableInfo> emptied) {
        if (emptied.add(table)) {
            found.change(Change.delete(table, Map.of()));
            for (TableInfo.Reference reference : cascade ? table.references : List.<TableInfo.Reference>of()) {
                truncate(Objects.requireNonNull(found.catalog.table(reference.child())), true, emptied);
            }
        }
    }

    private void insert(Insert insert) {
        query.with(insert.getWithItemsList(), scope);
        InsertConflictAction action = insert.getConflictAction();
        List<UpdateSet> onConflict = action != null ? action.getUpdateSets() : insert.getDuplicateUpdateSets();
        boolean insertsEveryRow = action == null && onConflict == null && !insert.isModifierIgnore();
        withTarget(insert.getTable(), table -> {
            Map<String, List<Operand>> values = source.has("overriding")
                    ? Map.of()
                    : inserted(
                            table, insert.getColumns(), insert.getSelect(), insert.getSetUpdateSets(), insertsEveryRow);
            found.change(Change.insert(table, values));
            if (onConflict != null) {
                InsertConflictTarget target = insert.getConflictTarget();
                List<String> key = target == null
                        ? onlyKey(table)
                        : table.uniqueKeys.contains(List.of())
                                ? List.of()
                                : target.getIndexColumnNames().stream()
                                        .map(name -> ColumnInfo.idOf(source.name(name)))
                                        .toList();
                assign(table, conflicting(table, values, key), onConflict, true);
            }
        });
    }

    private void replace(Upsert replace) {
        withTarget(replace.getTable(), table -> {
            if (source.dialect() == Dialect.H2) {
                // H2 updates the row in the way, and can find it by any columns.
                found.change(Change.all(table));
                return;
            }
            Map<String, List<Operand>> values =
                    inserted(table, replace.getColumns(), replace.getSelect(), replace.getUpdateSets(), false);
            found.change(Change.insert(table, values));
            found.change(Change.delete(table, conflicting(table, values, onlyKey(table))));
        });
    }

    /** With several unique keys, the row in the way may share any one of them. */
    private static List<String> onlyKey(TableInfo table) {
        return table.uniqueKeys.size() == 1 ? table.uniqueKeys.get(0) : List.of();
    }

    private static Map<String, List<Operand>> conflicting(
            TableInfo table, Map<String, List<Operand>> inserted, List<String> key) {
        Map<String, List<Operand>> values = new HashMap<>(inserted);
        values.keySet().retainAll(key);
        values.keySet().removeAll(table.computed);
        return values;
    }

    private Map<String, List<Operand>> inserted(
            TableInfo table,
            @Nullable List<Column> names,
            @Nullable Select select,
            @Nullable List<UpdateSet> sets,
            boolean insertsEveryRow) {
        List<String> ids = new ArrayList<>();
        List<List<? extends Expression>> rows;
        if (sets != null && !sets.isEmpty()) {
            sets.forEach(set -> set.getColumns().forEach(name -> ids.add(id(name))));
            rows = List.of(sets.stream()
                    .<Expression>flatMap(set -> set.getValues().stream())
                    .toList());
        } else if (select instanceof Values values && (names != null || table.allColumnsVisible)) {
            ids.addAll(
                    names != null
                            ? names.stream().map(this::id).toList()
                            : table.columns.stream().map(ColumnInfo::id).toList());
            rows = rows(values.getExpressions());
        } else {
            return Map.of();
        }
        if (rows.stream().anyMatch(row -> row.size() != ids.size())
                || ids.stream().anyMatch(id -> table.column(id) == null)) {
            return Map.of();
        }
        // MySQL's drivers guess the keys of all rows but the first.
        boolean reportsKeys =
                insertsEveryRow && (rows.size() == 1 || source.dialect() != Dialect.MYSQL) && !source.is(0, "with");
        Map<String, List<Operand>> values = new HashMap<>();
        for (ColumnInfo column : table.columns) {
            int position = ids.indexOf(column.id());
            if (position >= 0 && !rows.stream().allMatch(row -> isDefault(row.get(position)))) {
                List<Operand> given = rows.stream()
                        .map(row -> operands.of(row.get(position), column, true))
                        .filter(Objects::nonNull)
                        .toList();
                if (given.size() == rows.size()) {
                    values.put(column.id(), given);
                }
            } else if (column.autoIncrement() && reportsKeys && table.primaryKey.equals(List.of(column.id()))) {
                values.put(
                        column.id(), List.of(new Operand(Operand.Source.GENERATED, null, rows.size(), column, true)));
            } else if (!column.hasDefault() && column.keepsNull() && column.type() != ColumnInfo.Type.OTHER) {
                values.put(column.id(), List.of());
            }
        }
        return values;
    }

    /** One row is a list in parentheses, and several are a bare list of those. */
    private static List<List<? extends Expression>> rows(ExpressionList<?> list) {
        if (list instanceof ParenthesedExpressionList) {
            return List.of(list);
        }
        List<List<? extends Expression>> rows = new ArrayList<>();
        list.forEach(row -> rows.add(row instanceof ParenthesedExpressionList<?> values ? values : List.of(row)));
        return rows;
    }

    private static boolean isDefault(Expression value) {
        return value instanceof Column word && word.getFullyQualifiedName().equals("default");
    }

    private void update(Update update) {
        query.with(update.getWithItemsList(), scope);
        List<Scope.Condition> where = QueryAnalyzer.where(update.getWhere(), scope);
        query.from(update.getTable(), update.getStartJoins(), where, scope);
        List<Scope.Relation> targets = List.copyOf(scope.relations);
        query.from(update.getFromItem(), update.getJoins(), where, scope);
        if (targets.size() == 1) {
            withTarget(
                    update.getTable(),
                    table -> assign(table, oldValues(targets.get(0)), update.getUpdateSets(), false));
            return;
        }
        Map<Scope.Relation, List<UpdateSet>> sets = new LinkedHashMap<>();
        for (UpdateSet set : update.getUpdateSets()) {
            Scope.Resolved column = scope.resolve(set.getColumn(0), true);
            if (column == null || set.getColumns().size() > 1) {
                found.anything("it is not clear which table it updates");
                return;
            }
            sets.computeIfAbsent(column.relation(), relation -> new ArrayList<>())
                    .add(set);
        }
        sets.forEach(
                (relation, own) -> assign(Objects.requireNonNull(relation.table), oldValues(relation), own, false));
    }

    private void assign(
            TableInfo table, Map<String, List<Operand>> before, List<UpdateSet> sets, boolean afterConflict) {
        Map<String, List<Operand>> values = new HashMap<>(before);
        Set<String> updated = new HashSet<>();
        for (UpdateSet set : sets) {
            for (int i = 0; i < set.getColumns().size(); i++) {
                Column name = set.getColumn(i);
                ColumnInfo column = table.column(id(name));
                // In PostgreSQL, a dot here names a field of a column.
                if (column == null || (source.dialect() == Dialect.POSTGRESQL && name.getTable() != null)) {
                    found.change(Change.all(table));
                    return;
                }
                Expression value = set.getValues().size() == set.getColumns().size() ? set.getValue(i) : null;
                if (afterConflict
                        && before.containsKey(column.id())
                        && value != null
                        && isInsertedValue(value, column)) {
                    continue;
                }
                updated.add(column.id());
                Operand after = value == null ? null : operands.of(value, column, true);
                List<Operand> old = values.remove(column.id());
                if (old != null && after != null) {
                    values.put(
                            column.id(),
                            Stream.concat(old.stream(), Stream.of(after)).toList());
                }
            }
        }
        found.change(Change.update(table, values, updated));
    }

    /** {@code id = excluded.id} and {@code id = values(id)} leave the conflicting key as it is. */
    private boolean isInsertedValue(Expression value, ColumnInfo column) {
        if (column.type() != ColumnInfo.Type.INTEGER && column.type() != ColumnInfo.Type.UUID) {
            return false;
        }
        if (value instanceof Function call
                && call.getName().equals("values")
                && call.getParameters().get(0) instanceof Column name) {
            return id(name).equals(column.id());
        }
        return source.dialect() == Dialect.POSTGRESQL
                && value instanceof Column name
                && name.getTable() != null
                && source.name(name.getTable().getName()).equals("excluded")
                && id(name).equals(column.id());
    }

    private void delete(Delete delete) {
        query.with(delete.getWithItemsList(), scope);
        List<Scope.Condition> where = QueryAnalyzer.where(delete.getWhere(), scope);
        List<Table> using = Objects.requireNonNullElse(delete.getUsingList(), List.of());
        List<Table> listed = Objects.requireNonNullElse(delete.getTables(), List.of());
        boolean joins = delete.getJoins() != null && !delete.getJoins().isEmpty();
        if ((!using.isEmpty() && source.dialect() != Dialect.POSTGRESQL)
                || (joins && using.isEmpty() && listed.isEmpty())) {
            found.anything("it is not clear which table it deletes from");
            return;
        }
        query.from(delete.getTable(), using.isEmpty() ? delete.getJoins() : null, where, scope);
        using.forEach(table -> query.from(table, null, where, scope));
        if (!using.isEmpty()) {
            query.from(null, delete.getJoins(), where, scope);
        }
        if (listed.isEmpty()) {
            withTarget(
                    delete.getTable(), table -> found.change(Change.delete(table, oldValues(scope.relations.get(0)))));
        }
        for (Table name : listed) {
            query.skip(name);
            Scope.Relation relation = scope.relation(name.getName());
            if (relation == null || relation.table == null) {
                found.anything("it is not clear which table it deletes from");
            } else {
                found.change(Change.delete(relation.table, oldValues(relation)));
            }
        }
    }

    private Map<String, List<Operand>> oldValues(Scope.Relation relation) {
        Map<String, List<Operand>> values = new HashMap<>();
        for (ColumnInfo column : relation.table == null ? List.<ColumnInfo>of() : relation.table.columns) {
            List<Operand> known = bounds.valuesOf(new Scope.Resolved(relation, column));
            if (known != null) {
                values.put(column.id(), known);
            }
        }
        return values;
    }

    private String id(Column name) {
        return ColumnInfo.idOf(source.name(name.getColumnName()));
    }
}

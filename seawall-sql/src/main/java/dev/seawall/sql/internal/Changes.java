package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one transaction has written. It keeps values, so it can give tags again for newer watches. Not thread-safe. */
public final class Changes {
    private static final int MAX_EXECUTIONS = 1000;
    private static final int MAX_VALUES = 64;

    private record Execution(Plan plan, Bindings bindings) {}

    private final List<Execution> executions = new ArrayList<>(2);
    private final Set<String> wholeTables = new HashSet<>();
    private final Map<String, Catalog> catalogs = new HashMap<>();
    private final Set<String> wholeDatabases = new HashSet<>();

    /** Starts with none. */
    public Changes() {}

    /** Adds one execution, or one row of a batch. The parameters are in JDBC's order, from index 0, and are copied. */
    public void add(Plan plan, List<? extends @Nullable Object> parameters) {
        add(plan, parameters, null);
    }

    /** Adds an insert with the values that it generated for {@link Plan#generatedKeyColumn()}, one for each row. */
    public void add(Plan plan, List<? extends @Nullable Object> parameters, @Nullable List<?> generatedKeys) {
        if (!plan.effects().contains(Effect.WRITE)) {
            return;
        }
        catalogs.put(plan.catalog.tag(), plan.catalog);
        if (plan.touchesAnything() != null) {
            wholeDatabases.add(plan.catalog.tag());
        } else if (executions.size() < MAX_EXECUTIONS) {
            executions.add(new Execution(plan, Bindings.of(parameters, generatedKeys)));
        } else {
            plan.changes.forEach(change -> wholeTables.add(change.table().tag()));
        }
    }

    /** Tells whether nothing was written. */
    public boolean isEmpty() {
        return catalogs.isEmpty();
    }

    /** Returns the tags to invalidate. There are none if nothing depends on the tables written. */
    public Set<String> tags(Watches watches) {
        Set<String> tags = new HashSet<>();
        for (Catalog catalog : catalogs.values()) {
            for (String other : watches.catalogs()) {
                // A reader with another catalog may know of a trigger, a cascade or a type that this node does not.
                boolean differs = !other.equals(catalog.tag());
                if ((differs && catalog.isVersion(other)) || wholeDatabases.contains(other)) {
                    tags.add(other);
                }
            }
        }
        for (String table : wholeTables) {
            addTable(table, watches, tags);
            watches.columnsOf(table).forEach(column -> tags.add(Tags.anyValue(table, column)));
        }
        Set<String> written = new HashSet<>();
        for (Execution execution : executions) {
            for (Change change : execution.plan().changes) {
                String table = change.table().tag();
                if (written.add(table) && !wholeTables.contains(table)) {
                    addTable(table, watches, tags);
                    watches.columnsOf(table).forEach(column -> addColumn(table, column, tags));
                }
            }
        }
        return tags;
    }

    private static void addTable(String table, Watches watches, Set<String> tags) {
        if (watches.hasWhole(table)) {
            tags.add(table);
        }
    }

    private void addColumn(String table, String column, Set<String> tags) {
        Set<String> values = new HashSet<>();
        for (Execution execution : executions) {
            for (Change change : execution.plan().changes) {
                if (change.table().tag().equals(table)
                        && (!change.addValues(column, execution.bindings(), values) || values.size() > MAX_VALUES)) {
                    tags.add(Tags.anyValue(table, column));
                    return;
                }
            }
        }
        values.forEach(value -> tags.add(Tags.value(table, column, value)));
    }
}

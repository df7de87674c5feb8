package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the readers on all nodes depend on: tables, columns and versions of catalogs. Immutable. */
public final class Watches {
    private final Set<String> wholeTables = new HashSet<>();
    private final Map<String, List<String>> columns = new HashMap<>();
    private final List<String> catalogs = new ArrayList<>();

    /** Takes the union of {@link Dependencies#watches()}. A watch must stay for as long as an entry may hold it. */
    public Watches(Collection<String> watches) {
        for (String watch : new HashSet<>(watches)) {
            if (!Tags.isWatch(watch)) {
                continue;
            }
            String table = Tags.tableOf(watch);
            if (table == null) {
                catalogs.add(watch);
            } else if (table.equals(watch)) {
                wholeTables.add(table);
            } else if (watch.lastIndexOf('=') > table.length()) {
                columns.computeIfAbsent(table, t -> new ArrayList<>())
                        .add(watch.substring(table.length() + 1, watch.lastIndexOf('=')));
            }
        }
    }

    /** Returns whether a table, or any of its columns, is watched. */
    public boolean has(String table) {
        return wholeTables.contains(table) || columns.containsKey(table);
    }

    /** Returns whether the tags of a write depend on its values. */
    public boolean hasColumnChangedBy(Plan plan) {
        for (Change change : plan.changes) {
            if (columns.containsKey(change.table().tag())) {
                return true;
            }
        }
        return false;
    }

    boolean hasWhole(String table) {
        return wholeTables.contains(table);
    }

    List<String> columnsOf(String table) {
        return columns.getOrDefault(table, List.of());
    }

    List<String> catalogs() {
        return catalogs;
    }
}

package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A table or a view. {@link CatalogReader} fills it in, and nothing changes it afterwards. */
final class TableInfo {
    /** What a foreign key does to the rows that refer to a changed one. */
    enum Action {
        NONE,
        CASCADE,
        SET_NULL,
        SET_DEFAULT
    }

    /** A foreign key that refers to this table. The two lists of columns are in step. */
    record Reference(String child, List<String> childColumns, List<String> columns, Action onDelete, Action onUpdate) {}

    private final String name;
    /** Partitions, and tables that inherit, share the tag of their root. */
    String tag;

    final List<ColumnInfo> columns = new ArrayList<>();
    /** False if an insert with no list of columns may skip one. */
    boolean allColumnsVisible = true;

    final Set<String> computed = new TreeSet<>();
    /** An empty key is one on an expression, a prefix or another collation. */
    final List<List<String>> uniqueKeys = new ArrayList<>();

    List<String> primaryKey = List.of();
    /** How few rows share a value, for each indexed column. Higher is fewer. */
    final Map<String, Integer> selectivity = new TreeMap<>();

    final List<Reference> references = new ArrayList<>();
    /** Whether an update can move a row to another partition, which old servers cascade as a delete. */
    boolean movesRows;

    @Nullable
    String viewDefinition;
    /** Why reads cannot be tracked. */
    @Nullable
    String refusal;
    /** Why a write may change other tables. */
    @Nullable
    String sideEffect;

    TableInfo(String name, String tag) {
        this.name = name;
        this.tag = tag;
    }

    String name() {
        return name;
    }

    String tag() {
        return tag;
    }

    @Nullable
    String sideEffect() {
        return sideEffect;
    }

    @Nullable
    ColumnInfo column(String id) {
        return columns.stream()
                .filter(column -> column.id().equals(id))
                .findFirst()
                .orElse(null);
    }

    /** Returns all that nodes must agree on. Plain indexes are left out. */
    String describe() {
        return Arrays.asList(
                        name,
                        tag,
                        columns,
                        allColumnsVisible,
                        computed,
                        uniqueKeys,
                        references,
                        movesRows,
                        viewDefinition,
                        refusal,
                        sideEffect)
                .toString();
    }
}

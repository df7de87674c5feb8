package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Column;
import org.jspecify.annotations.Nullable;

/** The relations of one query block, inside those of the blocks around it. */
final class Scope {
    /** A condition, with the scope of its names. An ON clause sees only some of its block's relations. */
    record Condition(Expression expression, Scope scope, boolean seesAll) {}

    /** A column of one relation. */
    record Resolved(Relation relation, ColumnInfo column) {}

    /** An item of a FROM clause. */
    static final class Relation {
        final String alias;
        /** Null where the columns are not known to be a table's. */
        final @Nullable TableInfo table;
        /** A row that fails one of these has no influence on the result. */
        final List<Condition> conditions = new ArrayList<>();

        Relation(String alias, @Nullable TableInfo table) {
            this.alias = alias;
            this.table = table;
        }
    }

    final List<Relation> relations = new ArrayList<>();
    final @Nullable Scope outer;
    private final Source source;

    Scope(Source source, @Nullable Scope outer) {
        this.source = source;
        this.outer = outer;
    }

    /** Returns the only relation with an alias, here or further out, or null. */
    @Nullable
    Relation relation(String identifier) {
        String alias = source.name(identifier);
        List<Relation> matches =
                all().filter(relation -> relation.alias.equals(alias)).toList();
        return matches.size() == 1 ? matches.get(0) : null;
    }

    /** Returns what a name refers to, or null if there is any doubt. */
    @Nullable
    Resolved resolve(Column name, boolean seesAll) {
        if (name.getArrayConstructor() != null) {
            return null;
        }
        String id = ColumnInfo.idOf(source.name(name.getColumnName()));
        if (name.getTable() != null && name.getTable().getName() != null) {
            Relation relation = relation(name.getTable().getName());
            return relation == null ? null : columnOf(relation, id);
        }
        if (source.mayBeString(name.getColumnName())) {
            return null;
        }
        List<Resolved> matches = all().map(relation -> columnOf(relation, id))
                .filter(Objects::nonNull)
                .toList();
        List<Resolved> own = matches.stream()
                .filter(match -> relations.contains(match.relation()))
                .toList();
        if (seesAll && own.size() == 1) {
            // A column further out that differs only in case may be the one meant.
            String spelling = own.get(0).column().spelling();
            return matches.stream().allMatch(match -> match.column().spelling().equals(spelling)) ? own.get(0) : null;
        }
        return matches.size() == 1 && all().allMatch(relation -> relation.table != null) ? matches.get(0) : null;
    }

    private Stream<Relation> all() {
        return outer == null ? relations.stream() : Stream.concat(relations.stream(), outer.all());
    }

    private static @Nullable Resolved columnOf(Relation relation, String id) {
        ColumnInfo column = relation.table == null ? null : relation.table.column(id);
        return column == null ? null : new Resolved(relation, column);
    }
}

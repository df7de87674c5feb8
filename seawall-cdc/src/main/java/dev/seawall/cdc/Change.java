package dev.seawall.cdc;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One event of a table, with its old row, its new row, or both in that order. */
record Change(Kind kind, List<ColumnValues> rows) {
    static final Change TRUNCATE = new Change(Kind.TRUNCATE, List.of());

    enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        /** The old row of an update of the primary key. Debezium sends the new one as an insert. */
        REKEY,
        TRUNCATE
    }

    /**
     * Reads Debezium's envelope.
     *
     * @param identity the only columns whose old values the log has, or null if it has all. PostgreSQL then logs an
     *     update's old row only if one of them changed.
     */
    static Change of(
            String op,
            @Nullable ColumnValues before,
            @Nullable ColumnValues after,
            @Nullable Collection<String> identity) {
        ColumnValues current = after == null ? ColumnValues.NONE : after;
        ColumnValues old = before == null ? ColumnValues.NONE : before;
        if (identity != null) {
            old = (before == null ? current : before).only(identity);
        }
        return switch (op) {
            case "c", "r" -> new Change(Kind.INSERT, List.of(current));
            case "u" -> new Change(Kind.UPDATE, List.of(old, current.completedFrom(old)));
            case "d" -> new Change(Kind.DELETE, List.of(old));
            // What is not understood may have changed any row.
            default -> TRUNCATE;
        };
    }
}

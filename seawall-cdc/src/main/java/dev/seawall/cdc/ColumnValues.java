package dev.seawall.cdc;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values that the log has of a row. A column that it lacks is absent, and SQL's NULL is null. */
final class ColumnValues {
    static final ColumnValues NONE = new ColumnValues();

    private static final int MOST_READINGS = 256;

    private final Map<String, @Nullable Object> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Adds a value in the form of Debezium's field type, which may have no name. */
    void put(String column, @Nullable Object value, @Nullable String fieldType, String connector) {
        if (value == null) {
            values.put(column, null);
        } else if (!Values.isPlaceholder(value)) {
            values.put(
                    column,
                    value instanceof String text
                            ? AmbiguousText.orPlain(text, connector)
                            : Values.decode(value, fieldType));
        }
    }

    Set<String> columns() {
        return values.keySet();
    }

    /** Whether a query finds a column's value by other text than the log's, as it finds 42 by {@code 042}. */
    boolean hasOtherSpellings(String column, Predicate<String> isLoose) {
        Object value = values.get(column);
        return (value instanceof String || value instanceof AmbiguousText)
                ? isLoose.test(column)
                : !(value instanceof byte[]);
    }

    /** Returns the values for SQL tracking, which ignores trailing spaces itself. Others that are ambiguous are left out. */
    Map<String, @Nullable Object> certain() {
        Map<String, @Nullable Object> certain = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.forEach((column, value) -> {
            if (!(value instanceof AmbiguousText text)) {
                certain.put(column, value);
            } else if (text.readings().get(0).endsWith(" ")) {
                certain.put(column, text.readings().get(0));
            }
        });
        return certain;
    }

    ColumnValues only(Collection<String> columns) {
        ColumnValues kept = new ColumnValues();
        columns.stream().filter(values::containsKey).forEach(column -> kept.values.put(column, values.get(column)));
        return kept;
    }

    /** PostgreSQL leaves a large value out of the new row if it did not change. */
    ColumnValues completedFrom(ColumnValues old) {
        ColumnValues completed = new ColumnValues();
        completed.values.putAll(old.values);
        completed.values.putAll(values);
        return completed;
    }

    boolean agrees(ColumnValues other, List<String> columns) {
        return columns.stream()
                .allMatch(column ->
                        values.containsKey(column) && Objects.deepEquals(values.get(column), other.values.get(column)));
    }

    /** Returns each row that these cells may stand for, which is nearly always one. */
    List<Row> readings(List<String> named) {
        for (String column : named) {
            if (values.get(column) instanceof AmbiguousText ambiguous) {
                List<Row> rows = new ArrayList<>();
                for (String reading : ambiguous.readings()) {
                    ColumnValues decided = only(named);
                    decided.values.put(column, reading);
                    rows.addAll(decided.readings(named));
                    if (rows.size() > MOST_READINGS) {
                        throw new Unreadable("The log's values of " + named + " can stand for too many keys.");
                    }
                }
                return rows;
            }
        }
        return List.of(limitedTo(named));
    }

    private Row limitedTo(List<String> named) {
        return new Row() {
            @Override
            public <T> @Nullable T get(String column, Class<T> type) {
                if (named.stream().noneMatch(column::equalsIgnoreCase)) {
                    throw new Unreadable("The rule reads the column " + column + ", and names only " + named + ".");
                }
                if (!values.containsKey(column)) {
                    throw new Unreadable("The log has no value of the column " + column + ". Check that it exists"
                            + " and, on PostgreSQL, that the table has REPLICA IDENTITY FULL.");
                }
                Object value = values.get(column);
                try {
                    return value == null ? null : Values.convert(value, type);
                } catch (RuntimeException withTheValueInItsMessage) {
                    throw new Unreadable(
                            "A value of the column " + column + " cannot be read as " + type.getSimpleName() + ".");
                }
            }
        };
    }

    /** Its message holds no value, so it can be logged. */
    static final class Unreadable extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        Unreadable(String message) {
            super(message);
        }
    }
}

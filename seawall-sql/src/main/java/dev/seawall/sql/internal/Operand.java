package dev.seawall.sql.internal;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value that is compared with a column, or stored in it.
 *
 * @param index a parameter's position, or the number of keys to expect
 */
record Operand(Source source, @Nullable Object literal, int index, ColumnInfo column, boolean stored) {
    enum Source {
        LITERAL,
        PARAMETER,
        ARRAY_PARAMETER,
        GENERATED
    }

    static Operand literal(@Nullable Object value, ColumnInfo column, boolean stored) {
        return new Operand(Source.LITERAL, value, 0, column, stored);
    }

    /** Adds the values in their canonical form. Returns false if one is not certain. */
    boolean addValues(Bindings bindings, Collection<String> values) {
        List<?> keys = bindings.generatedKeys();
        return switch (source) {
            case LITERAL -> add(literal, values);
            case PARAMETER -> add(bindings.parameter(index), values);
            case ARRAY_PARAMETER -> bindings.parameter(index) instanceof List<?> list && addEach(list, values);
            case GENERATED -> keys != null && keys.size() == index && addEach(keys, values);
        };
    }

    private boolean addEach(List<?> list, Collection<String> values) {
        return list.stream().allMatch(element -> add(element, values));
    }

    private boolean add(@Nullable Object value, Collection<String> values) {
        if (value == null) {
            // No equality finds a NULL.
            return stored && column.keepsNull();
        }
        String text = column.canonical(value);
        if (text == null || (stored && !column.storesUnchanged(text))) {
            return false;
        }
        values.add(text);
        return true;
    }
}

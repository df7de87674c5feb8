package dev.seawall.sql.internal;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The values of one execution. It holds no large object, and nothing that the application could still change. */
record Bindings(List<@Nullable Object> parameters, @Nullable List<?> generatedKeys) {
    private static final int MAX_TEXT = 1024;
    private static final int MAX_ELEMENTS = 256;

    static Bindings of(List<? extends @Nullable Object> parameters, @Nullable List<?> generatedKeys) {
        List<@Nullable Object> copy = new ArrayList<>(parameters.size());
        for (Object parameter : parameters) {
            copy.add(keep(parameter));
        }
        return new Bindings(copy, generatedKeys == null ? null : new ArrayList<>(generatedKeys));
    }

    @Nullable
    Object parameter(int index) {
        return index < parameters.size() ? parameters.get(index) : Plan.UNKNOWN;
    }

    private static @Nullable Object keep(@Nullable Object value) {
        if (value == null || value instanceof Number || value instanceof UUID) {
            return value;
        }
        if (value instanceof String text) {
            return text.length() <= MAX_TEXT ? text : Plan.UNKNOWN;
        }
        if (value instanceof java.sql.Array array) {
            try {
                return keep(array.getArray());
            } catch (SQLException | RuntimeException e) {
                return Plan.UNKNOWN;
            }
        }
        boolean isArray = value instanceof Object[] || value instanceof long[] || value instanceof int[];
        if (!isArray || java.lang.reflect.Array.getLength(value) > MAX_ELEMENTS) {
            return Plan.UNKNOWN;
        }
        return IntStream.range(0, java.lang.reflect.Array.getLength(value))
                .mapToObj(i -> java.lang.reflect.Array.get(value, i))
                .toList();
    }
}

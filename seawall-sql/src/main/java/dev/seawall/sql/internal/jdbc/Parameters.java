package dev.seawall.sql.internal.jdbc;

import dev.seawall.sql.internal.Plan;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import net.ttddyy.dsproxy.proxy.ParameterSetOperation;
import org.jspecify.annotations.Nullable;

/** Turns the calls of a statement's setters into the values that the database gets, as far as they are certain. */
final class Parameters {
    private static final int MAX_POSITION = 65_535;

    private Parameters() {}

    static List<@Nullable Object> of(List<ParameterSetOperation> calls) {
        List<@Nullable Object> values = new ArrayList<>(calls.size());
        for (ParameterSetOperation call : calls) {
            Object[] arguments = call.getArgs();
            if (!(arguments[0] instanceof Integer position)) {
                // A name may stand for any position.
                return List.of();
            }
            if (position >= 1 && position <= MAX_POSITION) {
                while (values.size() < position) {
                    values.add(Plan.UNKNOWN);
                }
                values.set(position - 1, valueOf(call.getMethod().getName(), arguments));
            }
        }
        return values;
    }

    private static @Nullable Object valueOf(String setter, Object[] arguments) {
        Object value = arguments[1];
        return switch (setter) {
            case "setNull" -> null;
            case "setLong", "setInt", "setShort", "setByte", "setBigDecimal", "setString", "setNString", "setArray" ->
                value;
            case "setObject" -> value == null || isSentAsItIs(value, arguments) ? value : Plan.UNKNOWN;
            default -> Plan.UNKNOWN;
        };
    }

    private static boolean isSentAsItIs(Object value, Object[] arguments) {
        if (arguments.length == 2) {
            // The application may have refilled an array since the driver copied it.
            return !value.getClass().isArray();
        }
        if (arguments.length > 3 || !(arguments[2] instanceof Integer type)) {
            return false;
        }
        return switch (type) {
            case Types.BIGINT -> value instanceof Long || value instanceof Integer;
            case Types.INTEGER -> value instanceof Integer || value instanceof Short;
            case Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR -> value instanceof String;
            case Types.OTHER -> value instanceof String || value instanceof UUID;
            default -> false;
        };
    }
}

package dev.seawall.sql.internal;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column, as the catalog describes it.
 *
 * @param id its name in tags
 * @param max the largest integer, or the longest text
 * @param computed whether the database sets it on every write
 */
record ColumnInfo(
        String id,
        String spelling,
        Type type,
        long min,
        long max,
        boolean keepsNull,
        boolean hasDefault,
        boolean autoIncrement,
        boolean computed) {
    /** The types whose equality is certain, and the rest. */
    enum Type {
        INTEGER,
        UUID,
        TEXT,
        OTHER
    }

    // MySQL compares text with an integer as doubles, which are exact up to 15 digits.
    private static final Pattern INTEGER_TEXT = Pattern.compile("0|-?[1-9][0-9]{0,14}");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final int MAX_LONG_DIGITS = 18;

    static String idOf(String name) {
        return Tags.part(name.toLowerCase(Locale.ROOT));
    }

    /** Returns a text that is the same for all values that the database finds equal, or null if there is none. */
    @Nullable
    String canonical(Object value) {
        return switch (type) {
            case INTEGER -> integer(value);
            case UUID ->
                value instanceof UUID
                                || (value instanceof String text
                                        && UUID_TEXT.matcher(text).matches())
                        ? value.toString().toLowerCase(Locale.ROOT)
                        : null;
            // Some binary collations ignore trailing spaces. Drivers replace a lone surrogate.
            case TEXT ->
                value instanceof String text
                                && text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE)
                        ? text.stripTrailing()
                        : null;
            case OTHER -> null;
        };
    }

    /** MySQL can cut a value to fit, and takes 0 as a request for the next key. */
    boolean storesUnchanged(String canonical) {
        if (type == Type.INTEGER) {
            long value = Long.parseLong(canonical);
            return value >= min && value <= max && !(autoIncrement && value == 0);
        }
        return type != Type.TEXT || canonical.length() <= max;
    }

    boolean comparesLike(ColumnInfo other) {
        return type != Type.OTHER && type == other.type;
    }

    private static @Nullable String integer(Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return value.toString();
        }
        if (value instanceof BigInteger big) {
            return big.bitLength() < Long.SIZE ? big.toString() : null;
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.scale() == 0 && decimal.precision() <= MAX_LONG_DIGITS ? decimal.toString() : null;
        }
        return value instanceof String text && INTEGER_TEXT.matcher(text).matches() ? text : null;
    }
}

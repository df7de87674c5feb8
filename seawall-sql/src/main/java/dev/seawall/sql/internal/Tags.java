package dev.seawall.sql.internal;

import dev.seawall.SqlTracking;
import org.jspecify.annotations.Nullable;

/**
 * The names of tags.
 *
 * <ul>
 *   <li>{@code sql/shop/public.pet}: held by readers of the whole table, and touched by every write to it.
 *   <li>{@code sql/shop/public.pet/id=7}: the rows that have, had or will have that value.
 *   <li>{@code sql/shop/public.pet/id=*}: held by every reader by that column, and touched where a write does not know
 *       the value.
 *   <li>{@code sql/shop@1f3a...}: held by every entry that was read under one version of the catalog.
 * </ul>
 */
public final class Tags {
    private static final String PREFIX = "sql/";
    private static final String ANY = "=*";
    private static final int MAX_PART = 36;
    private static final int KEPT_PART = 24;

    /** What the core must know of these names. */
    public static final SqlTracking.TagScheme SCHEME = new SqlTracking.TagScheme() {
        @Override
        public boolean isWatch(String tag) {
            return Tags.isWatch(tag);
        }

        @Override
        public @Nullable String tableOf(String tag) {
            return Tags.tableOf(tag);
        }
    };

    private Tags() {}

    /** Tells whether a tag came from SQL. */
    public static boolean isSql(String tag) {
        return tag.startsWith(PREFIX);
    }

    /** Returns the tag of the table that a tag belongs to, or null if it belongs to none. */
    public static @Nullable String tableOf(String tag) {
        int table = isSql(tag) ? tag.indexOf('/', PREFIX.length()) : -1;
        if (table < 0) {
            return null;
        }
        int column = tag.indexOf('/', table + 1);
        return column < 0 ? tag : tag.substring(0, column);
    }

    static String table(String database, String schema, String table) {
        return PREFIX + part(database) + "/" + part(schema) + "." + part(table);
    }

    /** Returns the schema in a tag of one of this database's tables, or null. */
    static @Nullable String schemaOf(String tag, String database) {
        String start = PREFIX + part(database) + "/";
        int end = tag.startsWith(start) ? tag.indexOf('.', start.length()) : -1;
        return end < 0 ? null : tag.substring(start.length(), end);
    }

    static String catalog(String database, String digest) {
        return PREFIX + part(database) + "@" + digest;
    }

    static String catalogNotices(String database) {
        return PREFIX + part(database) + "/~ddl-";
    }

    static String anyValue(String table, String column) {
        return table + "/" + column + ANY;
    }

    static String value(String table, String column, String value) {
        return table + "/" + column + "=" + part(value);
    }

    static boolean isWatch(String tag) {
        return isSql(tag) && (tag.indexOf('=') < 0 || tag.endsWith(ANY));
    }

    /** Makes any text short and plain. Two texts that end up alike only invalidate each other. */
    static String part(String text) {
        int plain = 0;
        while (plain < text.length() && isPlain(text.charAt(plain))) {
            plain++;
        }
        if (plain == text.length() && plain <= MAX_PART) {
            return text;
        }
        return text.substring(0, Math.min(plain, KEPT_PART)) + "~" + Integer.toHexString(text.hashCode());
    }

    private static boolean isPlain(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '-';
    }
}

package dev.seawall.sql.internal;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One reading of a database's catalog. All names are in lower case. */
final class Catalog {
    private final Dialect dialect;
    private final String tag;
    private final int digestStart;
    private final @Nullable String schemaOfViews;
    private final Map<String, TableInfo> tables;
    private final Map<String, List<TableInfo>> byName = new HashMap<>();
    private final Map<String, Functions.Volatility> functions;
    private final String indexes;

    Catalog(
            String database,
            Dialect dialect,
            @Nullable String schemaOfViews,
            Map<String, TableInfo> tables,
            Map<String, Functions.Volatility> functions) {
        this.dialect = dialect;
        this.schemaOfViews = schemaOfViews;
        this.tables = tables;
        this.functions = functions;
        tables.forEach(
                (key, table) -> byName.computeIfAbsent(key.substring(key.indexOf('\0') + 1), k -> new ArrayList<>())
                        .add(table));
        tag = Tags.catalog(
                database,
                digest(tables.values().stream().map(TableInfo::describe).toList() + " " + functions));
        digestStart = database.isEmpty() ? 0 : tag.indexOf('@') + 1;
        indexes = digest(tables.values().stream()
                .map(table -> table.selectivity + " " + table.primaryKey)
                .toList()
                .toString());
    }

    /** Returns a catalog with no tables, which counts as a version of every database's. */
    static Catalog unread(Dialect dialect) {
        return new Catalog("", dialect, null, Map.of(), Map.of());
    }

    static String key(String schema, String table) {
        return (schema + '\0' + table).toLowerCase(Locale.ROOT);
    }

    boolean isUnread() {
        return digestStart == 0;
    }

    Dialect dialect() {
        return dialect;
    }

    String tag() {
        return tag;
    }

    /** Tells whether a catalog tag is of this database. */
    boolean isVersion(String other) {
        return other.regionMatches(0, tag, 0, digestStart);
    }

    /** PostgreSQL prints a view's definition for the search path of whoever asks. */
    @Nullable
    String schemaOfViews() {
        return schemaOfViews;
    }

    @Nullable
    TableInfo table(String key) {
        return tables.get(key);
    }

    /** Finds a table that is named without its schema. */
    @Nullable
    TableInfo find(@Nullable String currentSchema, String name) {
        TableInfo own = currentSchema == null ? null : tables.get(key(currentSchema, name));
        if (own != null || (dialect == Dialect.MYSQL && currentSchema != null)) {
            return own;
        }
        // The rest of the search path is not known, so only one candidate will do.
        List<TableInfo> candidates = named(name);
        return candidates.size() == 1 ? candidates.get(0) : null;
    }

    Collection<TableInfo> tables() {
        return tables.values();
    }

    List<TableInfo> named(String name) {
        return byName.getOrDefault(name, List.of());
    }

    Map<String, Functions.Volatility> functions() {
        return functions;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Catalog that && tag.equals(that.tag) && indexes.equals(that.indexes);
    }

    @Override
    public int hashCode() {
        return tag.hashCode();
    }

    private static String digest(String text) {
        return HexFormat.of()
                .toHexDigits(UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8))
                        .getLeastSignificantBits());
    }
}

package dev.seawall.sql.internal;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a {@link Catalog} from a connection. */
final class CatalogReader {
    private static final int TIMEOUT_SECONDS = 30;
    private static final int FIRST_POSTGRESQL_THAT_MOVES_AS_UPDATE = 15;
    private static final Pattern TRIGGER_GRANT =
            Pattern.compile("GRANT (?:ALL PRIVILEGES|[A-Z_, ]*\\bTRIGGER\\b[A-Z_, ]*) ON (\\S+)\\.\\* TO ");

    private interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    private interface TableRowReader {
        void read(TableInfo table, ResultSet row) throws SQLException;
    }

    private record Index(TableInfo table, String name, boolean unique, boolean primary) {}

    private record ForeignKey(String child, String name, TableInfo parent) {}

    private final Connection connection;
    private final Dialect dialect;
    private final CatalogQueries queries;
    private final Map<String, TableInfo> tables = new TreeMap<>();

    private CatalogReader(Connection connection) throws SQLException {
        this.connection = connection;
        dialect = Dialect.of(connection);
        queries = CatalogQueries.of(dialect);
    }

    static Catalog read(String database, Connection connection) throws SQLException {
        CatalogReader reader = new CatalogReader(connection);
        reader.readTables(database);
        reader.eachTable(reader.queries.columns(), CatalogReader::readColumn);
        reader.readIndexes();
        reader.readForeignKeys();
        reader.eachTable(reader.queries.sideEffects(), (table, row) -> table.sideEffect = row.getString(3));
        reader.readInheritance();
        return new Catalog(
                database,
                reader.dialect,
                reader.dialect.currentSchema(connection),
                reader.tables,
                reader.readFunctions());
    }

    private void readTables(String database) throws SQLException {
        Predicate<String> showsTriggers = schemasThatShowTriggers();
        Map<String, TableInfo> spellings = new HashMap<>();
        each(queries.tables(), row -> {
            String schema = row.getString(1);
            String name = row.getString(2);
            TableInfo table = new TableInfo(schema + "." + name, Tags.table(database, lower(schema), lower(name)));
            table.viewDefinition = row.getString(3);
            table.refusal = row.getString(4);
            if (table.viewDefinition != null) {
                table.sideEffect = "is a view";
            }
            if (!showsTriggers.test(schema)) {
                refuse(
                        table,
                        "may have triggers, which this user cannot see without the TRIGGER privilege on its database");
            }
            TableInfo twin = tables.put(Catalog.key(schema, name), table);
            TableInfo namesake = spellings.putIfAbsent(lower(name), table);
            if (twin == null
                    && dialect != Dialect.MYSQL
                    && namesake != null
                    && !namesake.name().endsWith("." + name)) {
                twin = namesake;
            }
            if (twin != null) {
                refuse(table, "differs from another table only in case");
                refuse(twin, "differs from another table only in case");
            }
        });
    }

    private Predicate<String> schemasThatShowTriggers() throws SQLException {
        if (dialect != Dialect.MYSQL) {
            return schema -> true;
        }
        Set<String> granted = new HashSet<>();
        each("show grants", row -> {
            Matcher grant = TRIGGER_GRANT.matcher(row.getString(1));
            if (grant.lookingAt()) {
                granted.add(grant.group(1).replaceAll("[`\"\\\\]", ""));
            }
        });
        return schema -> granted.contains("*")
                || granted.contains(schema)
                || granted.stream()
                        .anyMatch(
                                name -> name.endsWith("%") && schema.startsWith(name.substring(0, name.length() - 1)));
    }

    private static void readColumn(TableInfo table, ResultSet row) throws SQLException {
        String name = row.getString(3);
        String typeName = lower(row.getString(4));
        boolean unsigned = typeName.startsWith("unsigned ");
        int bits = switch (typeName.replace("unsigned ", "")) {
            case "tinyint" -> 8;
            case "smallint", "int2" -> 16;
            case "mediumint" -> 24;
            case "int", "integer", "int4" -> 32;
            case "bigint", "int8" -> 64;
            default -> 0;
        };
        ColumnInfo.Type type = switch (typeName) {
            case "uuid" -> ColumnInfo.Type.UUID;
            case "text", "varchar", "character varying" -> ColumnInfo.Type.TEXT;
            default -> bits > 0 ? ColumnInfo.Type.INTEGER : ColumnInfo.Type.OTHER;
        };
        long length = row.getLong(5);
        long max = bits > 0 ? Long.MAX_VALUE >> (Long.SIZE - bits) : length > 0 ? length : Long.MAX_VALUE;
        boolean counts = row.getBoolean(8);
        boolean hasDefault = row.getBoolean(7) || counts;
        ColumnInfo column = new ColumnInfo(
                ColumnInfo.idOf(name),
                name,
                type,
                unsigned ? 0 : -max,
                max,
                row.getBoolean(6) && !counts,
                hasDefault,
                counts,
                row.getBoolean(9));
        if (table.column(column.id()) != null) {
            refuse(table, "has columns that differ only in case");
        }
        String expression = row.getString(11);
        if (expression != null && Functions.mayVary(expression)) {
            table.refusal = "has a virtual column that can change without a write";
        }
        table.columns.add(column);
        table.allColumnsVisible &= !row.getBoolean(10);
        if (column.computed()) {
            table.computed.add(column.id());
        }
    }

    private void readIndexes() throws SQLException {
        Map<Index, List<String>> indexes = new LinkedHashMap<>();
        eachTable(queries.indexes(), (table, row) -> {
            String column = row.getString(4);
            indexes.computeIfAbsent(
                            new Index(table, row.getString(3), row.getBoolean(5), row.getBoolean(6)),
                            i -> new ArrayList<>())
                    .add(column == null ? "" : ColumnInfo.idOf(column));
        });
        indexes.forEach((index, columns) -> {
            TableInfo table = index.table();
            columns.forEach(column -> table.selectivity.merge(column, 1, Math::max));
            if (index.unique()) {
                table.uniqueKeys.add(columns.contains("") ? List.of() : columns);
                table.uniqueKeys.sort(Comparator.comparing(List::toString));
                // In a key such as (tenant, id), the last column tells rows apart.
                int rank = (columns.size() == 1 ? 4 : 2) + (index.primary() ? 1 : 0);
                table.selectivity.merge(columns.get(columns.size() - 1), rank, Math::max);
            }
            if (index.primary()) {
                table.primaryKey = columns;
            }
        });
    }

    private void readForeignKeys() throws SQLException {
        Map<ForeignKey, TableInfo.Reference> keys = new LinkedHashMap<>();
        eachTable(queries.foreignKeys(), (child, row) -> {
            String childKey = Catalog.key(row.getString(1), row.getString(2));
            String column = ColumnInfo.idOf(row.getString(4));
            child.selectivity.merge(column, 1, Math::max);
            TableInfo parent = tables.get(Catalog.key(row.getString(5), row.getString(6)));
            TableInfo.Action onDelete = action(row.getString(8));
            TableInfo.Action onUpdate = action(row.getString(9));
            if (parent != null) {
                TableInfo.Reference reference = keys.computeIfAbsent(
                        new ForeignKey(childKey, row.getString(3), parent),
                        key -> new TableInfo.Reference(
                                childKey, new ArrayList<>(), new ArrayList<>(), onDelete, onUpdate));
                reference.childColumns().add(column);
                reference.columns().add(ColumnInfo.idOf(row.getString(7)));
            }
        });
        keys.forEach((key, reference) -> key.parent().references.add(reference));
    }

    private static TableInfo.Action action(String rule) {
        return switch (rule) {
            case "a", "r", "NO ACTION", "RESTRICT" -> TableInfo.Action.NONE;
            case "c", "CASCADE" -> TableInfo.Action.CASCADE;
            case "n", "SET NULL" -> TableInfo.Action.SET_NULL;
            default -> TableInfo.Action.SET_DEFAULT;
        };
    }

    /** A statement on one member of a family can reach rows of another, so they share a tag and all their rules. */
    private void readInheritance() throws SQLException {
        String query = queries.parents();
        if (query == null) {
            return;
        }
        Map<String, List<TableInfo>> families = new HashMap<>();
        eachTable(query, (child, row) -> {
            TableInfo parent = tables.get(Catalog.key(row.getString(3), row.getString(4)));
            if (parent != null && !parent.tag.equals(child.tag)) {
                List<TableInfo> joining = Objects.requireNonNullElse(families.remove(child.tag), List.of(child));
                families.computeIfAbsent(parent.tag, tag -> new ArrayList<>(List.of(parent)))
                        .addAll(joining);
                joining.forEach(member -> member.tag = parent.tag);
            }
        });
        boolean movesRows = connection.getMetaData().getDatabaseMajorVersion() < FIRST_POSTGRESQL_THAT_MOVES_AS_UPDATE;
        for (List<TableInfo> family : families.values()) {
            Set<TableInfo.Reference> references = new LinkedHashSet<>();
            TableInfo shared = new TableInfo("", "");
            for (TableInfo member : family) {
                references.addAll(member.references);
                share(member, shared);
            }
            for (TableInfo member : family) {
                member.references.clear();
                member.references.addAll(references);
                member.movesRows = movesRows;
                share(shared, member);
            }
        }
    }

    private static void share(TableInfo from, TableInfo to) {
        to.computed.addAll(from.computed);
        to.refusal = to.refusal == null ? from.refusal : to.refusal;
        to.sideEffect = to.sideEffect == null ? from.sideEffect : to.sideEffect;
    }

    private Map<String, Functions.Volatility> readFunctions() throws SQLException {
        Map<String, Functions.Volatility> functions = new TreeMap<>();
        each(queries.functions(), row -> {
            String name = lower(row.getString(1));
            Functions.Volatility volatility = switch (row.getString(2)) {
                case "i" -> Functions.Volatility.PURE;
                case "b" -> Functions.isPureBuiltIn(name) ? Functions.Volatility.PURE : Functions.Volatility.VARIES;
                case "s" -> Functions.Volatility.VARIES;
                default -> Functions.Volatility.WRITES;
            };
            // Overloads and schemas are not told apart, so the worst one counts.
            functions.merge(name, volatility, (a, b) -> a.compareTo(b) > 0 ? a : b);
        });
        return functions;
    }

    private static void refuse(TableInfo table, String reason) {
        table.refusal = reason;
        table.sideEffect = reason;
    }

    private void eachTable(String query, TableRowReader reader) throws SQLException {
        each(query, row -> {
            TableInfo table = tables.get(Catalog.key(row.getString(1), row.getString(2)));
            if (table != null) {
                reader.read(table, row);
            }
        });
    }

    private void each(String query, RowReader reader) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // H2 would keep the time-out for the whole session.
            if (dialect != Dialect.H2) {
                statement.setQueryTimeout(TIMEOUT_SECONDS);
            }
            try (ResultSet rows = statement.executeQuery(query)) {
                while (rows.next()) {
                    reader.read(rows);
                }
            }
        }
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

package dev.seawall.cdc;

import dev.seawall.cdc.Sql.ResultRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the catalogue and the settings of MariaDB or MySQL. */
final class BinlogInspector {
    private static final String VARIABLES = """
            SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'server_id', 'server_uuid', 'hostname', 'port',
              'log_bin', 'binlog_format', 'binlog_row_image', 'binlog_row_value_options', 'log_bin_compress',
              'gtid_mode', 'read_only', 'log_slave_updates', 'wsrep_on', 'binlog_legacy_event_pos')""";
    private static final String TABLE = """
            SELECT table_schema AS db, table_name AS name, table_type AS type, create_time AS created
            FROM information_schema.tables WHERE table_schema = ? AND table_name = ?""";
    private static final String TABLES = """
            SELECT table_schema AS db, table_name AS name, table_type AS type
            FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'VIEW' ORDER BY table_name""";
    private static final String COLUMNS = """
            SELECT table_name AS owner, column_name AS name, data_type AS type, column_type AS full_type,
              collation_name AS compared_by, is_nullable AS nullable, generation_expression AS computed
            FROM information_schema.columns WHERE table_schema = ? %s ORDER BY ordinal_position""";
    // MariaDB keeps a unique key that is too long for an index in a hidden column, which Debezium does not expect.
    private static final String WITH_HIDDEN_COLUMNS = """
            SELECT table_name AS name FROM information_schema.statistics
            WHERE table_schema = ? %s AND index_type = 'HASH' AND non_unique = 0""";

    /** The types that Debezium's parser knows. */
    private static final Pattern KNOWN_TYPE = Pattern.compile("(tiny|small|medium|big)?int|decimal|float|double|bit"
            + "|date|time|datetime|timestamp|year|(var)?(char|binary)|(tiny|medium|long)?(text|blob)|enum|set|json|uuid"
            + "|geometry|(multi)?(point|linestring|polygon)|geom(etry)?collection");
    /** The types that SQL tracking compares, or that a foreign key is likely to have. */
    private static final Pattern COMPARED_TYPE = Pattern.compile(".*int(?<!point)|(var)?char|uuid");
    /** The collations under which text equals only itself. The other binary ones ignore trailing spaces. */
    private static final Pattern EXACT_COLLATION = Pattern.compile("binary|.*_(nopad|0900)_bin");

    private static final String NAME = "`(?:[^`]|``)+`";
    private static final Pattern FOREIGN_KEY =
            Pattern.compile(" REFERENCES (?:(" + NAME + ")\\.)?(" + NAME + ") \\(((?:" + NAME + "(?:, ?)?)+)\\)(.*)");
    private static final Pattern COUNTER = Pattern.compile(" AUTO_INCREMENT=\\d+");
    private static final int ACCESS_DENIED = 1227;
    private static final int TABLE_ACCESS_DENIED = 1142;

    private final Sql sql;
    private final String database;
    private final boolean mariaDb;
    private final String showStatus;
    private final String user;
    private final Map<String, String> variables = new HashMap<>();
    private final List<CatalogSnapshot.Table> tables = new ArrayList<>();
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    BinlogInspector(Sql sql, String database, boolean mariaDb, String showStatus) throws SQLException {
        this.sql = sql;
        this.database = database;
        this.mariaDb = mariaDb;
        this.showStatus = showStatus;
        String account = sql.one("SELECT CURRENT_USER() AS account").text("account");
        int at = account.lastIndexOf('@');
        user = quoted(account.substring(0, at)) + "@" + quoted(account.substring(at + 1));
        sql.all(VARIABLES).forEach(line -> variables.put(line.text("variable_name"), line.text("value")));
        // Fixes the form of definitions.
        sql.all("SET sql_mode = '', sql_quote_show_create = ON, time_zone = '+00:00'");
    }

    CatalogSnapshot catalog(List<TableMapping> mappings, boolean tracks) throws SQLException {
        if (variable("version").contains("MariaDB") != mariaDb) {
            return CatalogSnapshot.unusable("The server is " + (mariaDb ? "MySQL" : "MariaDB")
                    + ". Begin its URL with jdbc:" + (mariaDb ? "mysql" : "mariadb") + ":, and use that connector.");
        }
        checkSettings();
        for (TableMapping mapping : mappings) {
            Optional<CatalogSnapshot.Table> table = add(mapping);
            if (table.isPresent()) {
                addParents(table.get(), mapping, new HashSet<>());
            }
        }
        if (tracks) {
            addTracked();
        }
        checkAccess();
        String origin = Stream.of("server_id", "server_uuid", "hostname", "port")
                .map(this::variable)
                .collect(Collectors.joining(" "));
        return new CatalogSnapshot(origin, tables, List.copyOf(problems), List.of(), List.copyOf(warnings));
    }

    private void checkSettings() throws SQLException {
        if (!variable("log_bin").equals("ON")) {
            problems.add(new Problem("The binlog is off. Restart the server with these lines under [mysqld] in its"
                    + " option file: log_bin, server_id=1"));
        }
        require("binlog_format", "ROW");
        require("binlog_row_image", "FULL");
        if (mariaDb) {
            require("log_bin_compress", "OFF");
            if (variables.containsKey("binlog_legacy_event_pos")) {
                require("binlog_legacy_event_pos", "ON");
            }
        } else {
            require("binlog_row_value_options", "");
            requireGtids();
        }
        if (variable("log_slave_updates").equals("OFF") && takesChangesFromOthers()) {
            problems.add(new Problem("The server is read-only, a replica or in a cluster, and does not log what it"
                    + " replicates. Give the primary's URL, or restart it with log_slave_updates."));
        }
    }

    private boolean takesChangesFromOthers() throws SQLException {
        return !variable("read_only").equals("OFF")
                || variable("wsrep_on").equals("ON")
                || sql.all("SHOW GLOBAL STATUS LIKE 'Slaves_running'").stream()
                        .anyMatch(running -> running.number("value") > 0);
    }

    private void require(String name, String value) {
        if (!variable(name).equals(value)) {
            problems.add(new Problem(
                    name + " is " + variable(name) + ". Writers must reconnect after this"
                            + (mariaDb ? ", and it belongs in the option file too:" : ":"),
                    "SET " + (mariaDb ? "GLOBAL " : "PERSIST ") + name + " = '" + value + "'"));
        }
    }

    private void requireGtids() {
        List<String> modes = List.of("OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
        List<String> steps = modes.subList(modes.indexOf(variable("gtid_mode")) + 1, modes.size());
        if (!steps.isEmpty()) {
            problems.add(new Problem(
                    "Only GTIDs tell when a logged commit is visible. With replicas, take each step on all servers:",
                    "SET PERSIST enforce_gtid_consistency = ON"));
            steps.forEach(mode -> problems.add(new Problem("Then:", "SET PERSIST gtid_mode = " + mode)));
        }
    }

    private void checkAccess() throws SQLException {
        boolean replicates = sql.all("SHOW GRANTS").stream()
                .flatMap(line -> line.cells().values().stream())
                .anyMatch(grant -> grant.matches(
                        "GRANT .*(ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA)(?! ADMIN)).* ON \\*\\.\\* .*"));
        if (!replicates) {
            problems.add(new Problem("The user may not read the binlog.", "GRANT REPLICATION SLAVE ON *.* TO " + user));
        }
        try {
            sql.first(showStatus).ifPresent(this::checkFilters);
        } catch (SQLException e) {
            if (e.getErrorCode() != ACCESS_DENIED) {
                throw e;
            }
            problems.add(
                    new Problem("The user may not list the binlogs.", "GRANT REPLICATION CLIENT ON *.* TO " + user));
        }
    }

    private void checkFilters(ResultRow status) {
        String only = status.text("binlog_do_db");
        for (CatalogSnapshot.Table table : tables) {
            boolean logged = only.isEmpty()
                    ? !List.of(status.text("binlog_ignore_db").split(",")).contains(table.schema())
                    : List.of(only.split(",")).contains(table.schema());
            if (!logged) {
                problems.add(new Problem("binlog_do_db or binlog_ignore_db keeps " + table.schema()
                        + " out of the binlog. Change the server's option file, and restart it."));
            }
        }
    }

    private Optional<CatalogSnapshot.Table> add(TableMapping mapping) throws SQLException {
        String schema = Objects.toString(mapping.schema(), database);
        Optional<ResultRow> found = sql.first(TABLE, schema, mapping.table());
        Optional<String> definition = found.isPresent() ? definition(found.get()) : Optional.empty();
        if (definition.isEmpty()) {
            problems.add(new Problem(
                    "There is no table " + mapping + ", or the user may not read it.",
                    "GRANT SELECT ON " + quoted(schema) + "." + quoted(mapping.table()) + " TO " + user));
            tables.add(CatalogSnapshot.Table.missing(schema, mapping));
            return Optional.empty();
        }
        ResultRow line = found.get();
        if (!line.text("type").equals("BASE TABLE")) {
            problems.add(new Problem(mapping + " is of the type " + line.text("type") + ". Map only plain tables."));
        }
        List<ResultRow> columns = sql.all(COLUMNS.formatted("AND table_name = ?"), line.text("db"), line.text("name"));
        for (String wanted : mapping.columns()) {
            if (columns.stream().noneMatch(column -> column.text("name").equalsIgnoreCase(wanted))) {
                problems.add(new Problem(mapping + " has no column " + wanted + "."));
            }
        }
        Set<String> looseText = columns.stream()
                .filter(column ->
                        !EXACT_COLLATION.matcher(column.text("compared_by")).matches())
                .map(column -> column.text("name").toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        // Indexes, defaults, comments and partitions are no part of the second definition.
        List<String> actions = FOREIGN_KEY
                .matcher(definition.get())
                .results()
                .filter(key -> key.group(4).matches(".*(CASCADE|SET).*"))
                .map(key -> key.group().replaceFirst(",$", ""))
                .toList();
        Problem gap = gap(
                line,
                columns,
                sql.first(WITH_HIDDEN_COLUMNS.formatted("AND table_name = ?"), line.text("db"), line.text("name"))
                        .isPresent());
        if (gap != null) {
            warnings.add(gap.cause() + " So each of its changes clears " + mapping.caches() + ".");
        }
        CatalogSnapshot.Table table = new CatalogSnapshot.Table(
                line.text("db"),
                line.text("name"),
                mapping,
                mapping.columns(),
                looseText,
                null,
                List.of(definition.get(), columns + " " + actions),
                gap);
        tables.add(table);
        return Optional.of(table);
    }

    /** A table that is not found here, as one of another database, counts as changed throughout by each write to it. */
    private void addTracked() throws SQLException {
        Map<String, List<ResultRow>> columnsByTable = sql.all(COLUMNS.formatted(""), database).stream()
                .collect(Collectors.groupingBy(column -> column.text("owner")));
        Set<String> withHiddenColumns = sql.all(WITH_HIDDEN_COLUMNS.formatted(""), database).stream()
                .map(index -> index.text("name"))
                .collect(Collectors.toSet());
        for (ResultRow table : sql.all(TABLES, database)) {
            List<ResultRow> columns = columnsByTable.getOrDefault(table.text("name"), List.of());
            List<String> compared = columns.stream()
                    .filter(column -> COMPARED_TYPE.matcher(column.text("type")).matches())
                    .map(column -> column.text("name"))
                    .toList();
            tables.add(CatalogSnapshot.Table.tracked(
                    table.text("db"),
                    table.text("name"),
                    compared,
                    null,
                    List.of(columns.toString()),
                    gap(table, columns, withHiddenColumns.contains(table.text("name")))));
        }
    }

    private static @Nullable Problem gap(ResultRow table, List<ResultRow> columns, boolean hasHiddenColumns) {
        boolean readable = table.text("type").equals("BASE TABLE")
                && !hasHiddenColumns
                && columns.stream()
                        .allMatch(column ->
                                KNOWN_TYPE.matcher(column.text("type")).matches()
                                        && !column.text("full_type").contains("COMPRESSED"));
        return readable ? null : Problem.unreadable(table.text("db") + "." + table.text("name"));
    }

    private Optional<String> definition(ResultRow table) throws SQLException {
        try {
            ResultRow shown =
                    sql.one("SHOW CREATE TABLE " + quoted(table.text("db")) + "." + quoted(table.text("name")));
            // Stored positions have fingerprints of this text, so its form must stay.
            return Optional.of(
                    COUNTER.matcher(shown.text("create table")).replaceFirst("") + "\n" + table.text("created"));
        } catch (SQLException e) {
            if (e.getErrorCode() != TABLE_ACCESS_DENIED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** InnoDB logs no row that a foreign key's action changes, so the parents' own changes must stand in. */
    private void addParents(CatalogSnapshot.Table child, TableMapping mapped, Set<String> seen) throws SQLException {
        if (!seen.add(child.id())) {
            return;
        }
        Matcher key = FOREIGN_KEY.matcher(child.definitions().get(0));
        while (key.find()) {
            boolean onDelete = key.group(4).matches(".*ON DELETE (CASCADE|SET).*");
            boolean onUpdate = key.group(4).matches(".*ON UPDATE (CASCADE|SET).*");
            if (!onDelete && !onUpdate) {
                continue;
            }
            List<String> columns = Pattern.compile(NAME)
                    .matcher(key.group(3))
                    .results()
                    .map(column -> unquoted(column.group()))
                    .toList();
            List<Rule> rules = mapped.caches().stream()
                    .<Rule>map(cache -> new Rule.Cascade(cache, columns, onDelete, onUpdate))
                    .toList();
            String schema = key.group(1) == null ? child.schema() : unquoted(key.group(1));
            Optional<CatalogSnapshot.Table> parent = add(new TableMapping(schema, unquoted(key.group(2)), rules));
            if (parent.isPresent()) {
                warnings.add("The binlog does not show what foreign keys change in " + mapped + ", so each "
                        + (onDelete ? "delete" : "change of a key") + " in "
                        + parent.get().id() + " clears " + mapped.caches() + ".");
                addParents(parent.get(), mapped, seen);
            }
        }
    }

    private String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    private static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private static String unquoted(String name) {
        return name.substring(1, name.length() - 1).replace("``", "`");
    }
}

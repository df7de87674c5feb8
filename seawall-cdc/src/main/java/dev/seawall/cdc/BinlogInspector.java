package dev.seawall.cdc;

import dev.seawall.cdc.Sql.ResultRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the catalogue and the settings of MariaDB or MySQL. */
final class BinlogInspector {
    private static final String VARIABLES = """
            SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'server_id', 'server_uuid', 'hostname', 'port',
              'log_bin', 'binlog_format', 'binlog_row_image', 'binlog_row_value_options', 'log_bin_compress',
              'gtid_mode', 'read_only', 'log_slave_updates', 'wsrep_on', 'binlog_legacy_event_pos')""";
    private static final String TABLE = """
            SELECT table_schema AS db, table_name AS name, table_type AS type, create_time AS created
            FROM information_schema.tables WHERE table_schema = ? AND table_name = ?""";
    private static final String COLUMNS =
            "SELECT column_name AS name FROM information_schema.columns WHERE table_schema = ? AND table_name = ?";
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

    CatalogSnapshot catalog(List<TableMapping> mappings) throws SQLException {
        if (variable("version").contains("MariaDB") != mariaDb) {
            Problem wrongScheme = new Problem("The server is " + (mariaDb ? "MySQL" : "MariaDB")
                    + ". Begin its URL with jdbc:" + (mariaDb ? "mysql" : "mariadb") + ":, and use that connector.");
            return new CatalogSnapshot("", List.of(), List.of(wrongScheme), List.of());
        }
        checkSettings();
        for (TableMapping mapping : mappings) {
            Optional<CatalogSnapshot.Table> table = add(mapping);
            if (table.isPresent()) {
                addParents(table.get(), mapping, new HashSet<>());
            }
        }
        checkAccess();
        String origin = Stream.of("server_id", "server_uuid", "hostname", "port")
                .map(this::variable)
                .collect(Collectors.joining(" "));
        return new CatalogSnapshot(origin, tables, List.copyOf(problems), List.copyOf(warnings));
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
        List<ResultRow> columns = sql.all(COLUMNS, line.text("db"), line.text("name"));
        for (String wanted : mapping.columns()) {
            if (columns.stream().noneMatch(column -> column.text("name").equalsIgnoreCase(wanted))) {
                problems.add(new Problem(mapping + " has no column " + wanted + "."));
            }
        }
        CatalogSnapshot.Table table =
                new CatalogSnapshot.Table(line.text("db"), line.text("name"), mapping, null, definition.get());
        tables.add(table);
        return Optional.of(table);
    }

    private Optional<String> definition(ResultRow table) throws SQLException {
        try {
            ResultRow shown =
                    sql.one("SHOW CREATE TABLE " + quoted(table.text("db")) + "." + quoted(table.text("name")));
            // Debezium passes over a CREATE OR REPLACE, and only the time tells the new table from the old.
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
        Matcher key = FOREIGN_KEY.matcher(child.definition());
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

package dev.seawall.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the catalogue says of the server and the captured tables.
 *
 * @param origin names the log, since a point of one log means nothing in another
 * @param problems why changes would be missed
 * @param hazards why capture would endanger the database. They refuse a start, and cost a running capture nothing.
 */
record CatalogSnapshot(
        String origin, List<Table> tables, List<Problem> problems, List<Problem> hazards, List<String> warnings) {
    /**
     * A table under the names that the database has for it. One that is mapped and tracked is listed for each.
     *
     * @param mapping has no rules if the table is read for SQL tracking
     * @param columns those that Debezium reads
     * @param looseText the columns, in lower case, that compare equal to other text than they hold
     * @param identity the only columns whose old values the log has, or null if it has all
     * @param definitions texts that all change when rows may have changed with no event to show it
     * @param gap why its rows cannot be read from the log, or null
     */
    record Table(
            String schema,
            String name,
            TableMapping mapping,
            List<String> columns,
            Set<String> looseText,
            @Nullable Set<String> identity,
            List<String> definitions,
            @Nullable Problem gap) {
        static Table missing(String schema, TableMapping mapping) {
            return new Table(
                    schema, mapping.table(), mapping, mapping.columns(), Set.of(), null, List.of("missing"), null);
        }

        static Table tracked(
                String schema,
                String name,
                List<String> columns,
                @Nullable Set<String> identity,
                List<String> definitions,
                @Nullable Problem gap) {
            TableMapping none = new TableMapping(schema, name, List.of());
            return new Table(schema, name, none, columns, Set.of(), identity, definitions, gap);
        }

        Table unreadable() {
            return new Table(
                    schema, name, mapping, columns, looseText, identity, definitions, Problem.unreadable(id()));
        }

        String id() {
            return schema + "." + name;
        }

        TableName key() {
            return new TableName(schema, name);
        }

        boolean isTracked() {
            return mapping.rules().isEmpty();
        }
    }

    static CatalogSnapshot unusable(String cause) {
        return new CatalogSnapshot("", List.of(), List.of(new Problem(cause)), List.of(), List.of());
    }

    /** Returns this with a gap for each table whose {@link Table#id()} is among those. */
    CatalogSnapshot withUnreadable(Set<String> ids) {
        List<Table> marked = tables.stream()
                .map(table -> ids.contains(table.id()) ? table.unreadable() : table)
                .toList();
        return new CatalogSnapshot(origin, marked, problems, hazards, warnings);
    }

    List<Table> tablesWithRows() {
        return tables.stream().filter(table -> table.gap() == null).toList();
    }

    Set<String> fingerprints() {
        return fingerprints(tables);
    }

    Set<String> fingerprints(List<Table> some) {
        return some.stream()
                .flatMap(table -> table.definitions().stream().map(definition -> fingerprint(table, definition)))
                .collect(Collectors.toSet());
    }

    /** Whether one of a table's fingerprints is among those, so that its events tell all that has happened since. */
    boolean isUnchanged(Table table, Set<String> fingerprints) {
        return fingerprints(List.of(table)).stream().anyMatch(fingerprints::contains);
    }

    /** Covers the problems too, since changes may have been missed until one was fixed. */
    private String fingerprint(Table table, String definition) {
        List<String> rules =
                table.mapping().rules().stream().map(Rule::describe).sorted().toList();
        String text = List.of(table.id(), definition, rules, problems).toString();
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, 12);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }
}

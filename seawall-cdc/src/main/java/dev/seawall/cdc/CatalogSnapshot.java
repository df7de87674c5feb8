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
 * What the catalogue says of the server and the mapped tables.
 *
 * @param origin names the log, since a point of one log means nothing in another
 */
record CatalogSnapshot(String origin, List<Table> tables, List<Problem> problems, List<String> warnings) {
    /**
     * A mapped table, under the names that the database has for it.
     *
     * @param identity the only columns whose old values the log has, or null if it has all
     * @param definition text that changes when rows may have changed with no event to show it
     */
    record Table(
            String schema,
            String name,
            TableMapping mapping,
            @Nullable Set<String> identity,
            String definition) {
        static Table missing(String schema, TableMapping mapping) {
            return new Table(schema, mapping.table(), mapping, null, "missing");
        }

        String id() {
            return schema + "." + name;
        }
    }

    Set<String> fingerprints() {
        return tables.stream().map(this::fingerprint).collect(Collectors.toSet());
    }

    /** Covers the problems too, since changes may have been missed until one was fixed. */
    String fingerprint(Table table) {
        List<String> rules =
                table.mapping().rules().stream().map(Rule::describe).sorted().toList();
        String text = List.of(table.id(), table.definition(), rules, problems).toString();
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, 12);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }
}

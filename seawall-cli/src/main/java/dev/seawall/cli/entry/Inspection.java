package dev.seawall.cli.entry;

import dev.seawall.Mode;
import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The state of a key. There are several only if Redis holds more than one interpretation of what the user typed. */
public record Inspection(String cache, Mode mode, List<Key> entries) implements Report {

    /** Where several apply, the first is reported. */
    enum State {
        BEING_WRITTEN("A write is open, so reads go to the database and store nothing."),
        VALUE("Reads are answered from the cache."),
        ABSENT("The database had no such row, and reads are told so from the cache."),
        BEING_LOADED("A node has the lease, and other readers wait for its result."),
        TAGGED_OR_CLEARED("It has a value of another generation than the cache's. If the cache gives this key tags,"
                + " name them all with --tag. If not, a clear has ended the value."),
        FILTERED("The key filter has no such key, so reads return null without a load. If the row does exist,"
                + " invalidate the key, which adds it."),
        CLEARED(
                "A clear, or a write of a tag or of rows that it depends on, has ended its value. The next read loads."),
        EXPIRED("Its value is past its TTL, and is served only where stale serving is on."),
        FOREIGN("The key holds something that is not an entry. The next read loads, and overwrites it."),
        NOT_CACHED("The next read loads.");

        private final String meaning;

        State(String meaning) {
            this.meaning = meaning;
        }

        boolean isCurrent() {
            return this == VALUE || this == ABSENT;
        }
    }

    /**
     * One key in Redis.
     *
     * @param maxAgeMillis a bound, since an entry records its deadline and not when it was filled
     * @param keyTtlMillis how long Redis keeps the key, which may outlast the value; -1 for ever
     * @param storedBytes the length of what the key holds, or null if Redis has no such key
     */
    record Key(
            String key,
            State state,
            boolean loading,
            long openWrites,
            @Nullable Long lastWriteAgoMillis,
            @Nullable Long maxAgeMillis,
            @Nullable Long keyTtlMillis,
            @Nullable Long storedBytes,
            List<Value> values) {}

    /**
     * An entry has one for each version of the value's class.
     *
     * @param tags those that its loader or its put named. The tags of a key are not stored
     * @param dependsOn what its loader read, in a tracked cache
     */
    record Value(
            State state,
            long ttlMillis,
            long bytes,
            boolean compressed,
            boolean provisional,
            List<String> tags,
            List<SqlTags.Dependency> dependsOn) {}

    @Override
    public void print(Printer out) {
        for (int i = 0; i < entries.size(); i++) {
            if (i > 0) {
                out.line("");
            }
            print(entries.get(i), out);
        }
        if (mode != Mode.NORMAL) {
            out.line("The cache is in " + Formats.of(mode) + ", so for now the database answers every read.");
        }
    }

    private static void print(Key entry, Printer out) {
        BiConsumer<String, String> row = (label, text) -> out.hanging("  %-12s".formatted(label), text);
        out.line(entry.key());
        row.accept("State", Formats.of(entry.state()) + ". " + entry.state().meaning);
        if (entry.loading() && entry.state().isCurrent()) {
            row.accept("Load", "under way, to refresh it or for another value type");
        }
        if (entry.openWrites() > 1) {
            row.accept("Writes", entry.openWrites() + " are open");
        }
        for (Value value : entry.values()) {
            row.accept("Value", describe(value, entry.values().size() > 1));
            if (!value.tags().isEmpty()) {
                row.accept("Tags", String.join(", ", value.tags()));
            }
            print(value.dependsOn(), row);
        }
        if (entry.maxAgeMillis() != null) {
            row.accept("Age", "at most " + Formats.time(entry.maxAgeMillis()));
        }
        if (entry.lastWriteAgoMillis() != null) {
            row.accept("Last write", Formats.time(entry.lastWriteAgoMillis()) + " ago");
        }
        if (entry.storedBytes() != null && entry.keyTtlMillis() != null) {
            row.accept(
                    "In Redis",
                    (entry.storedBytes() > 0 ? Formats.bytes(entry.storedBytes()) + ", " : "")
                            + (entry.keyTtlMillis() < 0
                                    ? "with no expiry"
                                    : "for another " + Formats.time(entry.keyTtlMillis())));
        }
    }

    private static void print(List<SqlTags.Dependency> dependencies, BiConsumer<String, String> row) {
        boolean severalDatabases = dependencies.stream()
                        .map(SqlTags.Dependency::database)
                        .distinct()
                        .count()
                > 1;
        String label = "Depends on";
        for (SqlTags.Dependency dependency : dependencies) {
            row.accept(label, (severalDatabases ? dependency.database() + "." : "") + dependency);
            label = "";
        }
    }

    private static String describe(Value value, boolean oneOfSeveral) {
        return (value.bytes() == 0 ? "no such row" : Formats.bytes(value.bytes()))
                + (value.compressed() ? " after compression" : "")
                + (value.ttlMillis() > 0
                        ? ", expires in " + Formats.time(value.ttlMillis())
                        : ", expired " + Formats.time(-value.ttlMillis()) + " ago")
                + (value.provisional() ? ", provisional (from a replica or an older snapshot)" : "")
                + (oneOfSeveral ? " (one of several value types: " + Formats.of(value.state()) + ")" : "");
    }
}

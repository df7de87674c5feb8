package dev.seawall.cli.entry;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the tags that seawall-sql gives a tracked entry. Its {@code Tags} has the format. */
final class SqlTags {
    private static final Pattern TAG =
            Pattern.compile("sql/([^/]*)/([^/.]*)\\.([^/]*)(?:/([^=]*)=(.*))?", Pattern.DOTALL);

    /** Those of the catalog's version, and those for a writer that does not know what is tracked. */
    private static final Pattern GENERAL = Pattern.compile("sql/[^/]*@[^/]*|sql:all|sql:recent");

    private static final String ANY_VALUE = "*";

    private SqlTags() {}

    /** A name or a value that is long or has other than letters and digits is cut, and ends in {@code ~} and its hash. */
    record Table(String database, String schema, String name) {
        String tag() {
            return "sql/" + database + "/" + schema + "." + name;
        }

        /** Takes {@code pet}, {@code public.pet} or {@code shop.public.pet}, in any case and with any quotes. */
        boolean isNamed(String typed) {
            String[] parts = typed.replaceAll("[\"`]", "").split("\\.", -1);
            List<String> own = List.of(name, schema, database);
            for (int i = 0; i < parts.length; i++) {
                if (i == own.size() || !isPart(own.get(i), parts[parts.length - 1 - i])) {
                    return false;
                }
            }
            return true;
        }

        private static boolean isPart(String own, String typed) {
            return own.equalsIgnoreCase(typed)
                    || own.endsWith("~"
                            + Integer.toHexString(typed.toLowerCase(Locale.ROOT).hashCode()));
        }

        @Override
        public String toString() {
            return schema.isEmpty() ? name : schema + "." + name;
        }
    }

    /** The rows of a table that have one of some values in a column, or all its rows if that is null. */
    record Dependency(
            String database, String table, @Nullable String column, List<String> values) {
        @Override
        public String toString() {
            String rows;
            if (column == null) {
                rows = "every row";
            } else if (values.isEmpty()) {
                rows = "rows by " + column;
            } else {
                rows = "rows where " + column
                        + (values.size() == 1 ? " = " + values.get(0) : " in (" + String.join(", ", values) + ")");
            }
            return table + ", " + rows;
        }
    }

    static boolean isSql(String tag) {
        return TAG.matcher(tag).matches() || GENERAL.matcher(tag).matches();
    }

    static Optional<Table> tableOf(String tag) {
        Matcher parts = TAG.matcher(tag);
        return parts.matches() ? Optional.of(tableOf(parts)) : Optional.empty();
    }

    private static Table tableOf(Matcher parts) {
        return new Table(parts.group(1), parts.group(2), parts.group(3));
    }

    static List<Dependency> dependenciesIn(Collection<String> tags) {
        Map<String, Dependency> found = new TreeMap<>();
        for (String tag : tags) {
            Matcher parts = TAG.matcher(tag);
            if (parts.matches()) {
                Table table = tableOf(parts);
                List<String> values = found.computeIfAbsent(
                                table.tag() + "/" + parts.group(4),
                                first -> new Dependency(
                                        table.database(), table.toString(), parts.group(4), new ArrayList<>()))
                        .values();
                if (parts.group(5) != null && !parts.group(5).equals(ANY_VALUE)) {
                    values.add(parts.group(5));
                }
            }
        }
        found.values()
                .forEach(rows ->
                        rows.values().sort(Comparator.comparing(String::length).thenComparing(String::compareTo)));
        return List.copyOf(found.values());
    }

    /**
     * Returns tags of which every entry that read one of the tables has one. The table's own is among them even if it is
     * not watched, since a load that is under way may widen its dependencies to it.
     */
    static Set<String> covering(Collection<Table> tables, Collection<String> watches) {
        Set<String> tags = watches.stream()
                .filter(watch -> tableOf(watch).filter(tables::contains).isPresent())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        tables.forEach(table -> tags.add(table.tag()));
        return tags;
    }
}

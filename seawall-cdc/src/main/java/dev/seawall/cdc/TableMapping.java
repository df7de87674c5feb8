package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;

import dev.seawall.Invalidation;
import dev.seawall.SeawallCache;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what a change of a table's row invalidates. It is immutable: each method returns a mapping with one more rule.
 *
 * <pre>{@code
 * TableMapping.of("products").key(byId, "id", Long.class).key(bySku, "sku", String.class);
 * }</pre>
 *
 * <p>Each rule is applied to the old row and to the new one. Its cache is cleared when the keys cannot be told: after a
 * {@code TRUNCATE}, a change of the table's definition or a lost position, and if its function throws. Functions run on
 * the capturing thread, and should be quick.
 */
public final class TableMapping {
    private static final Pattern CLASS_AND_TEXT = Pattern.compile("[^=,\\[]+=(.+)");

    private final @Nullable String schema;
    private final String table;
    private final List<Rule> rules;
    private final List<String> exactColumns;

    TableMapping(@Nullable String schema, String table, List<Rule> rules) {
        this(schema, table, rules, List.of());
    }

    private TableMapping(@Nullable String schema, String table, List<Rule> rules, List<String> exactColumns) {
        this.schema = schema;
        this.table = table;
        this.rules = rules;
        this.exactColumns = exactColumns;
    }

    /**
     * Begins the mapping of a table.
     *
     * @param table a name without quotes, such as {@code products} or {@code shop.products}
     */
    public static TableMapping of(String table) {
        String[] parts = requireNonNull(table, "The table is null").split("\\.", 2);
        if (Stream.of(parts).anyMatch(String::isBlank)) {
            throw new IllegalArgumentException("'" + table + "' is no table's name. Write table, or schema.table.");
        }
        return new TableMapping(parts.length == 2 ? parts[0] : null, parts[parts.length - 1], List.of());
    }

    /**
     * Invalidates the key that a column holds, unless that is {@code NULL}.
     *
     * @param type the class of the keys that the cache is read with; one of those of {@link Row#get}
     */
    public <K> TableMapping key(SeawallCache<K, ?> cache, String column, Class<? extends K> type) {
        Values.checkSupported(requireNonNull(type, "The type is null"));
        return key(cache, List.of(requireNonNull(column, "The column is null")), row -> row.get(column, type));
    }

    /**
     * Invalidates a key that is made from columns.
     *
     * @param columns those that the function reads
     * @param key returns null if the row has no key in this cache
     */
    public <K> TableMapping key(
            SeawallCache<K, ?> cache, List<String> columns, Function<Row, ? extends @Nullable K> key) {
        requireNonNull(key, "The function is null");
        return with(new Rule.PerRow("key", nameOf(cache), List.copyOf(columns), row -> {
            K found = key.apply(row);
            return found == null ? List.of() : withAndWithoutClass(cache.invalidationOf(found));
        }));
    }

    /**
     * Invalidates a tag that is made from columns. A tag names no key, so it adds none to a key filter.
     *
     * @param cache a cache whose entries have the tag; add a rule for each such cache, so that each can be cleared
     * @param columns those that the function reads
     * @param tag returns null if the row has no tag
     */
    public TableMapping tag(SeawallCache<?, ?> cache, List<String> columns, Function<Row, @Nullable String> tag) {
        requireNonNull(tag, "The function is null");
        return with(new Rule.PerRow("tag", nameOf(cache), List.copyOf(columns), row -> {
            String found = tag.apply(row);
            return found == null ? List.of() : List.of(Invalidation.ofTag(found));
        }));
    }

    /** Clears a cache at every change of the table. This suits a small table that seldom changes. */
    public TableMapping clear(SeawallCache<?, ?> cache) {
        List<Invalidation> clear = List.of(Invalidation.ofCache(nameOf(cache)));
        return with(new Rule.PerRow("clear", cache.name(), List.of(), row -> clear));
    }

    /**
     * Declares that the keys and tags that come from these columns are always spelled as the rules make them, because the
     * application normalizes them before it reads the cache.
     *
     * <p>Without this, a rule that reads a column as a {@code String} clears its cache at each change, if the column ignores
     * case, accents or trailing spaces. The row {@code ABC} may then be cached under the key {@code abc}. Such are nearly all
     * collations of MariaDB and MySQL, and PostgreSQL's {@code char(n)}, {@code citext} and nondeterministic collations.
     * The same goes for a column that is no text, since a query finds the number 42 by {@code 042}, and a UUID in upper case.
     */
    public TableMapping exactText(String... columns) {
        return new TableMapping(
                schema,
                table,
                rules,
                Stream.concat(exactColumns.stream(), List.of(columns).stream()).toList());
    }

    @Override
    public String toString() {
        return schema == null ? table : schema + "." + table;
    }

    static List<TableMapping> checked(List<TableMapping> mappings) {
        if (mappings.isEmpty()) {
            throw new IllegalArgumentException("No table is mapped. Pass at least one TableMapping.");
        }
        for (TableMapping mapping : mappings) {
            if (mapping.rules.isEmpty()) {
                throw new IllegalArgumentException(
                        "The mapping of " + mapping + " has no rule. Use what key, tag or clear returns.");
            }
        }
        return List.copyOf(mappings);
    }

    @Nullable
    String schema() {
        return schema;
    }

    String table() {
        return table;
    }

    List<Rule> rules() {
        return rules;
    }

    List<String> columns() {
        return rules.stream()
                .flatMap(rule -> rule.columns().stream())
                .distinct()
                .toList();
    }

    List<String> caches() {
        return rules.stream().map(Rule::cache).distinct().toList();
    }

    boolean isExact(String column) {
        return exactColumns.stream().anyMatch(column::equalsIgnoreCase);
    }

    TableMapping withRules(List<Rule> others) {
        return new TableMapping(schema, table, others, exactColumns);
    }

    private TableMapping with(Rule rule) {
        return withRules(Stream.concat(rules.stream(), Stream.of(rule)).toList());
    }

    /** In a cache of Object keys 42L is {@code Long=42}, but Spring's annotations store it as the text {@code 42}. */
    private static List<Invalidation> withAndWithoutClass(Invalidation key) {
        Matcher classed = CLASS_AND_TEXT.matcher(key.keyText());
        return classed.matches() ? List.of(key, Invalidation.ofKey(key.name(), classed.group(1))) : List.of(key);
    }

    private static String nameOf(SeawallCache<?, ?> cache) {
        return requireNonNull(cache, "The cache is null").name();
    }
}

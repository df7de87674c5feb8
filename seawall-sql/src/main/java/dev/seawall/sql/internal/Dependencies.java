package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one load has read, from any number of databases. Not thread-safe. */
public final class Dependencies {
    /** Beyond this, the table with the most tags is depended on as a whole. */
    public static final int MAX_TAGS = 64;

    private final Set<String> tags = new LinkedHashSet<>();
    private @Nullable String untracked;

    /** Starts with none. */
    public Dependencies() {}

    /** Adds one execution. The parameters are in JDBC's order, from index 0. */
    public void add(Plan plan, List<? extends @Nullable Object> parameters) {
        if (untracked != null) {
            return;
        }
        untracked = plan.untracked;
        if (plan.catalog.dialect() == Dialect.POSTGRESQL) {
            for (Object parameter : parameters) {
                if (parameter instanceof String text && Functions.namesMovingDate(text)) {
                    untracked = "a parameter may be a date that moves, such as 'today'";
                }
            }
        }
        Bindings bindings = Bindings.of(parameters, null);
        if (plan.effects().contains(Effect.READ)) {
            // Even with no table: DDL can replace a view or a function.
            tags.add(plan.catalog.tag());
        }
        for (Plan.Read read : plan.reads) {
            addAll(tagsOf(read, bindings));
        }
    }

    /** Adds the tags of a nested cached call. */
    public void addAll(Collection<String> more) {
        for (String tag : more) {
            String table = Tags.tableOf(tag);
            if (table == null || !tags.contains(table)) {
                if (tag.equals(table)) {
                    widen(tag);
                } else {
                    tags.add(tag);
                }
            }
        }
        while (tags.size() > MAX_TAGS) {
            widenLargest();
        }
    }

    /** Returns why the result must not be cached, to follow "because" in a log line, or null. */
    public @Nullable String untracked() {
        return untracked;
    }

    /** Returns the entry's tags. They mean nothing if it is {@link #untracked()}. */
    public Set<String> tags() {
        return Set.copyOf(tags);
    }

    /** Returns those of the tags that every writer must know of before the read begins, for it to be stored. */
    public Set<String> watches() {
        return tags.stream().filter(Tags::isWatch).collect(Collectors.toSet());
    }

    private static List<String> tagsOf(Plan.Read read, Bindings bindings) {
        String table = read.table().tag();
        List<Term> terms = read.terms();
        if (terms == null) {
            return List.of(table);
        }
        List<String> found = new ArrayList<>();
        for (Term term : terms) {
            List<String> values = new ArrayList<>();
            if (!term.operand().addValues(bindings, values)) {
                return List.of(table);
            }
            found.add(Tags.anyValue(table, term.column().id()));
            values.forEach(value -> found.add(Tags.value(table, term.column().id(), value)));
        }
        return found;
    }

    private void widenLargest() {
        Map<String, Integer> counts = new TreeMap<>();
        for (String tag : tags) {
            String table = Tags.tableOf(tag);
            if (table != null && !table.equals(tag)) {
                counts.merge(table, 1, Integer::sum);
            }
        }
        if (counts.isEmpty()) {
            untracked = "it reads more than " + MAX_TAGS + " tables";
            tags.clear();
        } else {
            widen(Collections.max(counts.entrySet(), Map.Entry.comparingByValue())
                    .getKey());
        }
    }

    private void widen(String table) {
        tags.removeIf(tag -> table.equals(Tags.tableOf(tag)));
        tags.add(table);
    }
}

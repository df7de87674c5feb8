package dev.seawall.internal.cache;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Counts, by table, the entries of one cache that this node had to load again after a write of a tag. */
public final class EndedEntries {
    private static final String OTHER = "(other)";
    private static final int MAX_TABLES = 128;

    private final Map<String, LongAdder> byTable = new ConcurrentHashMap<>();
    private volatile @Nullable Function<String, @Nullable String> tableOfTag;

    /** Nothing is counted until this is called. */
    public void groupBy(Function<String, @Nullable String> tableOf) {
        tableOfTag = tableOf;
    }

    /** An entry keeps only the sum of its tags' generations, so the tag that was written last gets the blame. */
    public void count(EntryGenerations outdated) {
        Function<String, @Nullable String> tableOf = tableOfTag;
        if (tableOf == null || !outdated.hasValueTags()) {
            return;
        }
        Tag last = Collections.max(outdated.valueTags(), Comparator.comparingLong(Tag::lastWriteMillis));
        String table =
                last.lastWriteMillis() == 0 ? OTHER : Objects.requireNonNullElse(tableOf.apply(last.name()), OTHER);
        boolean hasRoom = byTable.size() < MAX_TABLES || byTable.containsKey(table);
        byTable.computeIfAbsent(hasRoom ? table : OTHER, first -> new LongAdder())
                .increment();
    }

    public SortedMap<String, Long> byTable() {
        SortedMap<String, Long> counts = new TreeMap<>();
        byTable.forEach((table, count) -> counts.put(table, count.sum()));
        return Collections.unmodifiableSortedMap(counts);
    }
}

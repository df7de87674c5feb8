package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking;
import dev.seawall.internal.redis.Keyspace;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one load of a tracked cache has read: by its own SQL, through other tracked caches, and perhaps on other threads. */
public final class Dependencies implements SqlTracking.Load {
    /** Is held by an entry that may have been built from a fallback, and so by those that are built from it. Nothing writes it. */
    public static final String BRIEF = "sql:brief";

    private static final int MAX_TAGS = 64;

    private final Tracking tracking;
    private final Consumer<Duration> onSnapshot;
    private final Set<String> tags = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String untrackable;
    private boolean hasOwnTags;

    Dependencies(Tracking tracking, Consumer<Duration> onSnapshot) {
        this.tracking = tracking;
        this.onSnapshot = onSnapshot;
    }

    @Override
    public boolean isPresumed() {
        return false;
    }

    @Override
    public synchronized void dependOn(Collection<String> more) {
        hasOwnTags |= !more.isEmpty();
        addAll(more);
    }

    /**
     * Adds what a thread has read that may work for the loader, and returns whether that was new. So its hits take no lock once
     * their tags or tables are in.
     */
    public boolean presume(Collection<String> more) {
        // Without BRIEF, or on a busy pool the brief entries would keep each other so for ever.
        List<String> added =
                more.stream().filter(tag -> !tag.equals(BRIEF) && !covers(tag)).toList();
        boolean isNew = areComplete() && !added.isEmpty();
        if (isNew) {
            addAll(added);
        }
        return isNew;
    }

    public void makeBrief() {
        addAll(List.of(BRIEF));
    }

    /** Returns whether the tags stand for all that was read. */
    public boolean areComplete() {
        return untrackable == null;
    }

    @Override
    public synchronized void untrackable(String reason) {
        if (untrackable == null) {
            untrackable = reason;
        }
    }

    @Override
    public void readsFromSnapshot(Duration age) {
        onSnapshot.accept(age);
    }

    /** Returns why the result must not be cached, or null. */
    synchronized @Nullable String obstacle() {
        return untrackable == null && !hasOwnTags
                ? "its loader ran no SQL through a tracked data source, as when an ORM's session answers it"
                : untrackable;
    }

    public synchronized Set<String> tags() {
        return new HashSet<>(tags);
    }

    private boolean covers(String tag) {
        if (tags.contains(tag)) {
            return true;
        }
        String table = tracking.tableOf(tag);
        return table != null && tags.contains(table);
    }

    private synchronized void addAll(Collection<String> more) {
        for (String tag : more) {
            if (untrackable == null) {
                add(tag);
            }
        }
    }

    private void add(String tag) {
        try {
            Keyspace.checkName("tag", tag);
        } catch (IllegalArgumentException invalid) {
            untrackable = "the name of something that it read is too long or malformed for a tag";
            return;
        }
        String table = tracking.tableOf(tag);
        if (tag.equals(table)) {
            widen(tag);
        } else if (table == null || !tags.contains(table)) {
            tags.add(tag);
        }
        while (tags.size() > MAX_TAGS && untrackable == null) {
            widenLargest();
        }
    }

    private void widenLargest() {
        Map<String, Integer> counts = new TreeMap<>();
        for (String tag : tags) {
            String table = tracking.tableOf(tag);
            if (table != null && !table.equals(tag)) {
                counts.merge(table, 1, Integer::sum);
            }
        }
        if (counts.isEmpty()) {
            untrackable = "it depends on more than " + MAX_TAGS + " tables and tags";
        } else {
            widen(Collections.max(counts.entrySet(), Map.Entry.comparingByValue())
                    .getKey());
        }
    }

    private void widen(String table) {
        tags.removeIf(tag -> table.equals(tracking.tableOf(tag)));
        tags.add(table);
    }
}

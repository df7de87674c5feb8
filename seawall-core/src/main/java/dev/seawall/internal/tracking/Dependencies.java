package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking;
import dev.seawall.internal.redis.Keyspace;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one load of a tracked cache has read: by its own SQL, and through other tracked caches. */
public final class Dependencies implements SqlTracking.Load {
    private static final int MAX_TAGS = 64;

    private final Tracking tracking;
    private final Consumer<Duration> onSnapshot;
    private final Set<String> tags = new HashSet<>();
    private @Nullable String untrackable;

    Dependencies(Tracking tracking, Consumer<Duration> onSnapshot) {
        this.tracking = tracking;
        this.onSnapshot = onSnapshot;
    }

    @Override
    public synchronized void dependOn(Collection<String> more) {
        for (String tag : more) {
            if (untrackable == null) {
                add(tag);
            }
        }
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
        return untrackable == null && tags.isEmpty()
                ? "its loader ran no SQL through a tracked data source, as when an ORM's session answers it"
                : untrackable;
    }

    synchronized Set<String> tags() {
        return new HashSet<>(tags);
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

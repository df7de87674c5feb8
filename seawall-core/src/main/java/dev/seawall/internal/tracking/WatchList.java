package dev.seawall.internal.tracking;

import dev.seawall.internal.generation.HashSnapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One version of the registry of watches, as {@code watches.lua} stores it. */
record WatchList(String epoch, long version, Map<String, Item> items, Set<String> names) {
    static final WatchList EMPTY = new WatchList("", 0, Map.of(), Set.of());

    private static final String PREFIX = "s:";
    private static final Pattern VERSION = Pattern.compile("\\d{1,18}");
    private static final Pattern ITEM = Pattern.compile("(\\d{1,18}):(\\d{1,15})");

    /**
     * One watch.
     *
     * @param version that of the registry when it was added
     * @param addedAt a local instant, as is {@code keptUntil}
     */
    record Item(long version, long keptUntilMillis, long addedAt, long keptUntil) {}

    /** Returns the list that a read of the generations hash holds, which is this one if it is unchanged. */
    WatchList updatedTo(HashSnapshot hash) {
        String newEpoch = hash.fields().getOrDefault("epoch", "");
        String text = hash.fields().getOrDefault("s", "");
        long newVersion = VERSION.matcher(text).matches() ? Long.parseLong(text) : 0;
        if (newVersion == version && newEpoch.equals(epoch)) {
            return this;
        }
        Map<String, Item> found = new HashMap<>();
        hash.fields().forEach((field, value) -> {
            Matcher parts = ITEM.matcher(value);
            if (field.startsWith(PREFIX) && parts.matches()) {
                long added = Long.parseLong(parts.group(1));
                long until = Long.parseLong(parts.group(2));
                found.put(
                        field.substring(PREFIX.length()),
                        new Item(
                                added,
                                until,
                                hash.link().toLocal(added / 1000),
                                hash.link().toLocal(until)));
            }
        });
        return new WatchList(
                newEpoch, newVersion, found, found.keySet().equals(names) ? names : Set.copyOf(found.keySet()));
    }

    /** Returns whether a later list has lost or shortened a watch that is kept beyond the instant. A new epoch ends all entries anyway. */
    boolean isCutShortIn(WatchList later, long instant) {
        return epoch.equals(later.epoch)
                && items.entrySet().stream().anyMatch(entry -> {
                    Item was = entry.getValue();
                    Item is = later.items.get(entry.getKey());
                    return was.keptUntil > instant
                            && (is == null || is.version != was.version || is.keptUntilMillis < was.keptUntilMillis);
                });
    }
}

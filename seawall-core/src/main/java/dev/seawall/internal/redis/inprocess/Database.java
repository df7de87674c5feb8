package dev.seawall.internal.redis.inprocess;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keys that expire, within a bound on memory. As in Redis, time stands still during a command and keys go only between
 * commands, which is what keeps a script atomic.
 */
final class Database {
    static final long NO_EXPIRY = Long.MAX_VALUE;

    /** The item, the headers of its key and value, and its nodes in the map and the tree. */
    private static final int OVERHEAD_BYTES = 240;

    private final Map<String, Item> evictable = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<String, Item> essential = new HashMap<>();
    private final NavigableSet<Item> byExpiry =
            new TreeSet<>(Comparator.comparingLong(Item::expiresAt).thenComparing(Item::key));
    private final long maxBytes;
    private final Predicate<String> isEssential;
    private final Consumer<String> onChange;
    private long bytes;
    private long nowMicros;

    record Item(String key, Object value, int valueBytes, long expiresAt) {
        long weight() {
            return (long) OVERHEAD_BYTES + key.length() + valueBytes;
        }
    }

    Database(long maxBytes, Predicate<String> isEssential, Consumer<String> onChange) {
        this.maxBytes = maxBytes;
        this.isEssential = isEssential;
        this.onChange = onChange;
    }

    /** Sets the time of the next command. Drops what has expired, and then the least recently used keys beyond the bound. */
    void advanceTo(long epochMicros) {
        nowMicros = epochMicros;
        while (!byExpiry.isEmpty() && byExpiry.first().expiresAt() < nowMillis()) {
            remove(byExpiry.first().key());
        }
        while (bytes > maxBytes && !evictable.isEmpty()) {
            remove(evictable.keySet().iterator().next());
        }
    }

    long nowMicros() {
        return nowMicros;
    }

    long nowMillis() {
        return nowMicros / 1000;
    }

    @Nullable
    Item get(String key) {
        return itemsFor(key).get(key);
    }

    void put(Item item) {
        forget(itemsFor(item.key()).put(item.key(), item));
        byExpiry.add(item);
        bytes += item.weight();
        onChange.accept(item.key());
    }

    boolean remove(String key) {
        Item removed = itemsFor(key).remove(key);
        if (removed == null) {
            return false;
        }
        forget(removed);
        onChange.accept(key);
        return true;
    }

    private void forget(@Nullable Item item) {
        if (item != null) {
            byExpiry.remove(item);
            bytes -= item.weight();
        }
    }

    private Map<String, Item> itemsFor(String key) {
        return isEssential.test(key) ? essential : evictable;
    }
}

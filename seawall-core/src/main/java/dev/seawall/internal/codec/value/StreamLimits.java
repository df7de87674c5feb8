package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.io.ObjectInputFilter;
import java.time.Duration;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps one stream from Redis from taking much more stack, heap or time than its length accounts for. */
final class StreamLimits implements ObjectInputFilter {
    /** The filter counts a class's superclasses as levels too. */
    private static final int MAX_DEPTH = ValueFormat.MAX_DEPTH + 20;

    /** A hash table is larger than its contents, and one of the least size may hold a single entry. */
    private static final int SLOTS_PER_BYTE = 2;

    private static final int FREE_SLOTS = 4096;
    private static final int FREE_WEIGHT = 1 << 20;
    private static final Duration MAX_TIME = Duration.ofSeconds(10);

    private final long maxWeight;
    private final long deadline = System.nanoTime() + MAX_TIME.toNanos();
    private final IdentityHashMap<Object, Long> weights = new IdentityHashMap<>();
    private final HeapBudget heap;
    private long slotsLeft;
    private long bytesLeft;

    StreamLimits(int length, HeapBudget heap) {
        this.heap = heap;
        slotsLeft = FREE_SLOTS + (long) SLOTS_PER_BYTE * length;
        bytesLeft = FREE_SLOTS + (long) length;
        maxWeight = FREE_WEIGHT + (long) length;
    }

    @Override
    public Status checkInput(FilterInfo info) {
        Class<?> type = info.serialClass();
        if (type != null && type.isArray() && info.arrayLength() > 0) {
            if (type.componentType().isPrimitive()) {
                bytesLeft -= info.arrayLength() * Classes.sizeOf(type.componentType());
            } else {
                slotsLeft -= info.arrayLength();
                heap.spend(info.arrayLength() * Long.BYTES);
            }
        }
        boolean exceeded =
                info.depth() > MAX_DEPTH || slotsLeft < 0 || bytesLeft < 0 || System.nanoTime() - deadline > 0;
        return exceeded ? Status.REJECTED : Status.UNDECIDED;
    }

    /**
     * Counts the steps that hashing a finished collection would take, before a set gets to hash it. A hundred levels of
     * two sets that share their members fit in a few kilobytes, and would take for ever.
     */
    void weigh(Object object) {
        heap.spend(2 * HeapBudget.OBJECT);
        if (!Elements.isCollectionOrMap(object.getClass())) {
            return;
        }
        long weight = 1;
        try {
            Iterator<?> elements =
                    (object instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) object).iterator();
            while (weight <= maxWeight && elements.hasNext()) {
                Object element = elements.next();
                weight += object instanceof Map && element instanceof Map.Entry<?, ?> entry
                        ? weightOf(entry.getKey()) + weightOf(entry.getValue())
                        : weightOf(element);
            }
        } catch (RuntimeException halfBuilt) {
            // In a cycle, a wrapper is finished before what it wraps. That has no elements to count yet.
        }
        if (weight > maxWeight) {
            throw new UndecodableValueException("its collections repeat each other too often");
        }
        weights.put(object, weight);
    }

    private long weightOf(@Nullable Object element) {
        return element != null && Elements.isCollectionOrMap(element.getClass())
                ? weights.getOrDefault(element, 1L)
                : 1;
    }
}

package dev.seawall.internal.recovery;

import dev.seawall.internal.generation.Notice;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * The latest invalidations that Redis acknowledged, numbered in that order. A replica holds a prefix of what its primary
 * did, so if it has a heartbeat with watermark n, it has that shard's invalidations up to n. Not thread-safe.
 */
final class RecentWrites {
    private final int capacity;
    private final ArrayDeque<Acknowledged> ring = new ArrayDeque<>();
    private final Map<Integer, Long> lastDroppedBySlot = new HashMap<>();
    private long watermark;

    private record Acknowledged(long number, int slot, Notice notice) {}

    RecentWrites(int capacity) {
        this.capacity = capacity;
    }

    void add(Notice notice, int slot) {
        if (ring.size() == capacity) {
            Acknowledged dropped = ring.removeFirst();
            lastDroppedBySlot.put(dropped.slot(), dropped.number());
        }
        ring.addLast(new Acknowledged(++watermark, slot, notice));
    }

    void clear() {
        ring.clear();
        lastDroppedBySlot.clear();
    }

    long watermark() {
        return watermark;
    }

    boolean hasAllAfter(long number, IntPredicate slots) {
        return lastDroppedBySlot.entrySet().stream()
                .noneMatch(dropped -> dropped.getValue() > number && slots.test(dropped.getKey()));
    }

    List<Notice> after(long number, IntPredicate slots) {
        return ring.stream()
                .filter(write -> write.number() > number && slots.test(write.slot()))
                .map(Acknowledged::notice)
                .toList();
    }
}

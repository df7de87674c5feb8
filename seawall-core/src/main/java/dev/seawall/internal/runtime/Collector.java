package dev.seawall.internal.runtime;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.regex.Pattern;

/** What the garbage collector reports of its work. */
final class Collector {
    /** These count minor collections or pauses. One that is not known here is taken to collect the whole heap. */
    private static final Pattern PARTIAL =
            Pattern.compile("Copy|PS Scavenge|G1 Young Generation|G1 Concurrent GC|ZGC Minor Cycles|.* Pauses");

    private final GarbageCollectorMXBean[] ofWholeHeap = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(collector -> !PARTIAL.matcher(collector.getName()).matches())
            .toArray(GarbageCollectorMXBean[]::new);
    private final MemoryPoolMXBean[] pools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toArray(MemoryPoolMXBean[]::new);

    /** Counts the collections of the whole heap that have ended. It allocates nothing. */
    long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : ofWholeHeap) {
            count += collector.getCollectionCount();
        }
        return count;
    }

    /**
     * Returns whether the heap is known to have had room ever since {@link #collections} gave this count. The JVM throws its
     * error only after a collection of the whole heap has left it full. Only the last collection's result is on record, so
     * after two or more nothing is known.
     */
    boolean hasHadRoomSince(long count) {
        Runtime jvm = Runtime.getRuntime();
        long usedAfterLast = 0;
        for (MemoryPoolMXBean pool : pools) {
            MemoryUsage usage = pool.getCollectionUsage();
            usedAfterLast += usage == null ? 0 : usage.getUsed();
        }
        long used = Math.max(usedAfterLast, jvm.totalMemory() - jvm.freeMemory());
        long since = collections() - count;
        return ofWholeHeap.length > 0 && count >= 0 && since <= 1 && used < jvm.maxMemory() / 4 * 3;
    }
}

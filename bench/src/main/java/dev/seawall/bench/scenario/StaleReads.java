package dev.seawall.bench.scenario;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/** Counts the reads that returned a version which a write had replaced before they began. */
final class StaleReads {
    /** Seawall's default bound. */
    private static final Duration LONG_STALE = Duration.ofSeconds(1);

    private record Version(int row, long number) {}

    private final AtomicLongArray latest;
    private final Map<Version, Long> writtenAt = new ConcurrentHashMap<>();
    private final LongAdder stale = new LongAdder();
    private final LongAdder longStale = new LongAdder();

    StaleReads(int rows) {
        latest = new AtomicLongArray(rows);
    }

    /** Call this once the write has returned, eviction included. */
    void written(int row, long version) {
        writtenAt.put(new Version(row, version), System.nanoTime());
        latest.accumulateAndGet(row, version, Math::max);
    }

    void read(int row, LongSupplier versionRead) {
        long expected = latest.get(row);
        long start = System.nanoTime();
        long version = versionRead.getAsLong();
        if (version < expected) {
            stale.increment();
            if (start - writtenAt.getOrDefault(new Version(row, version + 1), start) > LONG_STALE.toNanos()) {
                longStale.increment();
            }
        }
    }

    long takeStale() {
        return stale.sumThenReset();
    }

    long longStaleSoFar() {
        return longStale.sum();
    }
}

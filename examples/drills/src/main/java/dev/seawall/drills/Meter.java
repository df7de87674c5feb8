package dev.seawall.drills;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Counts what happens in one run. It asks neither contender for its own statistics. */
final class Meter {
    /** For each row, the time at which the write of each version returned. */
    private final Map<Long, NavigableMap<Long, Long>> writes = new ConcurrentHashMap<>();

    private final Histogram latencies = new ConcurrentHistogram(3);
    private final AtomicLong queries = new AtomicLong();
    private final AtomicInteger openQueries = new AtomicInteger();
    private final AtomicInteger peakQueries = new AtomicInteger();
    private final AtomicLong staleReads = new AtomicLong();
    private final AtomicLong longestStale = new AtomicLong();
    private final AtomicLong turnedAway = new AtomicLong();
    private long startedAt = System.nanoTime();
    private Result.@Nullable Total total;

    /** Forgets all but the writes. No read may be running. */
    void restart() {
        latencies.reset();
        queries.set(0);
        peakQueries.set(0);
        staleReads.set(0);
        longestStale.set(0);
        turnedAway.set(0);
        startedAt = System.nanoTime();
    }

    void queryBegan() {
        queries.incrementAndGet();
        peakQueries.accumulateAndGet(openQueries.incrementAndGet(), Math::max);
    }

    void queryEnded() {
        openQueries.decrementAndGet();
    }

    void wrote(long id, long version, long returnedAt) {
        writes.computeIfAbsent(id, row -> new ConcurrentSkipListMap<>()).put(version, returnedAt);
    }

    /** A read is stale if the write of a later version had returned before it began. */
    void read(long id, @Nullable Long version, long beganAt, long endedAt) {
        latencies.recordValue(endedAt - beganAt);
        if (version != null && version == Node.REFUSED) {
            turnedAway.incrementAndGet();
            return;
        }
        Map.Entry<Long, Long> missed = writes.getOrDefault(id, Collections.emptyNavigableMap())
                .higherEntry(version == null ? Long.MIN_VALUE : version);
        if (missed != null && beganAt - missed.getValue() > 0) {
            staleReads.incrementAndGet();
            longestStale.accumulateAndGet(beganAt - missed.getValue(), Math::max);
        }
    }

    void called(long nanos) {
        latencies.recordValue(nanos);
    }

    void total(Result.Total counted) {
        total = counted;
    }

    Result result() {
        return new Result(
                Duration.ofNanos(System.nanoTime() - startedAt),
                latencies.getTotalCount(),
                queries.get(),
                peakQueries.get(),
                staleReads.get(),
                Duration.ofNanos(longestStale.get()),
                turnedAway.get(),
                Duration.ofNanos(latencies.getValueAtPercentile(50)),
                Duration.ofNanos(latencies.getValueAtPercentile(99)),
                total);
    }
}

package dev.seawall.drills;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What was measured in one run.
 *
 * @param peakQueries the most queries that ran or waited for a connection at one time
 * @param longestStale the longest time from a write's return to the start of a read that missed it
 * @param total what a drill of the {@link Shop} came to; its calls count as reads
 */
record Result(
        Duration elapsed,
        long reads,
        long queries,
        int peakQueries,
        long staleReads,
        Duration longestStale,
        long turnedAway,
        Duration medianLatency,
        Duration p99Latency,
        @Nullable Total total) {

    record Total(long right, long actual) {}

    double queriesPerSecond() {
        return 1e9 * (double) queries / (double) elapsed.toNanos();
    }
}

package dev.seawall.internal.redis;

import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The readings of one primary's clock that heartbeats have brought. They date what the primary stored only while it has had
 * all of it: a key that came by a failover or a migration carries the times of another clock.
 */
public final class ShardClock {
    private static final long SPACING_NANOS = Duration.ofSeconds(1).toNanos();
    private static final int MAX_READINGS = 600;

    private final NavigableMap<Long, ClockReading> readings = new TreeMap<>();

    /** Keeps one reading a second, and any that was less delayed than the one before. */
    synchronized void note(ClockReading reading) {
        ClockReading last = before(reading.at());
        if (last == null
                || reading.at() - last.at() >= SPACING_NANOS
                || reading.redisMillis() > last.reachedBy(reading.at()) + 2) {
            readings.put(reading.at(), reading);
        }
        if (readings.size() > MAX_READINGS) {
            readings.pollFirstEntry();
        }
    }

    synchronized void forget() {
        readings.clear();
    }

    /** Returns the last reading from before a local instant, or null if there is none. */
    public synchronized @Nullable ClockReading before(long instant) {
        Map.Entry<Long, ClockReading> found = readings.lowerEntry(instant);
        return found == null ? null : found.getValue();
    }
}

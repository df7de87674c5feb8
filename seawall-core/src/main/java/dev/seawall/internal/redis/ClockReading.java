package dev.seawall.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/** That a server's clock had reached {@code redisMillis} by the local instant {@code at}. */
public record ClockReading(long at, long redisMillis) {
    /** Two clocks drift apart by less than one part in this many. */
    private static final int DRIFT = 1000;

    /** Returns a time that the server's clock had reached by another local instant. */
    public long reachedBy(long instant) {
        long elapsed = instant - at;
        return redisMillis + Math.floorDiv(elapsed - Math.abs(elapsed) / DRIFT, MILLISECONDS.toNanos(1));
    }
}

package dev.seawall.internal.generation;

import dev.seawall.internal.redis.ClockReading;
import dev.seawall.internal.redis.Link;

/** Places the times in one reply, which are on the clock of the shard that sent it, among this node's instants. */
record ShardTime(Link link, int slot, ClockReading ofReply) {
    /**
     * Returns whether a stored time is known to be earlier than a local instant. A reading from before the load and that of
     * the reply must agree on it, so that a step of the clock in between cannot make a write look older than it is.
     */
    boolean isBefore(long redisMillis, long instant, long loadBeganAt) {
        ClockReading earlier = link.owns(slot) ? link.shardClock().before(loadBeganAt) : null;
        return earlier != null && redisMillis < Math.min(earlier.reachedBy(instant), ofReply.reachedBy(instant));
    }
}

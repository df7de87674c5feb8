package dev.seawall;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The state of one node at this moment. Like {@link CacheStats}, it may gain components.
 *
 * @param usingRedis whether every Redis primary is reached and trusted
 * @param liveNodes how many nodes shared the namespace when Redis was last heard from
 * @param loadLimit how many loads the node's gate lets run at once; a cache's own gate is in its {@link CacheStats}
 * @param runningLoads loads that hold a permit of that gate
 * @param queuedLoads loads that wait for one
 * @param heldLeases keys that this node is loading for all nodes, or whose value is on its way to Redis
 * @param openWrites writes that have begun and not ended
 * @param undeliveredInvalidations invalidations that wait for Redis
 * @param activeLocks locks that this node holds or waits for
 * @param outboxBacklog overdue invalidations in the namespace's {@link Outbox}, as this node last saw; 0 without one
 * @param outboxAge how long ago the oldest of them was stored
 * @param coveringOutage whether Redis is out and the outbox keeps local entries current
 * @param redisProblem why Redis is not in use, or null if it is
 * @param heartbeatAge how long ago every primary had last answered a heartbeat; local copies stop answering beyond {@code maxStaleness}
 * @param fleetMode the fleet's kill switch, as this node last saw it
 * @param lockAcquisitions requests for locks that were granted, since this node started
 * @param locksNotAcquired requests that ended without the lock
 * @param lockWaitTime how long both kinds took, in all
 * @param lostLocks locks that were lost while they were held
 * @param localBytes about how much heap the local copies of all caches take
 * @param localBudget how much they may take
 * @param redisRefusal why a primary that answers will not store, or null. It lasts until that primary stores a value, or for a minute.
 * @param redisFull whether that is for lack of memory
 * @param coverProblem why the outbox does not cover the present outage though it is set to; otherwise null
 */
public record NodeStats(
        boolean usingRedis,
        int liveNodes,
        int loadLimit,
        int runningLoads,
        int queuedLoads,
        int heldLeases,
        int openWrites,
        int undeliveredInvalidations,
        int activeLocks,
        long outboxBacklog,
        Duration outboxAge,
        boolean coveringOutage,
        @Nullable String redisProblem,
        Duration heartbeatAge,
        Mode fleetMode,
        long lockAcquisitions,
        long locksNotAcquired,
        Duration lockWaitTime,
        long lostLocks,
        long localBytes,
        long localBudget,
        @Nullable String redisRefusal,
        boolean redisFull,
        @Nullable String coverProblem) {}

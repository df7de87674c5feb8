package dev.seawall;

/**
 * The state of one node at this moment.
 *
 * @param usingRedis whether every Redis primary is reached and trusted
 * @param liveNodes how many nodes shared the namespace when Redis was last heard from
 * @param loadLimit how many loads the gate lets run at once
 * @param runningLoads loads that hold a permit
 * @param queuedLoads loads that wait for one
 * @param heldLeases keys that this node is loading for all nodes
 * @param openWrites writes that have begun and not ended
 * @param undeliveredInvalidations invalidations that wait for Redis
 * @param activeLocks locks that this node holds or waits for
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
        int activeLocks) {}

package dev.seawall;

import java.time.Duration;

/**
 * Lets a loader choose between a replica and the primary, say how old its view of the database is, and decline
 * caching. It comes from {@link Seawall#currentLoad()}.
 */
public interface LoadContext {
    /**
     * Returns whether a key of this load may have been written within the cache's {@code replicaLag}. The answer is yes
     * while the key is being written, and when Redis cannot be asked.
     */
    boolean recentlyWritten();

    /** States that this load reads the primary, so that {@code replicaLag} does not keep its value out of the cache. */
    void readsFromPrimary();

    /** States that this load reads a snapshot which was taken this long ago. It is not cached if a write is younger. */
    void readsFromSnapshot(Duration age);

    /**
     * Keeps this load's result for its own caller. The lease is freed at once, and callers who waited load for themselves.
     * An asynchronous loader may call it from any thread, until its stage completes.
     */
    void doNotCache();

    /** Like {@link #doNotCache()}, for one key of a bulk load, as the loader got it. */
    void doNotCache(Object key);

    /**
     * Gives this load's values a TTL in place of the cache's, which is jittered too. Zero keeps them out of the cache.
     * "No such row" lasts for the shorter of this and {@code absentTtl}.
     */
    void expireAfter(Duration ttl);

    /** Like {@link #expireAfter(Duration)}, for one key of a bulk load, as the loader got it. */
    void expireAfter(Object key, Duration ttl);
}

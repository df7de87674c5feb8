package dev.seawall;

import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.Executor;

/**
 * Lets a loader choose between a replica and the primary, say how old its view of the database is, tag its
 * result, and decline caching. It comes from {@link Seawall#currentLoad()}.
 */
public interface LoadContext {
    /**
     * Returns whether a key of this load may have been written within the cache's {@code replicaLag}. The answer is yes
     * while the key is being written, and when Redis cannot be asked. A tag that a loader {@linkplain #addTags(Collection) adds}
     * counts only while Redis has an earlier value of the key with that tag.
     */
    boolean recentlyWritten();

    /** States that this load reads the primary, so that {@code replicaLag} does not keep its value out of the cache. */
    void readsFromPrimary();

    /** States that this load reads a snapshot which was taken this long ago. It is not cached if a write is younger. */
    void readsFromSnapshot(Duration age);

    /**
     * Gives this load's result tags, for {@link Seawall#invalidateTag}; in a bulk load, the result of every key. "No such row"
     * can have tags too. They are stored with the value, so every reader of the key heeds them, and a write of one during the
     * load keeps the value out of the cache.
     *
     * <p>Calls add up. An asynchronous loader may make them from any thread, until its stage completes. A value with more
     * than 256 such tags is returned and not cached.
     *
     * @throws IllegalArgumentException if a tag is null or blank, or has a control character or over 200 characters
     * @throws IllegalStateException if the load has ended
     */
    void addTags(Collection<String> tags);

    /**
     * Like {@link #addTags(Collection)}, for one key of a bulk load. A key that was not asked for is ignored.
     *
     * @throws IllegalArgumentException also if the key is not of the cache's type
     */
    void addTags(Object key, Collection<String> tags);

    /**
     * Keeps this load's result for its own caller. The lease is freed at once, and callers who waited load for themselves.
     * An asynchronous loader may call it from any thread, until its stage completes.
     */
    void doNotCache();

    /**
     * Returns an executor whose tasks count as part of this load, for a loader that reads caches on other threads and
     * waits for them. Their loads then take turns in this load's slot at the gate, so no cap can starve them.
     */
    Executor propagateTo(Executor executor);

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

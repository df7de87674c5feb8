package dev.seawall;

import java.time.Duration;

/**
 * One cache's counts on this node since it was built. Each key that is read is a local hit, a Redis hit, a miss or a rejection.
 * A later release may add components, so read them by name, and do not construct or deconstruct this record.
 *
 * @param localHits reads answered from this process
 * @param redisHits reads answered from Redis without a wait for a load
 * @param misses reads that loaded, waited for a load, or found nothing
 * @param rejections reads that the key filter answered with "no such row"
 * @param hiddenRows rows that the filter rejected and a sample found
 * @param loads calls of a loader
 * @param refreshes keys that this node reloaded in the background, or because they may have missed a dead node's write
 * @param loadFailures calls of a loader that threw
 * @param shedLoads loads that the gate refused, also in the background
 * @param shedReads misses whose load was shed; one load can be that of many keys and callers
 * @param refusedFills loaded values that Redis was not given or did not take, mostly because of a write
 * @param undecodableEntries how often an entry in Redis could not be decoded
 * @param uncacheableValues loaded values that were too large, too deep or not fully loaded
 * @param staleAnswers reads answered with a value past its TTL, or with the last known one
 * @param fallbackAnswers reads answered with the fallback
 * @param writes writes, invalidations and clears that have ended
 * @param localEntries about how many copies this process holds now
 * @param localBytes about how much heap they take
 * @param keyFilterInUse whether the cache has a key filter that is built and trusted
 * @param hasKeyFilter whether it, or another cache of its name, was given one
 * @param keyFilterFill about how many keys the filter in use holds, as a share of what it is sized for; otherwise 0
 * @param coalescedWaits misses that were answered by another caller's load, on this node or another
 * @param loadTime how long the calls of a loader that have ended took, in all
 * @param breakerOpen whether loads are being shed because they keep failing
 * @param loadLimit how many loads its gate, the node's or its own, lets run at once; {@link Integer#MAX_VALUE} with no gate
 * @param runningLoads its loads that hold a permit of that gate
 * @param queuedLoads its loads that wait for one
 * @param mode the position of the kill switch that is in force here; in any but {@code NORMAL}, every read is a miss
 * @param auditMatches cached values that the auditor or shadow mode found to be right
 * @param auditMismatches entries that they found to be wrong with no write to explain it, and evicted
 * @param auditsUndecided comparisons that showed neither, mostly because of a write
 * @param loadSuccesses calls of a loader that returned
 * @param overdueLoads calls of a loader that are still running after 3 s, and after four times the cache's usual load time or its {@code maxLoadTime}
 * @param oldestLoadAge how long the oldest call of a loader that has not ended has been running; zero if there is none
 */
public record CacheStats(
        long localHits,
        long redisHits,
        long misses,
        long rejections,
        long hiddenRows,
        long loads,
        long refreshes,
        long loadFailures,
        long shedLoads,
        long shedReads,
        long refusedFills,
        long undecodableEntries,
        long uncacheableValues,
        long staleAnswers,
        long fallbackAnswers,
        long writes,
        long localEntries,
        long localBytes,
        boolean keyFilterInUse,
        boolean hasKeyFilter,
        double keyFilterFill,
        long coalescedWaits,
        Duration loadTime,
        boolean breakerOpen,
        int loadLimit,
        int runningLoads,
        int queuedLoads,
        Mode mode,
        long auditMatches,
        long auditMismatches,
        long auditsUndecided,
        long loadSuccesses,
        int overdueLoads,
        Duration oldestLoadAge) {

    /** Returns the share of reads that were hits, or 1 if there has been no read. */
    public double hitRate() {
        long hits = localHits + redisHits;
        return hits + misses == 0 ? 1 : (double) hits / (hits + misses);
    }

    /** Returns the share of decided comparisons that found the cached value right, or NaN if there has been none. */
    public double consistency() {
        return (double) auditMatches / (auditMatches + auditMismatches);
    }
}

package dev.seawall.chaos.node;

import dev.seawall.CacheStats;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.Event.Audited;
import dev.seawall.chaos.history.TestCache;

/** Records the verdicts of one cache's auditor on this node. */
final class AuditWatch {
    private final TestCache testCache;
    private final SeawallCache<Integer, Row> cache;
    private final NodeRecorder history;

    private CacheStats seen;
    private long seenAt;

    AuditWatch(TestCache testCache, Caches caches, NodeRecorder history) {
        this.testCache = testCache;
        this.history = history;
        cache = caches.of(testCache.key(0));
        seenAt = history.now();
        seen = cache.stats();
    }

    void look() {
        long start = history.now();
        CacheStats stats = cache.stats();
        long matches = stats.auditMatches() - seen.auditMatches();
        long mismatches = stats.auditMismatches() - seen.auditMismatches();
        if (matches + mismatches > 0) {
            history.record(new Audited(history.node, testCache, matches, mismatches, seenAt, history.now()));
        }
        seen = stats;
        seenAt = start;
    }
}

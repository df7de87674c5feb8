package dev.seawall.chaos.node;

import dev.seawall.CacheStats;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.Event.Audited;
import dev.seawall.chaos.history.Shelf;

/** Records the verdicts of one cache's auditor on this node. */
final class AuditWatch {
    private final Shelf shelf;
    private final SeawallCache<Integer, Row> cache;
    private final Witness witness;

    private CacheStats seen;
    private long seenAt;

    AuditWatch(Shelf shelf, Caches caches, Witness witness) {
        this.shelf = shelf;
        this.witness = witness;
        cache = caches.of(shelf.key(0));
        seenAt = witness.now();
        seen = cache.stats();
    }

    void look() {
        long start = witness.now();
        CacheStats stats = cache.stats();
        long matches = stats.auditMatches() - seen.auditMatches();
        long mismatches = stats.auditMismatches() - seen.auditMismatches();
        if (matches + mismatches > 0) {
            witness.record(new Audited(witness.node, shelf, matches, mismatches, seenAt, witness.now()));
        }
        seen = stats;
        seenAt = start;
    }
}

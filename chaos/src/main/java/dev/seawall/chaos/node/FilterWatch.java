package dev.seawall.chaos.node;

import static dev.seawall.chaos.history.RunClock.SECOND;

import dev.seawall.CacheStats;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.Event.FoundHidden;
import dev.seawall.chaos.history.Event.Rebuilt;
import dev.seawall.chaos.history.Event.Rejected;
import dev.seawall.chaos.history.Shelf;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Records what one cache's key filter does on this node, and asks for a rebuild now and then. */
final class FilterWatch {
    private static final long LONGEST_REST = 40 * SECOND;
    private static final long TALLY_EVERY = SECOND / 2;

    private final Shelf shelf;
    private final SeawallCache<Integer, Row> cache;
    private final Witness witness;
    private final Random random;

    private long lookedAt;
    private long hiddenRows;
    private long talliedAt;
    private long rejections;
    private long rebuildAt;
    private @Nullable CompletableFuture<Void> rebuild;

    FilterWatch(Shelf shelf, Caches caches, Witness witness, Random random) {
        this.shelf = shelf;
        this.witness = witness;
        this.random = random;
        cache = caches.of(shelf.key(0));
        lookedAt = witness.now();
        rebuildAt = lookedAt + random.nextLong(LONGEST_REST);
    }

    void look() {
        long start = witness.now();
        CacheStats stats = cache.stats();
        if (stats.hiddenRows() > hiddenRows) {
            witness.record(new FoundHidden(witness.node, shelf, lookedAt, witness.now()));
            hiddenRows = stats.hiddenRows();
        }
        lookedAt = start;
        if (start - talliedAt >= TALLY_EVERY) {
            witness.record(new Rejected(witness.node, shelf, stats.rejections() - rejections, start));
            rejections = stats.rejections();
            talliedAt = start;
        }
        tendRebuild();
    }

    private void tendRebuild() {
        if (rebuild == null && lookedAt >= rebuildAt) {
            rebuild = cache.rebuildKeyFilter();
        } else if (rebuild != null && rebuild.isDone()) {
            try {
                Witness.await(rebuild);
                witness.record(new Rebuilt(witness.node, shelf, witness.now()));
            } catch (RuntimeException e) {
                witness.unexpected(e);
            }
            rebuild = null;
            rebuildAt = lookedAt + random.nextLong(LONGEST_REST);
        }
    }
}

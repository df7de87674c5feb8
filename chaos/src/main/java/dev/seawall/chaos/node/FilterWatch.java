package dev.seawall.chaos.node;

import static dev.seawall.chaos.history.RunClock.SECOND;

import dev.seawall.CacheStats;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.Event.FoundHidden;
import dev.seawall.chaos.history.Event.Rebuilt;
import dev.seawall.chaos.history.Event.Rejected;
import dev.seawall.chaos.history.TestCache;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Records what one cache's key filter does on this node, and asks for a rebuild now and then. */
final class FilterWatch {
    private static final long LONGEST_REST = 40 * SECOND;
    private static final long TALLY_EVERY = SECOND / 2;

    private final TestCache testCache;
    private final SeawallCache<Integer, Row> cache;
    private final NodeRecorder history;
    private final Random random;

    private long lookedAt;
    private long hiddenRows;
    private long talliedAt;
    private long rejections;
    private long rebuildAt;
    private @Nullable CompletableFuture<Void> rebuild;

    FilterWatch(TestCache testCache, Caches caches, NodeRecorder history, Random random) {
        this.testCache = testCache;
        this.history = history;
        this.random = random;
        cache = caches.of(testCache.key(0));
        lookedAt = history.now();
        rebuildAt = lookedAt + random.nextLong(LONGEST_REST);
    }

    void look() {
        long start = history.now();
        CacheStats stats = cache.stats();
        if (stats.hiddenRows() > hiddenRows) {
            history.record(new FoundHidden(history.node, testCache, lookedAt, history.now()));
            hiddenRows = stats.hiddenRows();
        }
        lookedAt = start;
        if (start - talliedAt >= TALLY_EVERY) {
            history.record(new Rejected(history.node, testCache, stats.rejections() - rejections, start));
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
                NodeRecorder.await(rebuild);
                history.record(new Rebuilt(history.node, testCache, history.now()));
            } catch (RuntimeException e) {
                history.unexpected(e);
            }
            rebuild = null;
            rebuildAt = lookedAt + random.nextLong(LONGEST_REST);
        }
    }
}

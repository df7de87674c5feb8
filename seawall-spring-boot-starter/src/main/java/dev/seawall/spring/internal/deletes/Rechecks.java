package dev.seawall.spring.internal.deletes;

import dev.seawall.spring.internal.cache.FleetCaches;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at deletes a second time, once this node has asked Redis which caches there are. Another node may have built one
 * a moment before a delete, and stored the key. To ask first would double the time of every delete in the application.
 */
final class Rechecks {
    private static final Logger log = LoggerFactory.getLogger(Rechecks.class);
    private static final int MAX_WAITING = 100_000;

    /** The deletes of this long share one question. */
    private static final long BATCH_MILLIS = 20;

    private static final long RETRY_MILLIS = 250;

    private final FleetCaches caches;
    private final BlockingQueue<Runnable> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicBoolean isScheduled = new AtomicBoolean();
    private final AtomicBoolean hasOverflowed = new AtomicBoolean();

    Rechecks(FleetCaches caches) {
        this.caches = caches;
    }

    /** The recheck must not block. */
    void add(Runnable recheck) {
        if (!waiting.offer(recheck) && !hasOverflowed.getAndSet(true)) {
            log.warn(
                    "Seawall has not reached Redis for {} deletes. Later ones miss the caches that other nodes have"
                            + " built since. Clear those, if there are any.",
                    MAX_WAITING);
        }
        schedule(BATCH_MILLIS);
    }

    private void schedule(long millis) {
        if (!waiting.isEmpty() && caches.isOpen() && isScheduled.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS).execute(this::ask);
        }
    }

    private void ask() {
        int covered = waiting.size();
        var unused = caches.refresh().whenComplete((known, outage) -> {
            List<Runnable> due = new ArrayList<>();
            if (outage == null) {
                waiting.drainTo(due, covered);
                hasOverflowed.set(false);
            }
            isScheduled.set(false);
            schedule(outage == null ? BATCH_MILLIS : RETRY_MILLIS);
            due.forEach(Rechecks::run);
        });
    }

    private static void run(Runnable recheck) {
        try {
            recheck.run();
        } catch (RuntimeException failure) {
            log.warn("A delete may not have reached a cache that another node has just built", failure);
        }
    }
}

package dev.seawall.chaos.check;

import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Failover;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import java.util.Optional;
import java.util.Set;

/** A failover's window, from the fault on the primary until every node had switched and replayed, and what was read. */
public final class FailoverWindow {
    /** The hit rate after a failover is that of the reads which start this soon after its window. */
    private static final long RECOVERY_PERIOD = RunClock.SECOND;

    final long start;
    final long end;
    final String fault;
    final boolean cleared;
    final HitRate aftermath = new HitRate();

    private final Set<Integer> keys;
    private long staleReads;
    private long staleUntil;

    FailoverWindow(Failover failover, Timeline timeline, Optional<Episode> cause) {
        start = failover.start();
        end = timeline.switchedAfter(failover);
        fault = cause.map(Episode::fault).orElse("unplanned");
        cleared = cause.map(Episode::cleared).orElse(false);
        keys = Set.copyOf(failover.keys());
        staleUntil = start;
    }

    /** Returns whether the old primary may have taken the write. Generations and filter pages are on any shard. */
    boolean mayHaveLost(Write write, Read read) {
        return write.start() <= end
                && (write.replacesGeneration() || read.mayBeRejection() || keys.contains(read.key()));
    }

    /** The push for a replayed write may take one more window to count. */
    boolean covers(Read read) {
        return read.end() >= start
                && read.start() <= end + TestCache.of(read.key()).window();
    }

    void noteStale(Read read) {
        staleReads++;
        staleUntil = Math.max(staleUntil, read.start());
    }

    void noteRead(Read read, boolean hit) {
        if (read.start() > end && read.start() <= end + RECOVERY_PERIOD) {
            aftermath.count(hit);
        }
    }

    public long staleReads() {
        return staleReads;
    }

    /** Returns the time from the fault to the start of the last stale read, or 0 if there was none. */
    public long staleWindow() {
        return staleUntil - start;
    }
}

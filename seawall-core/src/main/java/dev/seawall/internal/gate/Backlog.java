package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * The loads that wait or run, over the life of one queue. A burst fills a healthy database's pool, and so slows its loads as an
 * overload does. Only the backlog tells the two apart. Guarded by the gate's lock.
 */
final class Backlog {
    /** A queue that was seen this recently has not gone. */
    private static final long GAP_NANOS = SECONDS.toNanos(1);

    private static final long EXCUSE_NANOS = SECONDS.toNanos(30);
    private static final double EXCUSED_GROWTH = 1.5;

    private long seenAt;
    private int loads;
    private int peak;
    private boolean stands;
    private int excusedLoads;
    private long excusedAt;

    Backlog(long now) {
        seenAt = now - GAP_NANOS;
    }

    void note(int loads, boolean stands, long now) {
        peak = exists(now) ? Math.max(peak, loads) : loads;
        seenAt = now;
        this.loads = loads;
        this.stands = stands;
        if (loads > excusedLoads) {
            excusedLoads = 0;
        }
    }

    boolean exists(long now) {
        return now - seenAt < GAP_NANOS;
    }

    /** Returns whether some cache's queue has lasted for a while without draining. */
    boolean stands(long now) {
        return stands && exists(now);
    }

    /** Like {@link #stands}, and sooner, since the while is long when the loads are. */
    boolean standsOrIsAtItsPeak(long now) {
        return exists(now) && (stands || loads == peak);
    }

    /** The limit is about to fall. The present backlog gets time to drain, unless it goes on growing as an overload's does. */
    void excuse(long now) {
        excusedLoads = (int) (EXCUSED_GROWTH * loads);
        excusedAt = now;
    }

    boolean isExcused(long now) {
        return excusedLoads > 0 && now - excusedAt < EXCUSE_NANOS;
    }
}

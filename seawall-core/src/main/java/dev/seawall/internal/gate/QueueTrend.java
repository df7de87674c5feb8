package dev.seawall.internal.gate;

/** Tells a burst, whose queue drains, from an overload, whose queue stands or grows. Guarded by the gate's lock. */
final class QueueTrend {
    private long periodStart;
    private int limitAtStart;
    private boolean draining;
    private boolean stood;

    /** Arrivals less admissions in this period. Shed loads are left out: they are no sign that the queue moves. */
    int growth;

    void restart(int limit, long now) {
        periodStart = now;
        limitAtStart = limit;
        draining = false;
        stood = false;
        growth = 0;
    }

    /** Whether the queue shrank in the last whole period or has in this one, or soon will because the limit grows fast. */
    boolean isDraining(long periodNanos, int limit, long now) {
        if (now - periodStart >= periodNanos) {
            boolean drained = growth < 0 || limit >= 2 * limitAtStart;
            restart(limit, now);
            draining = drained;
            stood = !drained;
        }
        return draining || growth < 0;
    }

    /** Whether the queue has lasted for a whole period, and did not drain in it. */
    boolean hasStood() {
        return stood;
    }
}

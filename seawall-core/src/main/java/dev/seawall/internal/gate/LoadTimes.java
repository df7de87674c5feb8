package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

/** How long one cache's loads take. Guarded by the gate's lock. */
final class LoadTimes {
    private static final long MIN_WAIT = SECONDS.toNanos(1);
    private static final int TYPICAL_LOADS_PER_WAIT = 10;

    /** Until a few loads have finished, a slow database and a hung one look alike: this is the benefit of the doubt. */
    private static final long COLD_WAIT = SECONDS.toNanos(5);

    private static final int WARM_UP_LOADS = 10;
    private static final int TYPICAL_WINDOW = 20;
    private static final int BASELINE_WINDOW = 100;

    private long loads;
    private long baselineLoads;
    private double typical;
    private double baseline;

    /**
     * Records an answered load, and returns its time as a multiple of the baseline.
     *
     * <p>Once warm, the baseline learns nothing from loads that ran in a crowd. If it did, it would follow the latency
     * that the crowd causes, and the limit would creep up to its ceiling on a saturated database.
     */
    double record(long nanos, boolean crowded) {
        double time = (double) Math.max(1, nanos);
        typical += (time - typical) / (double) Math.min(++loads, TYPICAL_WINDOW);
        if (!crowded || isCold()) {
            baseline += (time - baseline) / (double) Math.min(++baselineLoads, BASELINE_WINDOW);
        }
        // Forget a slow start, such as a connection pool being filled.
        baseline = Math.min(baseline, 2 * typical);
        return time / baseline;
    }

    /** How long it is reasonable to wait behind these loads. */
    long waitNanos() {
        return Math.max(isCold() ? COLD_WAIT : MIN_WAIT, (long) (TYPICAL_LOADS_PER_WAIT * typical));
    }

    private boolean isCold() {
        return loads < WARM_UP_LOADS;
    }
}

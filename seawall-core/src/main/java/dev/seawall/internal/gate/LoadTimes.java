package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * How long one cache's loads take. Each cache is compared only with itself, or a slow cache beside a fast one would
 * look like an overloaded database. Guarded by the gate's lock.
 */
final class LoadTimes {
    private static final long MIN_WAIT = SECONDS.toNanos(1);
    private static final int TYPICAL_LOADS_PER_WAIT = 10;

    /** Until a few loads have finished, a slow database and a hung one look alike. */
    private static final long COLD_WAIT = SECONDS.toNanos(5);

    private static final int WARM_UP_LOADS = 10;
    private static final int TYPICAL_WINDOW = 20;
    private static final int BASELINE_ROUNDS = 4;
    private static final double STEEP = Math.log(2);
    private static final int RECENT_WINDOW = 8;

    /** Below this, a load's time says more about this machine's scheduler than about the database. */
    private static final double NOISE_NANOS = MILLISECONDS.toNanos(1);

    private long loads;
    private double typical;
    private double recent;

    // Sums and means of logarithms, which a few very slow loads hardly move.
    private int roundLoads;
    private double roundSum;
    private double previous = Double.NaN;
    private double baseline = Double.NaN;

    void answered(long nanos) {
        typical += ((double) nanos - typical) / (double) Math.min(++loads, TYPICAL_WINDOW);
        recent += (logOf(nanos) - recent) / (double) Math.min(loads, RECENT_WINDOW);
    }

    /** How much slower the last few loads were than the baseline. */
    double recentSlowdown() {
        return Double.isNaN(baseline) ? 0 : recent - baseline;
    }

    double slowdownOf(long nanos) {
        return Double.isNaN(baseline) ? 0 : logOf(nanos) - baseline;
    }

    long typicalNanos() {
        return (long) typical;
    }

    /** How long it is reasonable to wait behind these loads. */
    long waitNanos() {
        return Math.max(loads < WARM_UP_LOADS ? COLD_WAIT : MIN_WAIT, TYPICAL_LOADS_PER_WAIT * typicalNanos());
    }

    /** Returns whether this is the cache's first load in the {@link AdaptiveLimit}'s round. */
    boolean addToRound(long nanos) {
        roundSum += logOf(nanos);
        return ++roundLoads == 1;
    }

    private static double logOf(long nanos) {
        return nanos > NOISE_NANOS ? Math.log((double) nanos / NOISE_NANOS) : 0;
    }

    /** How much slower the round's loads were than the last round's, summed over them. */
    double changeSum() {
        return Double.isNaN(previous) ? 0 : roundSum - roundLoads * previous;
    }

    /** How much slower the round's loads were than the baseline, summed over them. */
    double slowdownSum() {
        return Double.isNaN(baseline) ? 0 : roundSum - roundLoads * baseline;
    }

    /** The baseline does not rise at high concurrency, where it would follow the latency that the gate lets happen. */
    void endRound(boolean lowConcurrency) {
        previous = roundSum / roundLoads;
        double rise = previous - baseline;
        // A steep fall means that the baseline was a slow start, such as a connection pool being filled.
        if (Double.isNaN(baseline) || rise < -STEEP || (lowConcurrency && rise > STEEP)) {
            baseline = previous;
        } else if (lowConcurrency) {
            baseline += rise / BASELINE_ROUNDS;
        }
    }

    void clearRound() {
        roundLoads = 0;
        roundSum = 0;
    }
}

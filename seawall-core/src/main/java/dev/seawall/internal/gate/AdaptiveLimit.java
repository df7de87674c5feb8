package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.AIMDLimit;
import java.util.Arrays;

/**
 * How many loads may run at once: it grows while latency holds and backs off when latency doubles.
 *
 * <p>The algorithm is fed slowdowns, each load's time relative to its own cache's baseline. With raw times, a slow
 * cache beside a fast one would look like an overloaded database. Guarded by the gate's lock.
 */
final class AdaptiveLimit {
    private static final int INITIAL = 32;
    private static final int FLOOR = 8;
    private static final int DEFAULT_CEILING = 200;
    private static final double TOLERATED_SLOWDOWN = 2;

    /** The algorithm sees the median of this many loads, so that outliers do not move it. */
    private static final int WINDOW = 7;

    private final int ceiling;
    private final Limit algorithm;
    private final double[] slowdowns = new double[WINDOW];
    private int samples;
    private long backedOffAt;

    AdaptiveLimit(int maxConcurrentLoads, long now) {
        ceiling = maxConcurrentLoads == 0 ? DEFAULT_CEILING : maxConcurrentLoads;
        algorithm = AIMDLimit.newBuilder()
                .initialLimit(Math.min(INITIAL, ceiling))
                .minLimit(Math.min(FLOOR, ceiling))
                .maxLimit(ceiling)
                .timeout(asLatency(TOLERATED_SLOWDOWN), NANOSECONDS)
                .build();
        backedOffAt = now;
    }

    /** Whether this many loads at once are more than the gate allows without evidence. */
    static boolean isCrowd(int concurrency) {
        return concurrency > INITIAL;
    }

    int ceiling() {
        return ceiling;
    }

    int get() {
        return algorithm.getLimit();
    }

    /** Records a load that ran as one of {@code concurrency}. A failed load's slowdown is infinite. */
    void record(double slowdown, int concurrency, long startedAt, long now) {
        int limit = get();
        // A load says nothing about the present limit if it ran far below it, or began under a higher one.
        if (concurrency < limit / 2 || startedAt - backedOffAt < 0) {
            return;
        }
        slowdowns[samples++] = slowdown;
        if (samples == WINDOW) {
            samples = 0;
            Arrays.sort(slowdowns);
            algorithm.onSample(startedAt, asLatency(slowdowns[WINDOW / 2]), concurrency, false);
            if (get() < limit) {
                backedOffAt = now;
            }
        }
    }

    private static long asLatency(double slowdown) {
        return (long) (slowdown * 1_000);
    }
}

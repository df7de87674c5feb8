package dev.seawall.internal.gate;

/**
 * Finds out whether a deep cut of the limit has helped. If loads stay as slow as they were, concurrency was not the cause,
 * and the cut only holds healthy traffic up. Slowdowns are logarithms. Guarded by the gate's lock.
 */
final class CutTrial {
    private static final int SAMPLES = 8;

    /** The other nodes need this many load times to cut their limits too. */
    private static final int LOADS_TO_SETTLE = 2;

    private static final double LEAST_RELIEF = 0.15;

    final int limitBefore;
    final long cutAt;
    private final double slowdownBefore;
    private final long settledAt;
    private double slowdownSum;
    private int samples;

    CutTrial(int limitBefore, double slowdownBefore, long loadNanos, long now) {
        this.limitBefore = limitBefore;
        this.slowdownBefore = slowdownBefore;
        cutAt = now;
        settledAt = now + LOADS_TO_SETTLE * loadNanos;
    }

    /** Records a load, and returns whether the trial is over. */
    boolean record(double slowdown, long beganAt) {
        if (beganAt - settledAt >= 0) {
            slowdownSum += slowdown;
            samples++;
        }
        return samples >= SAMPLES;
    }

    boolean hasHelped() {
        return slowdownSum / samples < slowdownBefore - LEAST_RELIEF;
    }
}

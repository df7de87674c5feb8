package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Tells a cache whose loads wait for its queued loads from one whose loads are slow. In both, a quick load that passes
 * the limit in a stall is answered first. Only in the former does an older load end right after it, time and again.
 * Guarded by the gate's lock.
 */
final class StallEvidence {
    private static final long RIGHT_AFTER_NANOS = MILLISECONDS.toNanos(5);
    private static final int TIMES_IN_A_ROW = 2;

    private boolean awaitsOlderLoad;
    private long testBeganAt;
    private long testAnsweredAt;
    private int inARow;

    boolean loadsWaitForQueuedLoads() {
        return inARow == TIMES_IN_A_ROW;
    }

    void testAnsweredFirst(long beganAt, long now) {
        if (awaitsOlderLoad) {
            inARow = 0;
        }
        awaitsOlderLoad = true;
        testBeganAt = beganAt;
        testAnsweredAt = now;
    }

    /** Records the end of a load, and returns whether it shows that loads wait for queued loads. */
    boolean ended(long beganAt, long now) {
        if (!awaitsOlderLoad || beganAt - testBeganAt >= 0) {
            return false;
        }
        awaitsOlderLoad = false;
        inARow = now - testAnsweredAt <= RIGHT_AFTER_NANOS ? Math.min(TIMES_IN_A_ROW, inARow + 1) : 0;
        return loadsWaitForQueuedLoads();
    }
}

package dev.seawall.bench.feature;

import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Wait;
import java.time.Duration;

/**
 * One way to use a feature.
 *
 * @param loads how many loads each call makes, which shows that it takes the path that its row names
 * @param pause how long a call must wait after the last one; if not zero, a round times one call
 */
record Call(Runnable work, int loads, Duration pause) {
    /** For reads that a key filter stops. It lets a share pass, and loads some on purpose. */
    static final int FEW_LOADS = -1;

    private static final int LARGEST_BATCH = 256;

    Call(Runnable work, int loads) {
        this(work, loads, Duration.ZERO);
    }

    /** The first call is not timed, since it stores what a hit then finds. The {@code drain} is. */
    double microsEach(Duration time, Rows rows, Runnable drain) {
        work.run();
        drain.run();
        Wait.sleep(pause);

        long before = rows.loads();
        long calls = 0;
        long start = System.nanoTime();
        do {
            // Batches keep the clock out of the time of a local hit.
            for (long left = Math.min(calls / 8 + 1, LARGEST_BATCH); left > 0; left--, calls++) {
                work.run();
            }
        } while (pause.isZero() && System.nanoTime() - start < time.toNanos());
        drain.run();
        long nanos = System.nanoTime() - start;

        long made = rows.loads() - before;
        if (loads == FEW_LOADS) {
            InvalidRound.unlessAtMost("Loads", made, 2 + calls / 10);
        } else {
            InvalidRound.unlessEqual("Loads", made, calls * loads);
        }
        return nanos / 1e3 / calls;
    }
}

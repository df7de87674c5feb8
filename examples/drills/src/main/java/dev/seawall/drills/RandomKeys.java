package dev.seawall.drills;

import java.time.Duration;
import java.util.Random;

/** No absent key comes twice, so caching "no such row" is no help. A filter that hid a new row would show as stale reads. */
final class RandomKeys implements Drill {
    static final int READS = 4_000;
    static final int NEW_ROWS = 20;

    private static final int ROWS = 10_000;
    private static final int READS_PER_REAL_ONE = READS / NEW_ROWS;

    @Override
    public String name() {
        return "random-keys";
    }

    @Override
    public String description() {
        return "4,000 reads ask for random rows that do not exist, and for 20 that were just inserted";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(5)).with(Feature.KEY_FILTER);
    }

    @Override
    public void execute(Run run) throws Exception {
        long[] ids = new Random(1).longs(READS, ROWS + NEW_ROWS, Long.MAX_VALUE).toArray();
        for (int row = 0; row < NEW_ROWS; row++) {
            int read = row * READS_PER_REAL_ONE + row;
            ids[read] = (long) ROWS + row;
            run.write(read + 1, ids[read]);
        }

        run.startMeasuring();
        run.send(Traffic.burst(READS, 8, read -> ids[read]));
    }
}

package dev.seawall.drills;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Half of the reads resume at once, in time for a delayed second delete to repair them. The others resume too late. */
final class OvertakenRead implements Drill {
    private static final int ROWS = 20;
    private static final Duration LONG_STALL = Duration.ofSeconds(1);

    @Override
    public String name() {
        return "overtaken";
    }

    @Override
    public String description() {
        return "Writes overtake 20 slow reads, of which 10 stall for a second";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(5));
    }

    @Override
    public void execute(Run run) throws Exception {
        CountDownLatch haveOldRows = new CountDownLatch(ROWS);
        Set<Integer> resumed = ConcurrentHashMap.newKeySet();
        List<Future<?>> slowReads = new ArrayList<>();
        for (int id = 0; id < ROWS; id++) {
            int row = id;
            run.table().stallNextRead(row, () -> {
                haveOldRows.countDown();
                Waits.until("the write", () -> resumed.contains(row));
            });
            slowReads.add(run.startRead(row, row));
        }
        Waits.until("the slow reads", () -> haveOldRows.getCount() == 0);

        for (int id = 0; id < ROWS; id++) {
            run.write(id + 1, id);
            if (id % 2 == 0) {
                resumed.add(id);
            }
        }
        Waits.sleep(LONG_STALL);
        run.awaitSettled();
        IntStream.range(0, ROWS).forEach(resumed::add);
        run.await(slowReads);

        run.startMeasuring();
        run.readAllRows();
    }
}

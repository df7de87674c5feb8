package dev.seawall.drills;

import java.time.Duration;

/** What the writer had queued for Redis dies with it. Only the database still knows that the rows changed. */
final class DeadWriter implements Drill {
    static final int ROWS = 10;

    @Override
    public String name() {
        return "dead-writer";
    }

    @Override
    public String description() {
        return "A node that is cut off from Redis changes 10 rows and dies, and the others read them for 2 s";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(5)).withProxies().with(Feature.OUTBOX);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.readAllRows();

        run.startMeasuring();
        run.cutOffFirstNode();
        for (int id = 0; id < ROWS; id++) {
            run.write(0, id);
        }
        run.loseFirstNode();
        run.send(Traffic.steady(1_000, Duration.ofSeconds(2), 4, run::rowInTurn));
    }
}

package dev.seawall.drills;

import java.time.Duration;

/** The nodes lose their connections. Redis itself runs on, and so comes back with entries that are out of date. */
final class Outage implements Drill {
    private static final int CHANGED_ROWS = 10;

    @Override
    public String name() {
        return "outage";
    }

    @Override
    public String description() {
        return "Redis is gone for 3 s under 2,000 reads a second, and 10 of 50 rows change";
    }

    @Override
    public Settings settings() {
        return Settings.of(50, Duration.ofMillis(5)).withProxies();
    }

    @Override
    public void execute(Run run) throws Exception {
        run.readAllRows();

        run.startMeasuring();
        run.cutOffAllNodes();
        readFor(Duration.ofMillis(1_500), run);
        for (int id = 0; id < CHANGED_ROWS; id++) {
            run.write(id, id);
        }
        readFor(Duration.ofMillis(1_500), run);
        run.reconnectAllNodes();
        readFor(Duration.ofSeconds(2), run);
        run.awaitSettled();
        run.readAllRows();
    }

    private static void readFor(Duration length, Run run) throws Exception {
        run.send(Traffic.steady(2_000, length, 8, run::rowInTurn));
    }
}

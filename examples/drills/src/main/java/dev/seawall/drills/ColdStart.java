package dev.seawall.drills;

import java.time.Duration;

/** Both sides warm up in bulk. They differ in whether a node can see what the others are loading. */
final class ColdStart implements Drill {
    static final int ROWS = 2_000;

    @Override
    public String name() {
        return "cold-start";
    }

    @Override
    public String description() {
        return "All nodes warm up an empty Redis with the same 2,000 rows, which are then read";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(50));
    }

    @Override
    public void execute(Run run) throws Exception {
        run.startMeasuring();
        run.warmUpAllNodes();
        run.send(Traffic.burst(ROWS, 8, read -> read));
    }
}

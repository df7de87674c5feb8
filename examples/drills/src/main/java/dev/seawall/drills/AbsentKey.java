package dev.seawall.drills;

import java.time.Duration;

final class AbsentKey implements Drill {
    @Override
    public String name() {
        return "absent";
    }

    @Override
    public String description() {
        return "A row that does not exist is asked for 4,000 times";
    }

    @Override
    public Settings settings() {
        return Settings.of(0, Duration.ofMillis(5));
    }

    @Override
    public void execute(Run run) throws Exception {
        run.startMeasuring();
        run.send(Traffic.burst(4_000, 8, read -> 404));
    }
}

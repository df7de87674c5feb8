package dev.seawall.drills;

import java.time.Duration;

/** Someone adds a way to change rows, and does not know that they are cached. */
final class ForgottenEviction implements Drill {
    static final int ROWS = 50;
    static final int CHANGED = 10;

    @Override
    public String name() {
        return "forgotten-eviction";
    }

    @Override
    public String description() {
        return "Code that evicts nothing changes 10 of 50 cached rows, and all are then read for 2 s";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(5)).with(Feature.TRACK_SQL);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.cacheAllRows();

        run.startMeasuring();
        for (int id = 0; id < CHANGED; id++) {
            run.writeWithoutEviction(id, id);
        }
        run.send(Traffic.steady(1_000, Duration.ofSeconds(2), 4, run::rowInTurn));
    }
}

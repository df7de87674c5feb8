package dev.seawall.drills;

import java.time.Duration;

/** The lag is within {@link Settings#ASSUMED_LAG}, so delayed double delete works as it is meant to. */
final class ReplicaLag implements Drill {
    private static final int ROWS = 20;

    @Override
    public String name() {
        return "replica-lag";
    }

    @Override
    public String description() {
        return "20 rows change, and reads go to a replica that is 300 ms behind";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(5)).withReplicaLag(Duration.ofMillis(300));
    }

    @Override
    public void execute(Run run) throws Exception {
        run.readAllRows();
        // Seawall keeps a first load from a replica only for the assumed lag. Let both start from lasting entries.
        Waits.sleep(Settings.ASSUMED_LAG);
        run.readAllRows();

        run.startMeasuring();
        for (int id = 0; id < ROWS; id++) {
            run.write(id, id);
        }
        run.send(Traffic.steady(2_000, Duration.ofSeconds(1), 8, run::rowInTurn));
    }
}

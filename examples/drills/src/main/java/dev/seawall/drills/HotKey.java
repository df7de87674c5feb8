package dev.seawall.drills;

import java.time.Duration;

/** Unlike in a {@link Stampede}, the readers never pause, so the key can be reloaded before it expires. */
final class HotKey implements Drill {
    @Override
    public String name() {
        return "hot-key";
    }

    @Override
    public String description() {
        return "A key with a TTL of 1 s and a query of 100 ms is read 400 times a second for 2.5 s";
    }

    @Override
    public Settings settings() {
        return Settings.of(1, Duration.ofMillis(100))
                .withTtl(Duration.ofSeconds(1))
                .with(Feature.REFRESH_AHEAD);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.readAllRows();

        run.startMeasuring();
        // Enough threads that the reads which fall due during a query all begin on time, and have their wait measured.
        run.send(Traffic.steady(400, Duration.ofMillis(2_500), 16, read -> 0));
    }
}

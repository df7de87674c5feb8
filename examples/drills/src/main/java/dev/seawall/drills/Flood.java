package dev.seawall.drills;

import java.time.Duration;

/** Every read is for another row, so no cache can help, and only a rate limit protects the database. */
final class Flood implements Drill {
    static final int LIMIT = 1_000;

    private static final Traffic MISSES = Traffic.steady(2_500, Duration.ofSeconds(2), 16, read -> read);

    @Override
    public String name() {
        return "rate-limit";
    }

    @Override
    public String description() {
        return "2,500 misses a second for 2 s, against a limit of 1,000 queries a second";
    }

    @Override
    public Settings settings() {
        return Settings.of(MISSES.reads(), Duration.ofMillis(5)).withQueriesPerSecond(LIMIT);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.startMeasuring();
        run.send(MISSES);
    }
}

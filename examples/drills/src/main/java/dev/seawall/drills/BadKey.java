package dev.seawall.drills;

import java.time.Duration;

/** A breaker that judged the cache by this one key would turn the other rows away too. */
final class BadKey implements Drill {
    /** One read in this many is for the bad row. */
    static final int ONE_IN = 11;

    private static final long BAD_ROW = 0;
    private static final Traffic READS =
            Traffic.steady(220, Duration.ofSeconds(4), 16, read -> read % ONE_IN == 0 ? BAD_ROW : read);

    @Override
    public String name() {
        return "bad-key";
    }

    @Override
    public String description() {
        return "One row's query always times out; it gets 80 reads in 4 s, and 800 other rows get one each";
    }

    @Override
    public Settings settings() {
        return Settings.of(READS.reads(), Duration.ofMillis(5));
    }

    @Override
    public void execute(Run run) throws Exception {
        run.table().timeOut(BAD_ROW, Duration.ofMillis(100));
        run.startMeasuring();
        run.send(READS);
    }
}

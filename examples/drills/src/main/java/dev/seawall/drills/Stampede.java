package dev.seawall.drills;

import java.time.Duration;

final class Stampede implements Drill {
    private static final Duration TTL = Duration.ofSeconds(1);
    private static final int THREADS_PER_NODE = 50;

    @Override
    public String name() {
        return "stampede";
    }

    @Override
    public String description() {
        return "A hot key expires, and 200 threads ask for it at once";
    }

    @Override
    public Settings settings() {
        return Settings.of(1, Duration.ofMillis(100)).withTtl(TTL);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.readAllRows();
        Waits.sleep(TTL.plusMillis(50));

        run.startMeasuring();
        run.send(Traffic.burst(THREADS_PER_NODE * Settings.NODES, THREADS_PER_NODE, read -> 0));
    }
}

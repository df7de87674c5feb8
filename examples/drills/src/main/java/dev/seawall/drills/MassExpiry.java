package dev.seawall.drills;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The worst case, in which jitter is no help: the traffic arrives when the last key has expired. */
final class MassExpiry implements Drill {
    private static final int ROWS = 400;
    private static final Duration TTL = Duration.ofSeconds(2);

    @Override
    public String name() {
        return "mass-expiry";
    }

    @Override
    public String description() {
        return "400 keys expire together, and 128 threads read them in random order";
    }

    @Override
    public Settings settings() {
        return Settings.of(ROWS, Duration.ofMillis(10)).withTtl(TTL);
    }

    @Override
    public void execute(Run run) throws Exception {
        List<Long> order = IntStream.range(0, ROWS * Settings.NODES)
                .mapToObj(run::rowInTurn)
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(order, new Random(1));
        run.readAllRows();
        Waits.sleep(TTL.plusMillis(50));

        run.startMeasuring();
        run.send(Traffic.burst(order.size(), 32, order::get));
    }
}

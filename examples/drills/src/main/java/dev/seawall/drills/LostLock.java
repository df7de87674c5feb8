package dev.seawall.drills;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

final class LostLock implements Drill {
    private static final int JOBS = 3;
    private static final Duration LEASE = Duration.ofMillis(500);
    private static final Duration WORK = Duration.ofMillis(650);

    @Override
    public String name() {
        return "lost-lock";
    }

    @Override
    public String description() {
        return "3 nodes each add 1 under a lock, and take longer than its lease. The total is the sum";
    }

    @Override
    public Settings settings() {
        return Settings.of(1, Duration.ZERO);
    }

    @Override
    public void execute(Run run) throws Exception {
        AtomicLong sum = new AtomicLong();

        run.startMeasuring();
        run.callShops(
                JOBS,
                1,
                shop -> shop.underLock(LEASE, () -> {
                    long before = sum.get();
                    Waits.sleep(WORK);
                    sum.set(before + 1);
                }));
        run.total(JOBS, sum.get());
    }
}

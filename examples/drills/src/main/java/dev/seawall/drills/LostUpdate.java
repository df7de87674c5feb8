package dev.seawall.drills;

import java.time.Duration;

final class LostUpdate implements Drill {
    private static final int RAISES = 800;
    private static final long STEP = 10;

    @Override
    public String name() {
        return "lost-update";
    }

    @Override
    public String description() {
        return "16 threads add 10 to a price of 10, 800 times in all. The total is the final price";
    }

    @Override
    public Settings settings() {
        return Settings.of(1, Duration.ZERO);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.shop().open(STEP, 0);

        run.startMeasuring();
        run.callShops(RAISES, 4, shop -> shop.raisePrice(STEP));
        run.total(STEP + RAISES * STEP, run.shop().price());
    }
}

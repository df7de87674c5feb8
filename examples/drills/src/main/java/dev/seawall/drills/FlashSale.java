package dev.seawall.drills;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

final class FlashSale implements Drill {
    private static final int ITEMS = 100;
    private static final int BUYERS = 2_000;

    @Override
    public String name() {
        return "flash-sale";
    }

    @Override
    public String description() {
        return "2,000 buyers on 200 threads want one of 100 items. The total is the items sold";
    }

    @Override
    public Settings settings() {
        return Settings.of(1, Duration.ZERO);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.shop().open(0, ITEMS);
        AtomicLong sold = new AtomicLong();

        run.startMeasuring();
        run.callShops(BUYERS, 50, shop -> sold.addAndGet(shop.sellOne() ? 1 : 0));
        run.total(ITEMS, sold.get());
    }
}

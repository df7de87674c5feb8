package dev.seawall.drills;

import java.time.Duration;

/** Not reported. It takes each contender through misses, hits and writes, so that no drill pays for class loading. */
final class WarmUp implements Drill {
    @Override
    public String name() {
        return "warm-up";
    }

    @Override
    public String description() {
        return "Misses, hits and writes";
    }

    @Override
    public Settings settings() {
        return Settings.of(500, Duration.ZERO);
    }

    @Override
    public void execute(Run run) throws Exception {
        run.readAllRows();
        for (int id = 0; id < 20; id++) {
            run.write(id, id);
        }
        run.readAllRows();
        run.shop().open(0, 10);
        run.callShops(20, 1, shop -> shop.raisePrice(shop.sellOne() ? 1 : 0));
    }
}

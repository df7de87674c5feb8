package dev.seawall.drills;

import static java.util.Objects.requireNonNull;

import dev.seawall.AtomicValue;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import java.time.Duration;

/** An atomic value, a counter and a lock. They last only for a drill, so a Redis that may evict them will do. */
final class SeawallShop implements Shop {
    private final AtomicValue<Long> price;
    private final AtomicValue.Counter stock;
    private final SeawallLock lock;

    SeawallShop(Seawall seawall) {
        price = seawall.atomic("price", Long.class).allowingEviction();
        stock = seawall.counter("stock").allowingEviction();
        lock = seawall.lock("shop");
    }

    @Override
    public void open(long firstPrice, long items) {
        price.set(firstPrice);
        stock.set(items);
    }

    @Override
    public void raisePrice(long amount) {
        price.update(0L, current -> current + amount);
    }

    @Override
    public long price() {
        return requireNonNull(price.get());
    }

    @Override
    public boolean sellOne() {
        return stock.tryTake(1).isPresent();
    }

    @Override
    public void underLock(Duration lease, Runnable work) {
        lock.withLease(lease).run(Waits.PATIENCE, held -> work.run());
    }
}

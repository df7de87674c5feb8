package dev.seawall.support;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Real time, which a test can move ahead or stop. */
public final class Ticker implements LongSupplier {
    private final AtomicLong ahead = new AtomicLong();
    private volatile LongSupplier time = System::nanoTime;

    public Seawall.Builder drive(Seawall.Builder builder) {
        return Internals.withTicker(builder, this);
    }

    public void advance(Duration time) {
        ahead.addAndGet(time.toNanos());
    }

    public void stop() {
        long now = System.nanoTime();
        time = () -> now;
    }

    public void resume() {
        time = System::nanoTime;
    }

    @Override
    public long getAsLong() {
        return time.getAsLong() + ahead.get();
    }
}

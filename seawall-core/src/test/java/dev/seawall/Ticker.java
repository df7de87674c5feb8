package dev.seawall;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Real time, which a test can move ahead or stop. */
final class Ticker implements LongSupplier {
    private final AtomicLong ahead = new AtomicLong();
    private volatile LongSupplier time = System::nanoTime;

    Seawall.Builder drive(Seawall.Builder builder) {
        builder.ticker = this;
        return builder;
    }

    void advance(Duration time) {
        ahead.addAndGet(time.toNanos());
    }

    void stop() {
        long now = System.nanoTime();
        time = () -> now;
    }

    void resume() {
        time = System::nanoTime;
    }

    @Override
    public long getAsLong() {
        return time.getAsLong() + ahead.get();
    }
}

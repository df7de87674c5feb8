package dev.seawall;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Real time, which a test can move ahead. */
final class Ticker implements LongSupplier {
    private final AtomicLong ahead = new AtomicLong();

    Seawall.Builder drive(Seawall.Builder builder) {
        builder.ticker = this;
        return builder;
    }

    void advance(Duration time) {
        ahead.addAndGet(time.toNanos());
    }

    @Override
    public long getAsLong() {
        return System.nanoTime() + ahead.get();
    }
}

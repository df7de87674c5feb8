package dev.seawall.internal.runtime;

import java.util.function.LongSupplier;

/** Nanoseconds since the node started. They never wrap, so instants compare with {@code <} and {@code >}. */
public final class Clock {
    /** Earlier than every instant. */
    public static final long NEVER = Long.MIN_VALUE / 2;

    private final LongSupplier ticker;
    private final long origin;

    public Clock(LongSupplier ticker) {
        this.ticker = ticker;
        this.origin = ticker.getAsLong();
    }

    public long now() {
        return ticker.getAsLong() - origin;
    }
}

package dev.seawall;

import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Lets tests in other packages reach what the API keeps to its own. */
public final class Internals {
    private Internals() {}

    public static Seawall.Builder withClocks(Seawall.Builder builder, Supplier<Clock> clocks) {
        builder.clocks = clocks;
        return builder;
    }

    /** Replaces the time that a node reads. Its timer stays on the system's. */
    public static Seawall.Builder withTicker(Seawall.Builder builder, LongSupplier ticker) {
        return withClocks(builder, () -> new Clock(ticker.getAsLong()) {
            @Override
            protected long nanoTime() {
                return ticker.getAsLong();
            }
        });
    }

    public static Filter filterOf(Seawall node, String cache) {
        return node.node().caches().byName().get(cache).filter();
    }

    public static Seawall.Builder withMarkTerm(Seawall.Builder builder, Duration term) {
        builder.markTerm = term;
        return builder;
    }

    public static Seawall.Builder withJournalLimits(Seawall.Builder builder, Journal.Limits limits) {
        builder.journalLimits = limits;
        return builder;
    }
}

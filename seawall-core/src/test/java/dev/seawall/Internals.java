package dev.seawall;

import dev.seawall.internal.recovery.Journal;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Lets tests in other packages reach what the API keeps to its own. */
public final class Internals {
    private Internals() {}

    public static Seawall.Builder withTicker(Seawall.Builder builder, LongSupplier ticker) {
        builder.ticker = ticker;
        return builder;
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

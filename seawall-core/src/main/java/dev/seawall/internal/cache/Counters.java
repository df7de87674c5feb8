package dev.seawall.internal.cache;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** The counts of the caches that share a name. */
public final class Counters {
    private final LongAdder[] counts =
            Stream.generate(LongAdder::new).limit(Counter.values().length).toArray(LongAdder[]::new);

    public void count(Counter counter) {
        of(counter).increment();
    }

    public void add(Counter counter, long amount) {
        of(counter).add(amount);
    }

    public long sum(Counter counter) {
        return of(counter).sum();
    }

    @SuppressWarnings("EnumOrdinal") // An EnumMap would check the key's class on every count.
    private LongAdder of(Counter counter) {
        return counts[counter.ordinal()];
    }
}

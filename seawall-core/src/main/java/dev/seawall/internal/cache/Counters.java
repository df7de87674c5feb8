package dev.seawall.internal.cache;

import dev.seawall.Answer;
import dev.seawall.OverloadedException;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counts of the caches that share a name. */
public final class Counters {
    private final LongAdder[] counts =
            Stream.generate(LongAdder::new).limit(Counter.values().length).toArray(LongAdder[]::new);

    public void count(Counter counter) {
        of(counter).increment();
    }

    /** Counts a read that no cached value answered, and that may have failed. */
    public void countMiss(@Nullable Throwable failure) {
        count(Counter.MISSES);
        if (failure != null && Futures.causeOf(failure) instanceof OverloadedException) {
            count(Counter.SHED_READS);
        }
    }

    /** Counts a read that a cached value answered, in one of the two tiers. */
    public void countHit(Counter tier, Answer.Origin origin) {
        count(tier);
        if (origin == Answer.Origin.STALE) {
            count(Counter.STALE_ANSWERS);
        }
    }

    public void add(Counter counter, long amount) {
        of(counter).add(amount);
    }

    public long sum(Counter counter) {
        return of(counter).sum();
    }

    /** For a path that counts too often to look its counter up. */
    @SuppressWarnings("EnumOrdinal") // An EnumMap would check the key's class on every count.
    public LongAdder of(Counter counter) {
        return counts[counter.ordinal()];
    }
}

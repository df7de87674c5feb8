package dev.seawall.internal.write;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.protocol.Generation;
import dev.seawall.internal.protocol.Lineage;
import dev.seawall.internal.protocol.Notice;
import dev.seawall.internal.protocol.Reservation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a write wants to leave under one key: a value for each of the cache's types. Its write's lock guards it. */
final class Put {
    private final CacheState<?, ?> cache;
    private final Lineage lineage;
    private final CompletableFuture<@Nullable Reservation> reservation;

    /** From the time of the reservation, so that a later clear makes the value a miss. */
    private final CompletableFuture<@Nullable Generation> generation;

    private final Map<Integer, Reservation.Value> values = new LinkedHashMap<>();
    private @Nullable Scope author;
    private long datesFrom;

    Put(
            CacheState<?, ?> cache,
            Lineage lineage,
            CompletableFuture<@Nullable Reservation> reservation,
            CompletableFuture<@Nullable Generation> generation) {
        this.cache = cache;
        this.lineage = lineage;
        this.reservation = reservation;
        this.generation = generation;
    }

    /** Completes with whether Redis took the mark. */
    CompletableFuture<Boolean> marked() {
        return reservation.thenCombine(generation, (made, known) -> made != null);
    }

    /** Takes a value, or null for one that is not to be cached. It replaces all that an earlier scope gave. */
    void set(Scope from, Reservation.@Nullable Value value, long instant) {
        if (author != from || value == null) {
            clear();
        }
        author = from;
        if (value != null) {
            datesFrom = values.isEmpty() ? instant : Math.min(datesFrom, instant);
            values.put(value.shape(), value);
        }
    }

    void clear() {
        values.clear();
    }

    /** Returns the end of the write, with the values if nothing is known against them. */
    Notice addTo(Notice end) {
        if (values.isEmpty()) {
            return end;
        }
        Reservation made = reservation.getNow(null);
        Generation known = generation.getNow(null);
        if (made == null || known == null || !made.covers(datesFrom, known)) {
            cache.count(Counter.REFUSED_FILLS);
            return end;
        }
        values.values().forEach(value -> lineage.keepFor(value.ttl().plus(value.stale())));
        return end.firstSentAs(made.put(known, List.copyOf(values.values())));
    }
}

package dev.seawall.internal.write;

import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Reservation;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.redis.Command;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a write wants to leave under one key: a value for each of the cache's types. Its write's lock guards it. */
final class Put {
    private final WriteTarget<?, ?> cache;
    private final EntryGenerations generations;
    private final Condition condition;
    private final Map<Integer, Reservation.Value> values = new LinkedHashMap<>();
    private @Nullable Scope author;
    private long datesFrom;

    /** What keeps the values out if another write overlapped. */
    private interface Condition {
        /** Returns the command that ends the write with the values, or null if they are known to be too old. */
        @Nullable
        Command commandFor(List<Reservation.Value> values, long datesFrom);
    }

    private Put(WriteTarget<?, ?> cache, EntryGenerations generations, Condition condition) {
        this.cache = cache;
        this.generations = generations;
        this.condition = condition;
    }

    /** The generation is from the time of the reservation, so that a later clear makes the value a miss. */
    static Put reserved(
            WriteTarget<?, ?> cache,
            EntryGenerations generations,
            CompletableFuture<@Nullable Reservation> reservation,
            CompletableFuture<@Nullable Generation> generation) {
        return new Put(cache, generations, (values, datesFrom) -> {
            Reservation made = reservation.getNow(null);
            Generation known = generation.getNow(null);
            return made == null || known == null || !made.covers(datesFrom, known) ? null : made.put(known, values);
        });
    }

    static Put ifUnchanged(
            WriteTarget<?, ?> cache, EntryGenerations generations, EntryVersion version, long markToken) {
        return new Put(cache, generations, (values, datesFrom) -> version.put(markToken, values, datesFrom));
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

    /** Replaces a value if it still stands. Null takes all values back. */
    @SuppressWarnings("ReferenceEquality")
    void replace(Reservation.Value old, Reservation.@Nullable Value value) {
        if (values.get(old.shape()) != old) {
            return;
        }
        if (value == null) {
            clear();
        } else {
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
        Command put = condition.commandFor(List.copyOf(values.values()), datesFrom);
        if (put == null) {
            cache.group().counters().count(Counter.REFUSED_FILLS);
            return end;
        }
        values.values().forEach(value -> generations.keepFor(value.ttl().plus(value.stale())));
        return end.firstSentAs(put);
    }
}

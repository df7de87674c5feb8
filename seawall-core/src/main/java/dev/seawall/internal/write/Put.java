package dev.seawall.internal.write;

import dev.seawall.internal.entry.PutValue;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.redis.Command;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a write wants to leave under one key: a value for each of the cache's types. Its write's lock guards it. */
final class Put {
    private final EntryGenerations generations;
    private final Condition condition;
    private final List<PutValue> values = new ArrayList<>(1);
    private @Nullable Scope author;
    private long datesFrom;

    /** A reservation or a version, which keeps the values out if another write overlapped. */
    interface Condition {
        /** Returns the command that ends the write with the values, or null if they are known to be too old. */
        @Nullable
        Command commandFor(List<PutValue> values, long datesFrom);
    }

    Put(EntryGenerations generations, Condition condition) {
        this.generations = generations;
        this.condition = condition;
    }

    /** Takes a value, or null for one that is not to be cached. It replaces all that an earlier scope gave. */
    void set(Scope from, @Nullable PutValue value, long instant) {
        if (author != from || value == null) {
            clear();
        }
        author = from;
        if (value != null) {
            datesFrom = values.isEmpty() ? instant : Math.min(datesFrom, instant);
            values.removeIf(other -> other.shape() == value.shape());
            values.add(value);
        }
    }

    /** Replaces a value unless a later put has. Null removes all values. */
    void replace(PutValue old, @Nullable PutValue value) {
        int index = values.indexOf(old);
        if (index >= 0 && value == null) {
            clear();
        } else if (index >= 0) {
            values.set(index, value);
        }
    }

    void clear() {
        values.clear();
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    /** Returns the command that ends the write with the values, or null if they are known to be too old. */
    @Nullable
    Command command() {
        Command put = condition.commandFor(values, datesFrom);
        if (put != null) {
            values.forEach(value -> generations.keepFor(value.ttl().plus(value.stale())));
        }
        return put;
    }
}

package dev.seawall.internal.write;

import dev.seawall.internal.entry.PutValue;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.TagHistory;
import dev.seawall.internal.redis.Command;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a write wants to leave under one key: a value for each of the cache's types. Its write's lock guards it. */
final class Put {
    private final EntryGenerations generations;
    private final Condition condition;
    private final List<PutValue> values = new ArrayList<>(1);
    private @Nullable Scope author;
    private long datesFrom;

    /** By the shape of their value. Null while no value has tags of its own. */
    private @Nullable Map<Integer, Tags> tags;

    /**
     * The tags of one value.
     *
     * @param history completes with null unless it shows that none has been written since the value was read
     */
    record Tags(EntryGenerations generations, CompletableFuture<@Nullable TagHistory> history) {}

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
    void set(Scope from, @Nullable PutValue value, long instant, @Nullable Tags ofValue) {
        if (author != from || value == null) {
            clear();
        }
        author = from;
        if (value != null) {
            datesFrom = values.isEmpty() ? instant : Math.min(datesFrom, instant);
            remove(value.shape());
            values.add(value);
            if (ofValue != null) {
                tags = tags == null ? new HashMap<>() : tags;
                tags.put(value.shape(), ofValue);
            }
        }
    }

    void remove(int shape) {
        values.removeIf(value -> value.shape() == shape);
        if (tags != null) {
            tags.remove(shape);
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
        tags = null;
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    /** Returns the command that ends the write with the values, or null if they are known to be too old. */
    @Nullable
    Command command() {
        List<PutValue> stored = new ArrayList<>(values.size());
        for (PutValue value : values) {
            Tags own = tagsOf(value);
            TagHistory history = own == null ? null : own.history().getNow(null);
            if (own != null && history == null) {
                return null;
            }
            stored.add(history == null ? value : value.withPayload(history.label(value.payload())));
        }
        Command put = condition.commandFor(stored, datesFrom);
        if (put != null) {
            for (PutValue value : values) {
                Tags own = tagsOf(value);
                (own == null ? generations : own.generations())
                        .keepFor(value.ttl().plus(value.stale()));
            }
        }
        return put;
    }

    private @Nullable Tags tagsOf(PutValue value) {
        return tags == null ? null : tags.get(value.shape());
    }
}

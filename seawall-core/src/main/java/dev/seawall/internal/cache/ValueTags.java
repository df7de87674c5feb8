package dev.seawall.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.TagHistory;
import dev.seawall.internal.generation.TaggedPayload;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.OperationalException;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tags that one cache's loaders and puts give to values, as opposed to those that follow from a key.
 *
 * <p>A node of version 0.1.0 stores the same keys without their tags, and no write of a tag would end such a value. So once a
 * node has met a value with tags, it labels all values of the cache, and accepts none without a label.
 */
public final class ValueTags {
    private static final Logger log = LoggerFactory.getLogger(ValueTags.class);

    private final String cache;
    private final Tags tags;
    private final Tags.OldWriters oldWriters;
    private final Journal journal;
    private final Counters counters;
    private final Clock clock;
    private final AtomicBoolean warnedOfTooMany = new AtomicBoolean();
    private volatile boolean inUse;
    private volatile Runnable onFirstUse = () -> {};

    /**
     * A stored value whose tags have been read.
     *
     * @param value without the names of its tags, or null if one of them has been written, or may be missing
     * @param generations those of its key and its tags
     */
    public record Checked(Entry.@Nullable Value value, EntryGenerations generations, Generation generation) {}

    public ValueTags(
            String cache, Tags tags, Tags.OldWriters oldWriters, Journal journal, Counters counters, Clock clock) {
        this.oldWriters = oldWriters;
        this.cache = cache;
        this.tags = tags;
        this.journal = journal;
        this.counters = counters;
        this.clock = clock;
    }

    /** Returns whether this node has met a value of the cache that has tags. */
    public boolean areInUse() {
        return inUse;
    }

    /** Sets what drops the local copies that were accepted without a label. */
    public void onFirstUse(Runnable action) {
        onFirstUse = action;
    }

    /** Returns what labels a new value that has no tags, or null if it needs no label. */
    public @Nullable TagHistory ofUntagged() {
        return inUse ? TagHistory.EMPTY : null;
    }

    /** No caller waits for the tags of its load, so a read waits for those of earlier ones if they are very many. */
    public CompletableFuture<Void> backlogSent() {
        return inUse ? tags.backlogSent() : Futures.done();
    }

    /** Returns what a new value with these tags depends on, or null if they are too many for it to be cached. */
    public @Nullable EntryGenerations add(EntryGenerations ofKey, Collection<String> names) {
        if (names.size() <= TaggedPayload.MAX_TAGS) {
            // Sorted, so that equal puts have equal bytes.
            return with(ofKey, names.stream().sorted());
        }
        counters.count(Counter.UNCACHEABLE_VALUES);
        if (!warnedOfTooMany.getAndSet(true)) {
            log.warn(
                    "A value of cache '{}' is not cached, because it has more than {} tags. Use fewer and broader ones.",
                    cache,
                    TaggedPayload.MAX_TAGS);
        }
        return null;
    }

    /** Returns whether this node may have written a tag of the value at or after the instant. */
    public boolean areWrittenHereSince(EntryGenerations generations, long instant) {
        return tags.areWrittenHereSince(generations.valueTags(), instant);
    }

    /**
     * Reads the tags of a new value. It completes with null if Redis does not answer.
     *
     * @param viewAt the instant whose writes the value is sure to have seen
     * @param life how long the value is to be kept
     */
    public CompletableFuture<@Nullable TagHistory> historyOf(
            EntryGenerations generations, long viewAt, long beganAt, long endedAt, Duration life) {
        return Futures.orElse(
                tags.historyOf(generations.valueTags(), viewAt, beganAt, endedAt, life, oldWriters), null);
    }

    /**
     * Reads the tags that a stored value names, unless they are known to have been current after {@code oldest}. A value whose
     * names are damaged is passed on as it is, since no codec accepts it.
     */
    public CompletableFuture<Checked> check(
            String key, Entry.Value stored, EntryGenerations ofKey, Generation generation, long oldest) {
        TaggedPayload tagged = TaggedPayload.parse(stored.payload());
        if (tagged == null) {
            boolean lacksLabel = inUse && !TaggedPayload.isOne(stored.payload());
            return completedFuture(new Checked(lacksLabel ? null : stored, ofKey, generation));
        }
        EntryGenerations all = with(ofKey, tagged.header().names().stream());
        if (journal.withholds(key, all)) {
            return failedFuture(new OperationalException("Redis has yet to get a write of the value's tag", null));
        }
        int expected = generation.id() + tagged.header().generation();
        return all.andValueTags(generation, all.allowsWindowFrom(oldest) ? oldest : clock.now())
                .thenApply(found ->
                        new Checked(found.id() == expected ? stored.withPayload(tagged.plain()) : null, all, found));
    }

    private EntryGenerations with(EntryGenerations ofKey, Stream<String> names) {
        if (!inUse) {
            journal.written().noteTagged(cache);
            inUse = true;
            onFirstUse.run();
        }
        return ofKey.withValueTags(names.map(tags::named).toList());
    }
}

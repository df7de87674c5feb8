package dev.seawall.internal.generation;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The generations that an entry depends on: its cache's, those of its key's tags, and once its value is known, those of the
 * value's tags. Nothing that a local hit calls allocates.
 */
public final class EntryGenerations {
    private final CacheGeneration cache;

    /** Those of the key, and then those of the value. */
    private final Tag[] tags;

    private final int keyTags;

    /** How often this node had written the value's tags when they became known. */
    private final int earlierWrites;

    private final int variant;
    private final @Nullable AtomicInteger writesOfKey;

    public EntryGenerations(CacheGeneration cache, Collection<Tag> tags) {
        this(cache, tags.toArray(Tag[]::new), tags.size(), 0, null);
    }

    private EntryGenerations(
            CacheGeneration cache, Tag[] tags, int keyTags, int variant, @Nullable AtomicInteger writesOfKey) {
        this.cache = cache;
        this.tags = tags;
        this.variant = variant;
        this.writesOfKey = writesOfKey;
        this.keyTags = keyTags;
        earlierWrites = writesOfValueTags();
    }

    /** Returns that of one variant of a key. Its value lies beside the others', and this node's writes of the key end it. */
    public EntryGenerations ofVariant(int fingerprint, AtomicInteger writes) {
        return new EntryGenerations(cache, tags, keyTags, fingerprint, writes);
    }

    /** Returns those of a value that has tags of its own. Its {@link #localWrites} goes on from the key's. */
    public EntryGenerations withValueTags(List<Tag> ofValue) {
        cache.tagWindow().declare();
        Tag[] all = Stream.concat(Stream.of(tags), ofValue.stream()).toArray(Tag[]::new);
        return new EntryGenerations(cache, all, keyTags, variant, writesOfKey);
    }

    public boolean hasValueTags() {
        return keyTags < tags.length;
    }

    public List<Tag> valueTags() {
        return Arrays.asList(tags).subList(keyTags, tags.length);
    }

    /** Returns whether this node has written one of the value's tags since they became known. */
    public boolean isValueTagWrittenHere() {
        return writesOfValueTags() != earlierWrites;
    }

    private int writesOfValueTags() {
        int writes = 0;
        for (int i = keyTags; i < tags.length; i++) {
            writes += tags[i].localWrites();
        }
        return writes;
    }

    /** Returns false while a writer of the value's tags might not wait for a STRONG reader who relies on the instant. */
    public boolean allowsWindowFrom(long instant) {
        return !hasValueTags() || cache.tagWindow().isKnownAt(instant);
    }

    /** Returns an instant at which the entry was current, or {@link Clock#NEVER} if a later read must not rely on that. */
    public long ifReliable(long currentAt) {
        return allowsWindowFrom(currentAt) ? currentAt : Clock.NEVER;
    }

    /** Returns a number that changes whenever this node clears the cache, invalidates one of the tags, or writes a variant. */
    public int localWrites() {
        int writes = cache.localClears() + (writesOfKey == null ? 0 : writesOfKey.get()) - earlierWrites;
        for (Tag tag : tags) {
            writes += tag.localWrites();
        }
        return writes;
    }

    /** Returns the latest instant at which the id is known to have been the entry's generation. */
    public long currentAt(int id) {
        Generation known = cache.current();
        if (known == null) {
            return Clock.NEVER;
        }
        int sum = known.id();
        long currentAt = known.currentAt();
        for (Tag tag : tags) {
            known = tag.current();
            if (known == null) {
                return Clock.NEVER;
            }
            sum += known.id();
            currentAt = Math.min(currentAt, known.currentAt());
        }
        return sum == id ? ifReliable(currentAt) : Clock.NEVER;
    }

    /** Like {@link #hasMovedOnFrom}, and also true if a tag's key has changed and not been read since. */
    public boolean mayHaveMovedOnFrom(int id) {
        for (Tag tag : tags) {
            if (tag.hasChanged()) {
                return true;
            }
        }
        return hasMovedOnFrom(id);
    }

    /** Returns whether the entry's generation is known to be another by now. */
    public boolean hasMovedOnFrom(int id) {
        Generation known = cache.current();
        boolean complete = known != null;
        int sum = known == null ? 0 : known.id();
        for (Tag tag : tags) {
            known = tag.current();
            complete &= known != null;
            sum += known == null ? 0 : known.id();
        }
        return complete && sum != id;
    }

    /** Returns a generation that was current after the instant, from Redis if need be. */
    public CompletableFuture<Generation> since(long instant) {
        CompletableFuture<Generation> all = cache.since(instant);
        for (Tag tag : tags) {
            all = all.thenCombine(tag.since(instant), Generation::and);
        }
        return all;
    }

    /** Joins the generation of the key with those of the value's tags that were current after the instant. */
    public CompletableFuture<Generation> andValueTags(Generation ofKey, long instant) {
        CompletableFuture<Generation> all = CompletableFuture.completedFuture(ofKey);
        for (Tag tag : valueTags()) {
            all = all.thenCombine(tag.since(instant), Generation::and);
        }
        return all;
    }

    public boolean hasTags() {
        return tags.length > 0;
    }

    public boolean hasAnyOf(Set<Tag> others) {
        return Stream.of(tags).anyMatch(others::contains);
    }

    /** Goes into the entry's shape, so that nodes which tag a key differently do not evict each other's values. */
    public int fingerprint() {
        return keyTags == 0
                ? variant
                : variant
                        + Arrays.stream(tags, 0, keyTags)
                                .mapToInt(tag -> tag.name().hashCode())
                                .sum();
    }

    /** Makes the tags outlive an entry that was just stored. */
    public void keepFor(Duration life) {
        for (Tag tag : tags) {
            tag.keepFor(life);
        }
    }

    /** Lets new tags expire early, since no entry has come to depend on them. */
    public void spare() {
        for (Tag tag : tags) {
            tag.spare();
        }
    }

    /** Keeps new tags from going while a load needs them. For the timer, several times a second. */
    public void hold() {
        for (Tag tag : tags) {
            tag.hold();
        }
    }

    public CacheGeneration cache() {
        return cache;
    }

    public Stream<String> tagKeys() {
        return Stream.of(tags).map(Tag::key);
    }
}

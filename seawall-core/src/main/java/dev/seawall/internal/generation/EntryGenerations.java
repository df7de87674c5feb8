package dev.seawall.internal.generation;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The generations that an entry depends on: its cache's, and those of its tags. Only {@link #since} allocates. */
public final class EntryGenerations {
    private final CacheGeneration cache;
    private final Tag[] tags;
    private final int variant;
    private final @Nullable AtomicInteger writesOfKey;

    public EntryGenerations(CacheGeneration cache, Collection<Tag> tags) {
        this(cache, tags.toArray(Tag[]::new), 0, null);
    }

    private EntryGenerations(CacheGeneration cache, Tag[] tags, int variant, @Nullable AtomicInteger writesOfKey) {
        this.cache = cache;
        this.tags = tags;
        this.variant = variant;
        this.writesOfKey = writesOfKey;
    }

    /** Returns that of one variant of a key. Its value lies beside the others', and this node's writes of the key end it. */
    public EntryGenerations ofVariant(int fingerprint, AtomicInteger writes) {
        return new EntryGenerations(cache, tags, fingerprint, writes);
    }

    /** Returns a number that changes whenever this node clears the cache, invalidates one of the tags, or writes a variant. */
    public int localWrites() {
        int writes = cache.localClears() + (writesOfKey == null ? 0 : writesOfKey.get());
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
        return sum == id ? currentAt : Clock.NEVER;
    }

    /** Like {@link #hasMovedOnFrom}, and also true if a tag's key has changed and not been read since. */
    public boolean mayHaveMovedOnFrom(int id) {
        for (Tag tag : tags) {
            Generation known = tag.current();
            if (known != null && known.hasChanged()) {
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

    public boolean hasTags() {
        return tags.length > 0;
    }

    public boolean hasAnyOf(Set<Tag> others) {
        return Stream.of(tags).anyMatch(others::contains);
    }

    /** Goes into the entry's shape, so that nodes which tag a key differently do not evict each other's values. */
    public int fingerprint() {
        return tags.length == 0
                ? variant
                : variant
                        + Stream.of(tags).mapToInt(tag -> tag.name().hashCode()).sum();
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

package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.Expiry;
import dev.seawall.internal.entry.PutValue;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.TagHistory;
import dev.seawall.internal.generation.TagNames;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one scope has been told of the values that it puts: how old they may be, their tags and their TTL. */
final class ScopePuts {
    private final long begunAt;
    private volatile @Nullable Duration ttl;

    // Guarded by this object's lock, since an asynchronous scope belongs to no thread.
    private final Map<String, Key> byRedisKey = new HashMap<>();
    private long snapshotAt = Long.MAX_VALUE;

    private static final class Key {
        boolean reserved;

        /** The instant that a value is taken to date from. */
        long datesFrom;

        /** A version vouches for the key from this instant on, but says nothing of the value's tags. */
        long versionedAt = Long.MAX_VALUE;

        @Nullable
        TagNames tags;
    }

    ScopePuts(long begunAt) {
        this.begunAt = begunAt;
    }

    synchronized void noteReserved(Address address, long datesFrom) {
        Key key = keyOf(address);
        key.reserved = true;
        key.datesFrom = datesFrom;
    }

    synchronized void noteVersion(Address address, long instant) {
        Key key = keyOf(address);
        key.versionedAt = Math.min(key.versionedAt, instant);
    }

    synchronized boolean isReserved(Address address) {
        return keyOf(address).reserved;
    }

    synchronized void noteSnapshot(long instant) {
        snapshotAt = Math.min(snapshotAt, instant);
    }

    /** Returns the instant that the value for a reserved key dates from. */
    synchronized long dateOf(Address address) {
        return Math.min(snapshotAt, keyOf(address).datesFrom);
    }

    void expireAfter(@Nullable Duration ttl) {
        this.ttl = ttl;
    }

    /** Returns null for the cache's. */
    @Nullable
    Duration ttl() {
        return ttl;
    }

    synchronized void addTags(Address address, Collection<String> names) {
        Key key = keyOf(address);
        if (key.tags == null) {
            key.tags = new TagNames();
        }
        key.tags.add(names);
    }

    /** Starts to read the tags of a key's value, and returns null if it needs no label. */
    Put.@Nullable Tags readTags(
            WriteTarget<?, ?> cache,
            Address address,
            EntryGenerations ofKey,
            PutValue value,
            long datesFrom,
            long now) {
        Set<String> names;
        long versionedAt;
        synchronized (this) {
            Key key = keyOf(address);
            names = key.tags == null ? Set.of() : key.tags.toSet();
            versionedAt = key.versionedAt;
        }
        if (names.isEmpty()) {
            TagHistory none = cache.valueTags().ofUntagged();
            return none == null ? null : new Put.Tags(ofKey, completedFuture(none));
        }
        EntryGenerations generations = cache.valueTags().add(ofKey, names);
        if (generations == null) {
            return new Put.Tags(ofKey, completedFuture(null));
        }
        long viewAt = Math.min(datesFrom, versionedAt);
        return new Put.Tags(
                generations,
                cache.valueTags()
                        .historyOf(
                                generations,
                                viewAt,
                                Math.min(begunAt, versionedAt),
                                now,
                                value.ttl().plus(value.stale()))
                        .thenApply(history -> history != null && history.isQuietSince(viewAt) ? history : null));
    }

    /** Returns null for a value that is not to be cached. */
    static <K, V> @Nullable PutValue encode(
            WriteTarget<K, V> cache,
            K key,
            Address address,
            @Nullable V value,
            @Nullable Duration givenTtl,
            EntryGenerations generations) {
        cache.contents().checkTypeOf(value);
        if (cache.settings().tracksSql()) {
            // Nobody saw the SQL that it was read with.
            return null;
        }
        Expiry<K, V> expiry = cache.settings().expiry();
        Duration ttl = expiry.nextTtl(key, value, givenTtl, expiry.jitter());
        Duration stale = value == null ? Duration.ZERO : cache.lifetimes().stale();
        Contents.Encoded<V> encoded = ttl.isZero() ? null : cache.contents().encodeIfCacheable(value);
        return encoded == null
                ? null
                : new PutValue(
                        cache.keys().shapeWith(generations),
                        encoded.payloadFor(address),
                        ttl,
                        expiry.hasOwnTtl(value, givenTtl),
                        stale);
    }

    private Key keyOf(Address address) {
        return byRedisKey.computeIfAbsent(address.redisKey(), first -> new Key());
    }
}

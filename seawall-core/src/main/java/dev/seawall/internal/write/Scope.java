package dev.seawall.internal.write;

import dev.seawall.Transaction;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.PutValue;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.TagHistory;
import dev.seawall.internal.generation.TagNames;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A caller's hold on a write, which ends when its last holder lets go. */
public final class Scope {
    private static final Duration OLDEST_VIEW = Duration.ofDays(1);

    private final Write write;
    private final Kind kind;
    private final OpenWrites open;
    private final long begunAt;
    private volatile boolean closed;
    private volatile @Nullable Duration ttlOfPuts;

    // Guarded by this object's lock, since an asynchronous scope belongs to no thread.
    private @Nullable CompletableFuture<Void> unawaitedMarks;
    private long snapshotAt = Long.MAX_VALUE;

    /** By Redis key, the instant that a value for a reserved key is taken to date from. */
    private @Nullable Map<String, Long> reserved;

    /** By Redis key, when the version of a reserved key was read. It says nothing of later writes of the value's tags. */
    private @Nullable Map<String, Long> versionedAt;

    /** By Redis key too. */
    private volatile @Nullable TagNames tagsOfPuts;

    enum Kind {
        OWNER,
        /** It leaves the commit to the transaction or the outer scope. */
        JOINED,
        /** An owner that does not wait for its marks. */
        ASYNC
    }

    Scope(Write write, Kind kind, OpenWrites open) {
        this.write = write;
        this.kind = kind;
        this.open = open;
        begunAt = open.now();
    }

    public <K> void add(WriteTarget<K, ?> cache, Collection<? extends K> keys) {
        await(write().mark(cache, cache.addressesOf(keys), this));
    }

    public <K> void reserve(WriteTarget<K, ?> cache, K key) {
        Address address = cache.keys().addressOf(key);
        await(write().reserve(cache, address, cache.keys().generationsOf(key), null, this));
        reservations().put(address.redisKey(), kind == Kind.ASYNC ? begunAt : open.now());
    }

    /** A null version is one that could not be read. The key is then only evicted. */
    public <K> void reserve(WriteTarget<K, ?> cache, K key, @Nullable EntryVersion version) {
        Address address = cache.keys().addressOf(key);
        if (version == null) {
            await(write().mark(cache, List.of(address), this));
        } else if (!version.key().equals(address.redisKey())) {
            throw new IllegalArgumentException("The version is of another key or cache. Take one for each key.");
        } else if (isOwner()) {
            // Marks would make the equal puts of a hot key refuse one another.
            write().add(cache, address, cache.keys().generationsOf(key), version);
        } else {
            await(write().reserve(cache, address, cache.keys().generationsOf(key), version, this));
        }
        // The version covers every write since it was read, but a replica's value may be older than that.
        long lag = cache.settings().replicaLag().toNanos();
        reservations().put(address.redisKey(), version == null || lag == 0 ? open.now() : version.readAt() - lag);
        if (version != null) {
            noteVersion(address, version.readAt() - lag);
        }
    }

    public <K> void tagPut(WriteTarget<K, ?> cache, K key, Collection<String> names) {
        Address address = cache.keys().addressOf(key);
        int shape = cache.keys().shapeWith(cache.keys().generationsOf(key));
        Write current = write();
        tagsOfPuts().add(address.redisKey(), names);
        if (reservations().containsKey(address.redisKey())) {
            current.changePut(cache, address, put -> put.remove(shape));
        }
    }

    /** With {@code isSaved}, the value is encoded again after the commit. */
    public <K, V> void put(WriteTarget<K, V> cache, K key, @Nullable V value, @Nullable BooleanSupplier isSaved) {
        Address address = cache.keys().addressOf(key);
        EntryGenerations generations = cache.keys().generationsOf(key);
        if (!reservations().containsKey(address.redisKey())) {
            await(write().reserve(cache, address, generations, null, this));
        }
        long datesFrom = dateOf(address);
        Transaction view = kind == Kind.ASYNC ? null : open.view();
        long oldest = view == null ? datesFrom : Math.min(datesFrom, ago(view.viewAge()));
        Duration ttl = ttlOfPuts;
        PutValue first = encode(cache, key, address, value, ttl, generations);
        Put.Tags tags = first == null ? null : readTags(cache, address, generations, oldest);
        write().changePut(cache, address, put -> put.set(this, first, oldest, tags));
        if (first != null && isSaved != null) {
            write.afterCommit(() -> {
                PutValue last = asCommitted(first, () -> encode(cache, key, address, value, ttl, generations), isSaved);
                write.changePut(cache, address, put -> put.replace(first, last));
            });
        }
    }

    /** Returns null if the value has no tags of its own. */
    private Put.@Nullable Tags readTags(WriteTarget<?, ?> cache, Address key, EntryGenerations ofKey, long datesFrom) {
        TagNames named = tagsOfPuts;
        Set<String> names = named == null ? Set.of() : named.of(key.redisKey());
        if (names.isEmpty()) {
            return null;
        }
        EntryGenerations generations = cache.valueTags().add(ofKey, names);
        if (generations == null) {
            return new Put.Tags(ofKey, CompletableFuture.completedFuture(null));
        }
        long viewAt = Math.min(datesFrom, versionedAt(key));
        CompletableFuture<@Nullable TagHistory> quiet = cache.valueTags()
                .historyOf(generations, viewAt, Math.min(begunAt, versionedAt(key)), open.now())
                .thenApply(history -> history != null && history.isQuietSince(viewAt) ? history : null);
        await(Futures.settled(quiet));
        return new Put.Tags(generations, quiet);
    }

    private synchronized TagNames tagsOfPuts() {
        TagNames names = tagsOfPuts;
        if (names == null) {
            names = new TagNames();
            tagsOfPuts = names;
        }
        return names;
    }

    private synchronized void noteVersion(Address key, long instant) {
        if (versionedAt == null) {
            versionedAt = new HashMap<>();
        }
        versionedAt.merge(key.redisKey(), instant, Math::min);
    }

    private synchronized long versionedAt(Address key) {
        return versionedAt == null ? Long.MAX_VALUE : versionedAt.getOrDefault(key.redisKey(), Long.MAX_VALUE);
    }

    private synchronized long dateOf(Address key) {
        return Math.min(snapshotAt, reservations().computeIfAbsent(key.redisKey(), unreserved -> begunAt));
    }

    private synchronized Map<String, Long> reservations() {
        if (reserved == null) {
            reserved = new ConcurrentHashMap<>();
        }
        return reserved;
    }

    private static @Nullable PutValue asCommitted(
            PutValue first, Supplier<@Nullable PutValue> encoder, BooleanSupplier isSaved) {
        try {
            PutValue last = encoder.get();
            return last != null && (Arrays.equals(first.payload(), last.payload()) || isSaved.getAsBoolean())
                    ? last
                    : null;
        } catch (RuntimeException unreadable) {
            // The transaction has committed, so nothing may keep its write from ending.
            return null;
        }
    }

    public void expireAfter(Duration ttl) {
        ttlOfPuts = ttl;
    }

    public synchronized void readsFromSnapshot(Duration age) {
        snapshotAt = Math.min(snapshotAt, ago(age));
    }

    private long ago(Duration age) {
        return open.now() - (age.compareTo(OLDEST_VIEW) < 0 ? age : OLDEST_VIEW).toNanos();
    }

    private static <K, V> @Nullable PutValue encode(
            WriteTarget<K, V> cache,
            K key,
            Address address,
            @Nullable V value,
            @Nullable Duration givenTtl,
            EntryGenerations generations) {
        cache.contents().checkTypeOf(value);
        Duration ttl = cache.settings()
                .expiry()
                .nextTtl(key, value, givenTtl, cache.settings().expiry().jitter());
        Duration stale = value == null ? Duration.ZERO : cache.lifetimes().stale();
        Contents.Encoded<V> encoded = ttl.isZero() ? null : cache.contents().encodeIfCacheable(value);
        return encoded == null
                ? null
                : new PutValue(cache.keys().shapeWith(generations), encoded.payloadFor(address), ttl, stale);
    }

    public void awaitEnd() {
        write().awaitEnd();
    }

    public void clear(WriteTarget<?, ?> cache) {
        await(write().clear(cache, false, this));
    }

    public void addTag(Tag tag) {
        await(write().addTag(tag, false, this));
    }

    public synchronized CompletableFuture<Void> marked() {
        return unawaitedMarks == null ? Futures.done() : unawaitedMarks;
    }

    public void close() {
        Futures.join(end(true));
    }

    public CompletableFuture<Void> end(boolean committed) {
        if (kind == Kind.OWNER) {
            open.extendToLateTransaction(write);
            open.unbind(write);
        }
        CompletableFuture<Void> marks;
        synchronized (this) {
            if (closed) {
                return Futures.done();
            }
            closed = true;
            marks = unawaitedMarks;
        }
        return marks == null
                ? write.release(committed && isOwner())
                : Futures.settled(marks).thenCompose(answered -> write.release(committed));
    }

    boolean isOwner() {
        return kind != Kind.JOINED;
    }

    Write write() {
        if (closed) {
            throw new IllegalStateException("This write scope is closed. Begin another, or call invalidate.");
        }
        return write;
    }

    private void await(CompletableFuture<Void> marks) {
        if (kind == Kind.ASYNC) {
            synchronized (this) {
                unawaitedMarks = unawaitedMarks == null ? marks : CompletableFuture.allOf(unawaitedMarks, marks);
            }
        } else {
            Futures.join(marks);
        }
    }
}

package dev.seawall.internal.write;

import static java.util.Objects.requireNonNull;

import dev.seawall.Transaction;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Reservation;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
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
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicReference<CompletableFuture<Void>> unawaitedMarks = new AtomicReference<>(Futures.done());

    /** By Redis key, the instant that a value for a reserved key is taken to date from. */
    private final Map<String, Long> reserved = new ConcurrentHashMap<>();

    private final AtomicLong snapshotAt = new AtomicLong(Long.MAX_VALUE);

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
        await(write().mark(cache, Writes.addresses(cache, keys), this));
    }

    public <K> void reserve(WriteTarget<K, ?> cache, K key) {
        Address address = cache.keys().addressOf(key);
        await(write().reserve(cache, address, cache.keys().generationsOf(key), null, this));
        reserved.put(address.redisKey(), kind == Kind.ASYNC ? begunAt : open.now());
    }

    /** A null version is one that could not be read, which proves nothing. */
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
        // The version answers for all since it was read, and the value may be a replica's.
        long lag = cache.settings().replicaLag().toNanos();
        reserved.put(address.redisKey(), version == null || lag == 0 ? open.now() : version.readAt() - lag);
    }

    /** Without {@code isSaved} the value is taken as it is now, whatever becomes of it. */
    public <K, V> void put(WriteTarget<K, V> cache, K key, @Nullable V value, @Nullable BooleanSupplier isSaved) {
        Address address = cache.keys().addressOf(key);
        EntryGenerations generations = cache.keys().generationsOf(key);
        if (!reserved.containsKey(address.redisKey())) {
            await(write().reserve(cache, address, generations, null, this));
        }
        long datesFrom = Math.min(snapshotAt.get(), reserved.computeIfAbsent(address.redisKey(), late -> begunAt));
        Transaction view = kind == Kind.ASYNC ? null : open.view();
        if (view != null) {
            datesFrom = Math.min(datesFrom, ago(view.viewAge()));
        }
        Reservation.Value first = encode(cache, key, address, value, generations);
        write().put(cache, address, this, first, datesFrom);
        if (first != null && isSaved != null) {
            write.reviseAfterCommit(() -> write.replace(
                    cache,
                    address,
                    first,
                    asCommitted(first, () -> encode(cache, key, address, value, generations), isSaved)));
        }
    }

    private static Reservation.@Nullable Value asCommitted(
            Reservation.Value first, Supplier<Reservation.@Nullable Value> encoder, BooleanSupplier isSaved) {
        try {
            Reservation.Value last = encoder.get();
            return last != null && (Arrays.equals(first.payload(), last.payload()) || isSaved.getAsBoolean())
                    ? last
                    : null;
        } catch (RuntimeException unreadable) {
            // The transaction has committed, so nothing may keep its write from ending.
            return null;
        }
    }

    public void readsFromSnapshot(Duration age) {
        snapshotAt.accumulateAndGet(ago(age), Math::min);
    }

    private long ago(Duration age) {
        return open.now() - (age.compareTo(OLDEST_VIEW) < 0 ? age : OLDEST_VIEW).toNanos();
    }

    private static <K, V> Reservation.@Nullable Value encode(
            WriteTarget<K, V> cache, K key, Address address, @Nullable V value, EntryGenerations generations) {
        cache.contents().checkTypeOf(value);
        Duration ttl = cache.settings()
                .expiry()
                .nextTtl(key, value, cache.settings().expiry().jitter());
        Duration stale = value == null ? Duration.ZERO : cache.lifetimes().stale();
        Contents.Encoded<V> encoded = ttl.isZero() ? null : cache.contents().encodeIfCacheable(value);
        return encoded == null
                ? null
                : new Reservation.Value(cache.keys().shapeWith(generations), encoded.payloadFor(address), ttl, stale);
    }

    public void clear(WriteTarget<?, ?> cache) {
        await(write().clear(cache, false, this));
    }

    public void addTag(Tag tag) {
        await(write().addTag(tag, false, this));
    }

    public CompletableFuture<Void> marked() {
        return requireNonNull(unawaitedMarks.get());
    }

    public void close() {
        Futures.join(end(true));
    }

    public CompletableFuture<Void> end(boolean committed) {
        if (kind == Kind.OWNER) {
            open.extendToLateTransaction(write);
            open.unbind(write);
        }
        return closed.getAndSet(true)
                ? Futures.done()
                : Futures.settled(marked()).thenCompose(marks -> write.release(committed && isOwner()));
    }

    boolean isOwner() {
        return kind != Kind.JOINED;
    }

    Write write() {
        if (closed.get()) {
            throw new IllegalStateException("This write scope is closed. Begin another, or call invalidate.");
        }
        return write;
    }

    private void await(CompletableFuture<Void> marks) {
        if (kind == Kind.ASYNC) {
            var unused = unawaitedMarks.updateAndGet(earlier -> CompletableFuture.allOf(earlier, marks));
        } else {
            Futures.join(marks);
        }
    }
}

package dev.seawall.internal.write;

import static java.util.Objects.requireNonNull;

import dev.seawall.Transaction;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.protocol.Lineage;
import dev.seawall.internal.protocol.Reservation;
import dev.seawall.internal.protocol.Tag;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.value.UncacheableValueException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A caller's hold on a write, which ends when its last holder lets go. */
public final class Scope {
    private static final Duration OLDEST_VIEW = Duration.ofDays(1);

    private final Write write;
    private final Kind kind;
    private final OpenWrites open;
    private final Runnable unbind;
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

    Scope(Write write, Kind kind, OpenWrites open, Runnable unbind) {
        this.write = write;
        this.kind = kind;
        this.open = open;
        this.unbind = unbind;
        begunAt = open.now();
    }

    public <K> void add(CacheState<K, ?> cache, Collection<? extends K> keys) {
        await(write().mark(cache, Writes.addresses(cache, keys), this));
    }

    public <K> void reserve(CacheState<K, ?> cache, K key) {
        Address address = cache.addressOf(key);
        await(write().reserve(cache, address, cache.lineageOf(key), this));
        reserved.put(address.redisKey(), kind == Kind.ASYNC ? begunAt : open.now());
    }

    public <K, V> void put(CacheState<K, V> cache, K key, @Nullable V value) {
        Address address = cache.addressOf(key);
        Lineage lineage = cache.lineageOf(key);
        if (!reserved.containsKey(address.redisKey())) {
            await(write().reserve(cache, address, lineage, this));
        }
        long datesFrom = Math.min(snapshotAt.get(), reserved.computeIfAbsent(address.redisKey(), late -> begunAt));
        Transaction view = kind == Kind.ASYNC ? null : open.view();
        if (view != null) {
            datesFrom = Math.min(datesFrom, ago(view.viewAge()));
        }
        write().put(cache, address, this, encode(cache, key, value, lineage), datesFrom);
    }

    public void readsFromSnapshot(Duration age) {
        snapshotAt.accumulateAndGet(ago(age), Math::min);
    }

    private long ago(Duration age) {
        return open.now() - (age.compareTo(OLDEST_VIEW) < 0 ? age : OLDEST_VIEW).toNanos();
    }

    private static <K, V> Reservation.@Nullable Value encode(
            CacheState<K, V> cache, K key, @Nullable V value, Lineage lineage) {
        Duration ttl = cache.settings()
                .expiry()
                .nextTtl(key, value, cache.settings().expiry().jitter());
        Duration stale = value == null ? Duration.ZERO : cache.lifetimes().stale();
        try {
            return ttl.isZero()
                    ? null
                    : new Reservation.Value(
                            cache.shapeWith(lineage),
                            cache.contents().encode(value).payload(),
                            ttl,
                            stale);
        } catch (UncacheableValueException e) {
            cache.noteUncacheable(e);
            return null;
        }
    }

    public void clear(CacheState<?, ?> cache) {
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
        leaveThread();
        return closed.getAndSet(true)
                ? Futures.done()
                : Futures.settled(marked()).thenCompose(marks -> write.release(committed && isOwner()));
    }

    /** Stops being the calling thread's ambient write, and stays open. */
    void leaveThread() {
        unbind.run();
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

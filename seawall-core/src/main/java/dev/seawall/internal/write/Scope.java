package dev.seawall.internal.write;

import dev.seawall.Transaction;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.PutValue;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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

    // Guarded by this object's lock, since an asynchronous scope belongs to no thread.
    private @Nullable CompletableFuture<Void> unawaitedMarks;
    private @Nullable ScopePuts puts;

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
        puts().noteReserved(address, kind == Kind.ASYNC ? begunAt : open.now());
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
        puts().noteReserved(address, version == null || lag == 0 ? open.now() : version.readAt() - lag);
        if (version != null) {
            puts().noteVersion(address, version.readAt() - lag);
        }
    }

    public <K> void tagPut(WriteTarget<K, ?> cache, K key, Collection<String> names) {
        Address address = cache.keys().addressOf(key);
        int shape = cache.keys().shapeWith(cache.keys().generationsOf(key));
        Write current = write();
        puts().addTags(address, names);
        if (puts().isReserved(address)) {
            current.changePut(cache, address, put -> put.remove(shape));
        }
    }

    /** With {@code isSaved}, the value is encoded again after the commit. */
    public <K, V> void put(WriteTarget<K, V> cache, K key, @Nullable V value, @Nullable BooleanSupplier isSaved) {
        Address address = cache.keys().addressOf(key);
        EntryGenerations generations = cache.keys().generationsOf(key);
        if (!puts().isReserved(address)) {
            await(write().reserve(cache, address, generations, null, this));
            puts().noteReserved(address, begunAt);
        }
        long datesFrom = puts().dateOf(address);
        Transaction view = kind == Kind.ASYNC ? null : open.view();
        long oldest = view == null ? datesFrom : Math.min(datesFrom, ago(view.viewAge()));
        Duration ttl = puts().ttl();
        PutValue first = ScopePuts.encode(cache, key, address, value, ttl, generations);
        Put.Tags tags = first == null ? null : puts().readTags(cache, address, generations, first, oldest, open.now());
        if (tags != null) {
            await(Futures.settled(tags.history()));
        }
        write().changePut(cache, address, put -> put.set(this, first, oldest, tags));
        if (first != null && isSaved != null) {
            write.afterCommit(() -> {
                PutValue last = asCommitted(
                        first, () -> ScopePuts.encode(cache, key, address, value, ttl, generations), isSaved);
                write.changePut(cache, address, put -> put.replace(first, last));
            });
        }
    }

    private synchronized ScopePuts puts() {
        if (puts == null) {
            puts = new ScopePuts(begunAt);
        }
        return puts;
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

    public void expireAfter(@Nullable Duration ttl) {
        puts().expireAfter(ttl);
    }

    public void readsFromSnapshot(Duration age) {
        puts().noteSnapshot(ago(age));
    }

    private long ago(Duration age) {
        return open.now() - (age.compareTo(OLDEST_VIEW) < 0 ? age : OLDEST_VIEW).toNanos();
    }

    public void awaitEnd() {
        write().awaitEnd();
    }

    public void clear(WriteTarget<?, ?> cache) {
        await(write().clear(cache, false, this));
    }

    public void addTags(List<Tag> tags) {
        await(write().markTags(tags, this));
    }

    public synchronized CompletableFuture<Void> marked() {
        return unawaitedMarks == null ? Futures.done() : unawaitedMarks;
    }

    public void close() {
        try {
            Futures.join(end(true));
        } catch (OutOfMemoryError failure) {
            orphan();
            throw failure;
        }
    }

    /** Leaves the end to the timer, since the heap has run out. The thread would otherwise stay inside this write. */
    void orphan() {
        if (isOwner()) {
            write.orphan();
        }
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

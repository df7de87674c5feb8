package dev.seawall.internal.write;

import dev.seawall.Invalidation;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.entry.Reservation;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One write, from its first mark to its end. Nothing blocks under its lock.
 */
final class Write {
    private final OpenWrites owner;
    private final Marks marks;
    private final Invalidator invalidator;
    private final Clock clock;
    private final @Nullable OutboxRows outbox;
    private final long token;
    private final long begunAt;

    private final Map<CacheGroup, CacheChange> caches = new LinkedHashMap<>();
    private final List<Runnable> revisions = new ArrayList<>();
    private @Nullable TagChange tags;
    private long markedAt;
    private int holders = 1;
    private boolean mayHaveCommitted;
    private volatile boolean ended;
    private volatile CompletableFuture<?> evicted = Futures.done();

    Write(
            OpenWrites owner,
            Marks marks,
            Invalidator invalidator,
            Clock clock,
            @Nullable OutboxRows outbox,
            long token) {
        this.owner = owner;
        this.marks = marks;
        this.invalidator = invalidator;
        this.clock = clock;
        this.outbox = outbox;
        this.token = token;
        begunAt = clock.now();
        markedAt = begunAt;
    }

    /** Adds keys that are about to change. The future fails if the cache is STRONG and Redis did not take the marks. */
    CompletableFuture<Void> mark(WriteTarget<?, ?> cache, Collection<Address> keys) {
        return mark(cache, keys, null);
    }

    CompletableFuture<Void> mark(WriteTarget<?, ?> cache, Collection<Address> keys, @Nullable Scope from) {
        CompletableFuture<Void> marks;
        synchronized (this) {
            marks = changeOf(cache).mark(keys);
        }
        return CompletableFuture.allOf(marks, record(() -> invalidationsOf(cache, keys), false, from));
    }

    /** Like {@link #mark}, for a key that the write may leave a value under. */
    CompletableFuture<Void> reserve(
            WriteTarget<?, ?> cache,
            Address key,
            EntryGenerations generations,
            @Nullable EntryVersion version,
            Scope from) {
        CompletableFuture<Void> mark;
        synchronized (this) {
            CacheChange change = changeOf(cache);
            mark = version == null ? change.reserve(key, generations) : change.reserve(key, generations, version);
        }
        return CompletableFuture.allOf(mark, record(() -> invalidationsOf(cache, List.of(key)), false, from));
    }

    synchronized void put(
            WriteTarget<?, ?> cache, Address key, Scope from, Reservation.@Nullable Value value, long datesFrom) {
        changeOf(cache).put(key, from, value, datesFrom);
    }

    synchronized void replace(
            WriteTarget<?, ?> cache, Address key, Reservation.Value old, Reservation.@Nullable Value value) {
        changeOf(cache).replace(key, old, value);
    }

    /** Takes a step that may {@link #replace} a value once the write's transaction has committed. */
    synchronized void reviseAfterCommit(Runnable revision) {
        revisions.add(revision);
    }

    /** Encodes values, so it runs outside the lock. */
    void revise() {
        List<Runnable> due;
        synchronized (this) {
            due = List.copyOf(revisions);
        }
        due.forEach(Runnable::run);
    }

    /** Turns the puts so far into evictions. */
    synchronized void dropValues() {
        caches.values().forEach(CacheChange::dropValues);
    }

    /** After the last {@link #release}, completes when all is evicted and only a STRONG wait can be left. */
    CompletableFuture<?> evicted() {
        return evicted;
    }

    /** Adds keys whose change is committed already. */
    void add(WriteTarget<?, ?> cache, Collection<Address> keys) {
        synchronized (this) {
            changeOf(cache).add(keys);
        }
        var unused = record(() -> invalidationsOf(cache, keys), true, null);
    }

    /** Like {@link #add(WriteTarget, Collection)}, for a key that may get a value while it keeps its version. */
    void add(WriteTarget<?, ?> cache, Address key, EntryGenerations generations, EntryVersion version) {
        synchronized (this) {
            changeOf(cache).add(key, generations, version);
        }
        var unused = record(() -> invalidationsOf(cache, List.of(key)), true, null);
    }

    /** The future completes when the outbox, if there is one, has what it needs. */
    CompletableFuture<Void> clear(WriteTarget<?, ?> cache, boolean committed, @Nullable Scope from) {
        synchronized (this) {
            changeOf(cache).clear(committed);
        }
        return record(() -> List.of(Invalidation.ofCache(cache.name())), committed, from);
    }

    CompletableFuture<Void> addTag(Tag tag, boolean committed, @Nullable Scope from) {
        synchronized (this) {
            ensureOpen();
            if (tags == null) {
                tags = new TagChange(invalidator, owner.tagWrites);
            }
            tags.add(tag, committed);
        }
        return record(() -> List.of(Invalidation.ofTag(tag.name())), committed, from);
    }

    private CompletableFuture<Void> record(
            Supplier<List<Invalidation>> stale, boolean committed, @Nullable Scope from) {
        if (outbox != null && !committed) {
            return outbox.beforeCommit(stale.get(), from);
        }
        if (outbox != null) {
            outbox.afterCommit(stale.get());
        }
        return Futures.done();
    }

    private static List<Invalidation> invalidationsOf(WriteTarget<?, ?> cache, Collection<Address> keys) {
        if (cache.generation().keyShapes().haveRivals()) {
            return List.of(Invalidation.ofCache(cache.name()));
        }
        return keys.stream()
                .map(key -> Invalidation.ofKey(cache.name(), key.text()))
                .toList();
    }

    synchronized boolean covers(CacheGroup cache, Object identity, EntryGenerations generations) {
        CacheChange change = caches.get(cache);
        return (change != null && change.covers(identity)) || (tags != null && tags.covers(generations));
    }

    /** Adds a holder, and returns false if it is too late for that. */
    synchronized boolean hold() {
        holders++;
        return !ended;
    }

    /** Sends the clears and tags of a write that is still open as its node closes. Its keys have their marks. */
    synchronized CompletableFuture<Boolean> sendUnmarked() {
        return invalidator.send(
                changes().stream().flatMap(change -> change.unmarked().stream()).toList());
    }

    boolean hasEnded() {
        return ended;
    }

    long begunAt() {
        return begunAt;
    }

    synchronized void renewMarksOlderThan(Duration age) {
        long now = clock.now();
        if (!ended && now - markedAt >= age.toNanos()) {
            markedAt = now;
            caches.values().forEach(CacheChange::renew);
        }
    }

    /**
     * Lets go of the write. When its last holder does, all that it named is invalidated.
     *
     * @param committed whether the database may have changed; if not, nobody is owed a wait or an exception
     */
    CompletableFuture<Void> release(boolean committed) {
        List<Change> changes;
        synchronized (this) {
            mayHaveCommitted |= committed;
            if (ended || --holders > 0) {
                return Futures.done();
            }
            ended = true;
            if (!mayHaveCommitted) {
                dropValues();
            }
            changes = changes();
        }
        Map<Change, CompletableFuture<Boolean>> evictions = new LinkedHashMap<>();
        changes.forEach(change -> evictions.put(change, change.invalidate()));
        evicted = Futures.settled(Futures.all(evictions.values()));
        List<CompletableFuture<Void>> confirmations = new ArrayList<>();
        evictions.forEach((change, eviction) ->
                confirmations.add(eviction.thenCompose(acknowledged -> mayHaveCommitted && change.accepted
                        ? invalidator.confirm(change.readers(), acknowledged)
                        : Futures.done())));
        confirmations.add(Futures.allTrue(evictions.values())
                .exceptionally(failure -> false)
                .thenCompose(
                        acknowledged -> outbox == null ? Futures.done() : outbox.end(mayHaveCommitted, acknowledged)));
        return Futures.all(confirmations).whenComplete((done, failure) -> owner.remove(this));
    }

    private List<Change> changes() {
        return Stream.<Change>concat(caches.values().stream(), Stream.ofNullable(tags))
                .toList();
    }

    private CacheChange changeOf(WriteTarget<?, ?> cache) {
        ensureOpen();
        return caches.computeIfAbsent(cache.group(), first -> new CacheChange(cache, marks, invalidator, clock, token));
    }

    private void ensureOpen() {
        if (ended) {
            throw new IllegalStateException("This write has ended. Begin another, or call invalidate.");
        }
    }
}

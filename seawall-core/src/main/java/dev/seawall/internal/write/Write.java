package dev.seawall.internal.write;

import dev.seawall.Invalidation;
import dev.seawall.Transaction;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.entry.WriteToken;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One write, from its first mark to its end. Nothing blocks under its lock.
 *
 * <p>The caller waits for the marks before it acts, in a transaction too, since it may commit elsewhere meanwhile. It need not wait for the end as well if the marks cover the whole
 * write, because they keep old values out of Redis until the end arrives. The journal then sees the end through, and holds
 * back this node's reads of its keys meanwhile.
 */
final class Write {
    private final OpenWrites owner;
    private final Marks marks;
    private final Invalidator invalidator;
    private final Clock clock;
    private final @Nullable Transaction transaction;
    private final @Nullable OutboxRows outbox;
    private final WriteToken token;
    private final long begunAt;

    private final List<Change> changes = new ArrayList<>(1);
    private @Nullable TagChange tags;
    private @Nullable List<Runnable> afterCommit;
    private long renewedAt;
    private int holders = 1;
    private boolean wasShared;
    private boolean mayHaveCommitted;
    private volatile boolean endAwaited;
    private volatile boolean ended;
    private volatile boolean returned;
    private volatile boolean orphaned;
    private volatile @Nullable CompletableFuture<?> evicted;

    Write(
            OpenWrites owner,
            Marks marks,
            Invalidator invalidator,
            Clock clock,
            @Nullable Transaction transaction,
            @Nullable OutboxRows outbox,
            long token) {
        this.owner = owner;
        this.marks = marks;
        this.invalidator = invalidator;
        this.clock = clock;
        this.transaction = transaction;
        this.outbox = outbox;
        this.token = new WriteToken(token);
        begunAt = clock.now();
        renewedAt = begunAt;
    }

    /** Adds keys that are about to change. The future fails if the cache is STRONG and Redis did not take the marks. */
    CompletableFuture<Void> mark(WriteTarget<?, ?> cache, List<Address> keys, @Nullable Scope from) {
        CompletableFuture<Void> marked;
        synchronized (this) {
            marked = changeOf(cache).mark(keys);
        }
        return withOutbox(marked, () -> cache.invalidationsOf(keys), from);
    }

    /** Like {@link #mark}, for a key that the write may leave a value under. */
    CompletableFuture<Void> reserve(
            WriteTarget<?, ?> cache,
            Address key,
            EntryGenerations generations,
            @Nullable EntryVersion version,
            Scope from) {
        CompletableFuture<Void> marked;
        synchronized (this) {
            marked = changeOf(cache).reserve(key, generations, version);
        }
        return withOutbox(marked, () -> cache.invalidationsOf(List.of(key)), from);
    }

    /** Adds keys whose change is committed already. */
    void add(WriteTarget<?, ?> cache, List<Address> keys) {
        synchronized (this) {
            changeOf(cache).add(keys);
        }
        keepInOutbox(() -> cache.invalidationsOf(keys));
    }

    /** Like {@link #add(WriteTarget, List)}, for a key that may get a value while it keeps its version. */
    void add(WriteTarget<?, ?> cache, Address key, EntryGenerations generations, EntryVersion version) {
        synchronized (this) {
            changeOf(cache).add(key, generations, version);
        }
        keepInOutbox(() -> cache.invalidationsOf(List.of(key)));
    }

    /** The future completes when the outbox has what it needs, or without one when the clear is marked. */
    CompletableFuture<Void> clear(WriteTarget<?, ?> cache, boolean committed, @Nullable Scope from) {
        synchronized (this) {
            changeOf(cache).clear(committed);
            if (!committed && outbox == null) {
                return changeOf(cache).markClear();
            }
        }
        return record(Invalidation.ofCache(cache.name()), committed, from);
    }

    /** Adds tags that are about to change. The future fails if they are STRONG and Redis did not take the marks. */
    CompletableFuture<Void> markTags(List<Tag> some, @Nullable Scope from) {
        if (some.isEmpty()) {
            return Futures.done();
        }
        CompletableFuture<Void> marked;
        synchronized (this) {
            marked = changeOfTags().mark(some);
        }
        return withOutbox(
                marked,
                () -> some.stream().map(tag -> Invalidation.ofTag(tag.name())).toList(),
                from);
    }

    /** Adds a tag whose change is committed already. */
    CompletableFuture<Void> addTag(Tag tag) {
        synchronized (this) {
            changeOfTags().add(tag);
        }
        return record(Invalidation.ofTag(tag.name()), true, null);
    }

    /** Changes what is to be put under a key, unless the key has been added again since it was reserved. */
    synchronized void changePut(WriteTarget<?, ?> cache, Address key, Consumer<Put> action) {
        Put put = changeOf(cache).putOf(key);
        if (put != null) {
            action.accept(put);
        }
    }

    void awaitEnd() {
        endAwaited = true;
    }

    /** Turns the puts so far into evictions. */
    synchronized void dropValues() {
        forEachCache(CacheChange::dropValues);
    }

    /** Keeps a step for when the write's transaction has committed. */
    synchronized void afterCommit(Runnable step) {
        if (afterCommit == null) {
            afterCommit = new ArrayList<>();
        }
        afterCommit.add(step);
    }

    /** Lets go of the write on behalf of its transaction. It blocks until only a STRONG wait can be left, and returns that. */
    CompletableFuture<Void> endTransaction(boolean committed, boolean partlyRolledBack) {
        List<Runnable> steps;
        synchronized (this) {
            steps = afterCommit == null ? List.of() : List.copyOf(afterCommit);
        }
        if (partlyRolledBack) {
            dropValues();
        } else if (committed) {
            steps.forEach(Runnable::run);
        }
        CompletableFuture<Void> confirmed = release(committed);
        CompletableFuture<?> awaited = evicted;
        if (awaited != null) {
            Futures.join(Futures.settled(awaited));
        }
        return confirmed;
    }

    synchronized boolean covers(CacheGroup cache, Object identity, EntryGenerations generations) {
        CacheChange change = find(cache);
        return (change != null && change.covers(identity)) || (tags != null && tags.covers(generations));
    }

    synchronized List<Tag> tags() {
        return tags == null ? List.of() : tags.all();
    }

    /** Adds a holder, and returns false if the write has ended. */
    synchronized boolean hold() {
        holders++;
        wasShared = true;
        return !ended;
    }

    /** Sends what no mark stands in for, of a write that is still open as its node closes. */
    synchronized CompletableFuture<Boolean> sendUnmarked() {
        return invalidator.send(
                changes.stream().flatMap(change -> change.unmarked().stream()).toList());
    }

    /** Says that its owner has failed, as on a full heap, and may not have let go of it. This allocates nothing. */
    void orphan() {
        orphaned = true;
    }

    boolean isOrphaned() {
        return orphaned;
    }

    /** Ends an orphaned write, unless somebody besides its owner may hold it still. */
    CompletableFuture<Void> releaseOrphan() {
        synchronized (this) {
            if (wasShared) {
                return Futures.done();
            }
        }
        return release(true);
    }

    boolean hasEnded() {
        return ended;
    }

    /** Returns whether the caller has gone on, and left the end in flight. */
    boolean hasReturned() {
        return returned;
    }

    long begunAt() {
        return begunAt;
    }

    synchronized void renewMarksOlderThan(long nanos) {
        long now = clock.now();
        if (!ended && now - renewedAt >= nanos) {
            renewedAt = now;
            changes.forEach(Change::renew);
        }
    }

    /**
     * Lets go of the write. When its last holder does, all that it named is invalidated.
     *
     * @param committed whether the database may have changed; if not, there is no STRONG wait and no exception
     */
    CompletableFuture<Void> release(boolean committed) {
        synchronized (this) {
            mayHaveCommitted |= committed;
            if (ended || --holders > 0) {
                return Futures.done();
            }
            ended = true;
            if (!mayHaveCommitted) {
                dropValues();
            }
        }
        for (Change change : changes) {
            if (endAwaited || !change.isCoveredByMarks()) {
                return end();
            }
        }
        endInBackground();
        return Futures.done();
    }

    private void endInBackground() {
        returned = true;
        marks.noteQuiet(token);
        CompletableFuture<Boolean> acknowledged = null;
        for (Change change : changes) {
            acknowledged = both(acknowledged, change.send(false));
            change.dropLocalCopies();
        }
        if (acknowledged == null) {
            owner.remove(this);
        } else {
            Futures.whenDone(settleOutbox(acknowledged), (settled, failure) -> owner.remove(this));
        }
    }

    private CompletableFuture<Void> end() {
        CompletableFuture<Boolean> all = CompletableFuture.completedFuture(true);
        List<CompletableFuture<?>> waits = new ArrayList<>();
        for (Change change : changes) {
            CompletableFuture<Boolean> sent =
                    change.send(true).whenComplete((acknowledged, failure) -> change.dropLocalCopies());
            all = both(all, sent);
            if (mayHaveCommitted && change.accepted) {
                waits.add(sent.thenCompose(acknowledged -> invalidator.confirm(change.readers(), acknowledged)));
            }
        }
        all = all.whenComplete((acknowledged, failure) -> {
            if (failure == null && acknowledged) {
                marks.noteQuiet(token);
            }
        });
        evicted = all;
        waits.add(settleOutbox(all));
        return Futures.all(waits).whenComplete((done, failure) -> owner.remove(this));
    }

    private static CompletableFuture<Boolean> both(
            @Nullable CompletableFuture<Boolean> first, CompletableFuture<Boolean> second) {
        return first == null ? second : first.thenCombine(second, Boolean::logicalAnd);
    }

    private CompletableFuture<Void> record(Invalidation stale, boolean committed, @Nullable Scope from) {
        if (!committed) {
            return withOutbox(Futures.done(), () -> List.of(stale), from);
        }
        keepInOutbox(() -> List.of(stale));
        return Futures.done();
    }

    private CompletableFuture<Void> withOutbox(
            CompletableFuture<Void> marked, Supplier<List<Invalidation>> stale, @Nullable Scope from) {
        if (outbox == null) {
            return marked;
        }
        Transaction own = transaction != null && owner.canChangeRowsIn(transaction) ? transaction : null;
        return CompletableFuture.allOf(marked, outbox.beforeCommit(stale.get(), own, from));
    }

    private void keepInOutbox(Supplier<List<Invalidation>> stale) {
        if (outbox != null) {
            outbox.afterCommit(stale.get());
        }
    }

    private CompletableFuture<?> settleOutbox(CompletableFuture<Boolean> acknowledged) {
        OutboxRows rows = outbox;
        return rows == null
                ? acknowledged
                : Futures.orElse(acknowledged, false).thenCompose(confirmed -> rows.end(mayHaveCommitted, confirmed));
    }

    private void forEachCache(Consumer<CacheChange> action) {
        for (Change change : changes) {
            if (change instanceof CacheChange ofCache) {
                action.accept(ofCache);
            }
        }
    }

    private @Nullable CacheChange find(CacheGroup cache) {
        for (Change change : changes) {
            if (change instanceof CacheChange ofCache && ofCache.isOf(cache)) {
                return ofCache;
            }
        }
        return null;
    }

    private CacheChange changeOf(WriteTarget<?, ?> cache) {
        ensureOpen();
        CacheChange change = find(cache.group());
        if (change == null) {
            change = new CacheChange(cache, marks, invalidator, clock, token, begunAt);
            changes.add(change);
        }
        return change;
    }

    private TagChange changeOfTags() {
        ensureOpen();
        if (tags == null) {
            tags = new TagChange(
                    invalidator.newTagMarks(marks.term()), marks.term(), invalidator, clock, owner.tagWrites);
            changes.add(tags);
        }
        return tags;
    }

    private void ensureOpen() {
        if (ended) {
            throw new IllegalStateException("This write has ended. Begin another, or call invalidate.");
        }
    }
}

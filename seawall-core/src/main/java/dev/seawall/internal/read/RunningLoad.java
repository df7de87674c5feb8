package dev.seawall.internal.read;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Answer;
import dev.seawall.LoadContext;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.tracking.TrackedCache;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a loader: what it may ask, and what it has said of its view of the database. */
public final class RunningLoad implements LoadContext {
    /** Null unless its cache tracks SQL. */
    final @Nullable TrackedLoad tracked;

    private final Clock clock;
    private final RunningLoads running;
    private final CacheSettings<?, ?> cache;
    private final @Nullable Lane lane;
    private final List<? extends Miss<?>> misses;
    private final UnaryOperator<Object> identityOf;
    private final @Nullable RunningLoad outer;
    private final long beganAt;

    private @Nullable Set<Object> identities;
    private CompletableFuture<Void> slotFree = Futures.done();
    private volatile boolean fromPrimary;
    private volatile long snapshotAt;
    private volatile Answer.Origin origin = Answer.Origin.CURRENT;
    private volatile boolean ended;
    private volatile long endedAt;

    /** Null until the loader sets one, which most never do. */
    private volatile @Nullable ValueOptions options;

    RunningLoad(
            Clock clock,
            RunningLoads running,
            CacheSettings<?, ?> cache,
            @Nullable Lane lane,
            List<? extends Miss<?>> misses,
            UnaryOperator<Object> identityOf,
            @Nullable TrackedCache trackedCache,
            @Nullable RunningLoad outer) {
        this.clock = clock;
        this.running = running;
        this.cache = cache;
        this.lane = lane;
        this.misses = misses;
        this.identityOf = identityOf;
        this.outer = outer;
        beganAt = clock.now();
        snapshotAt = beganAt;
        tracked = trackedCache == null ? null : new TrackedLoad(trackedCache, this, !cache.singleThreadedLoads());
    }

    @Override
    public boolean recentlyWritten() {
        long since = beganAt - cache.replicaLag().toNanos();
        return misses.stream().map(Miss::lease).anyMatch(lease -> lease == null || lease.writtenSince(since));
    }

    @Override
    public void readsFromPrimary() {
        fromPrimary = true;
    }

    @Override
    public void readsFromSnapshot(Duration age) {
        if (age.isNegative()) {
            throw new IllegalArgumentException("A snapshot's age is " + age + ". It cannot be negative.");
        }
        noteView(instantAt(age));
    }

    long instantAt(Duration age) {
        return clock.now() - Math.min(NANOSECONDS.convert(age), Long.MAX_VALUE / 8);
    }

    /** Notes that it has read something which may lack the commits after the instant. */
    synchronized void noteView(long instant) {
        snapshotAt = Math.min(snapshotAt, instant);
    }

    /** Returns false if it depends on SQL whose writers would not invalidate an entry with this life. */
    boolean isWatchedFor(Duration life) {
        return tracked == null || tracked.isWatchedFor(life);
    }

    @Override
    public void addTags(Collection<String> tags) {
        ensureRunning();
        options().ofAll.addTags(tags);
    }

    @Override
    public void addTags(Object key, Collection<String> tags) {
        ensureRunning();
        choicesFor(key).addTags(tags);
    }

    @Override
    public void doNotCache() {
        options().ofAll.decline();
    }

    @Override
    public void doNotCache(Object key) {
        choicesFor(key).decline();
    }

    @Override
    public void expireAfter(Duration ttl) {
        options().ofAll.expireAfter(ttl);
    }

    @Override
    public void expireAfter(Object key, Duration ttl) {
        choicesFor(key).expireAfter(ttl);
    }

    boolean isDeclined(Object identity) {
        ValueOptions said = options;
        return said != null && said.isDeclined(identity);
    }

    /** Returns the TTL that the loader gave a key's value, or null for the cache's. A value that is in doubt lasts one window. */
    @Nullable
    Duration ttlOf(Object identity) {
        ValueOptions said = options;
        Duration ttl = said == null ? null : said.ttlOf(identity);
        Duration window = cache.maxStaleness();
        return tracked != null && tracked.isBrief() && (ttl == null || ttl.compareTo(window) > 0) ? window : ttl;
    }

    /** Returns the tags that the loader gave a key's value. */
    Set<String> tagsOf(Object identity) {
        ValueOptions said = options;
        return said == null ? Set.of() : said.tagsOf(identity);
    }

    /** A tag that came too late would leave the value in the cache after its write. */
    private void ensureRunning() {
        if (ended) {
            throw new IllegalStateException("This load has ended. Add its tags before the loader returns its result.");
        }
    }

    /** What is said of a key that was not asked for is not kept. */
    private ValueOptions.Choices choicesFor(Object key) {
        Object identity = identityOf.apply(key);
        return identities().contains(identity) ? options().of(identity) : new ValueOptions.Choices();
    }

    private synchronized ValueOptions options() {
        ValueOptions said = options;
        if (said == null) {
            said = new ValueOptions();
            options = said;
        }
        return said;
    }

    /** Is known only of a load that has set an option, such as a tag. */
    long endedAt() {
        return endedAt;
    }

    @Override
    public Executor propagateTo(Executor executor) {
        Objects.requireNonNull(executor, "executor");
        if (tracked != null) {
            tracked.notePropagation();
        }
        return task -> executor.execute(() -> running.within(this, () -> {
            task.run();
            return true;
        }));
    }

    long beganAt() {
        return beganAt;
    }

    /** Returns the instant that its value dates from, if Redis does not take it. */
    long snapshotAt() {
        return tracked == null ? snapshotAt : Math.min(snapshotAt, tracked.viewOfTasksAt());
    }

    boolean isFromSnapshot() {
        return snapshotAt() < beganAt;
    }

    /** Returns the latest instant whose commits it is sure to have seen. */
    public long viewAt() {
        return snapshotAt() - lag();
    }

    /** Like {@link #viewAt}, without what other threads have read. The tags stand for that, and the key need not. */
    long ownViewAt() {
        return snapshotAt - lag();
    }

    private long lag() {
        return fromPrimary ? 0 : cache.replicaLag().toNanos();
    }

    /** Notes that the loader was given a stale value or a fallback, so that what it makes of that is not cached. */
    void taint(Answer.Origin by) {
        if (by != Answer.Origin.CURRENT) {
            origin = by;
        }
    }

    public Answer.Origin origin() {
        return origin;
    }

    /** Returns which of this load and those that it was started from are running for the key. */
    @SuppressWarnings("ReferenceEquality") // Each cache has its own settings object.
    List<RunningLoad> loadsOf(CacheSettings<?, ?> other, Object identity) {
        return Stream.iterate(this, Objects::nonNull, load -> load.outer)
                .filter(load ->
                        !load.ended && load.cache == other && load.identities().contains(identity))
                .toList();
    }

    boolean isOfOneKey() {
        return misses.size() == 1;
    }

    private synchronized Set<Object> identities() {
        if (identities == null) {
            identities = misses.stream().map(miss -> miss.request().identity()).collect(Collectors.toSet());
        }
        return identities;
    }

    /**
     * Lends a slot at the borrower's gate, that of this load or of the nearest one around it, to one nested load at a time,
     * until {@code returned}. The result completes when it is this borrower's turn, and is null if there is no such slot.
     */
    @Nullable
    CompletableFuture<Void> lendSlot(Lane borrower, CompletableFuture<Void> returned) {
        if (borrower.sharesGateWith(lane)) {
            return lendOwnSlot(returned);
        }
        return outer == null ? null : outer.lendSlot(borrower, returned);
    }

    private synchronized @Nullable CompletableFuture<Void> lendOwnSlot(CompletableFuture<Void> returned) {
        if (ended) {
            return null;
        }
        CompletableFuture<Void> turn = slotFree;
        slotFree = CompletableFuture.allOf(turn, returned);
        return turn;
    }

    /** Returns a future that completes when the last borrower has returned the slot. */
    synchronized CompletableFuture<Void> end() {
        ended = true;
        if (options != null) {
            endedAt = clock.now();
        }
        return slotFree;
    }
}

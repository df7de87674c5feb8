package dev.seawall.internal.tracking;

import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.HashSnapshot;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's view of the registry of watches. It lies in the generations hash, so that its loss ends every entry. */
final class Registry {
    /** Every tracked entry has this tag. */
    static final String ALL = "sql:all";

    /** An entry has this tag if one of its watches was added less than {@link #RECENT_FOR} before its load. */
    static final String RECENT = "sql:recent";

    static final Duration RECENT_FOR = Duration.ofHours(1);

    /** With an older view, a writer may lack a watch that is in use. */
    static final Duration MAX_VIEW_AGE = Duration.ofSeconds(1);

    /** A watch outlasts its entries by this, to allow for a late fill and for clocks. */
    static final Duration MARGIN = Duration.ofMinutes(1);

    private static final Logger log = LoggerFactory.getLogger(Registry.class);
    private static final Script SCRIPT = Script.onHash(Registry.class, "watches.lua");
    private static final Duration SHORTEST_TERM = Duration.ofHours(1);
    private static final int MAX_WATCHES = 4096;

    private final Redis redis;
    private final Generations generations;
    private final Clock clock;
    private final CacheGeneration hash;
    private final Set<String> publishing = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private final AtomicBoolean wasCutShort = new AtomicBoolean();
    private final AtomicBoolean warnedOfFull = new AtomicBoolean();

    private volatile WatchList list = WatchList.EMPTY;
    private volatile @Nullable HashSnapshot parsed;
    private volatile long lastCurrentAt = Clock.NEVER;

    Registry(Redis redis, Generations generations, Clock clock) {
        this.redis = redis;
        this.generations = generations;
        this.clock = clock;
        hash = generations.follow("\twatches");
    }

    /** Returns the watches in the latest read of the hash, however old that is. */
    @SuppressWarnings("ReferenceEquality") // Each read is parsed once.
    WatchList list() {
        return generations.snapshot() == parsed ? list : parse();
    }

    private synchronized WatchList parse() {
        HashSnapshot latest = generations.snapshot();
        if (latest != null) {
            WatchList next = list.updatedTo(latest);
            if (list.isCutShortIn(next, clock.now() + MARGIN.toNanos() / 2)) {
                wasCutShort.set(true);
            }
            list = next;
        }
        parsed = latest;
        return list;
    }

    /** Returns, once, that Redis has lost a watch which entries may hold, as in a failover. */
    boolean takeLoss() {
        return wasCutShort.getAndSet(false);
    }

    /** Returns an instant at which a {@link #list} that is taken afterwards was complete. */
    long currentAt() {
        Generation known = hash.current();
        return known == null ? lastCurrentAt : Math.max(lastCurrentAt, known.currentAt());
    }

    /** Remembers {@link #currentAt} for when the hash is in doubt. Only the timer calls this. */
    void noteCurrent() {
        lastCurrentAt = currentAt();
    }

    /** Completes when the view is recent enough for a commit that is made now. */
    CompletableFuture<?> refresh() {
        return hash.since(clock.now() - MAX_VIEW_AGE.toNanos() / 2);
    }

    /** Like {@link #tagForUnknown}, after a try at a newer view if Redis is in use. This blocks. */
    @Nullable
    String tagForUnknownAfterRefresh() {
        if (tagForUnknown() == null) {
            return null;
        }
        if (redis.trusts(generations.key())) {
            Futures.join(Futures.quietly(refresh()));
        }
        return tagForUnknown();
    }

    /** Returns the tag of all entries whose watches a {@link #list} that is taken afterwards may lack, or null if there are none. */
    @Nullable
    String tagForUnknown() {
        long now = clock.now();
        long currentAt = currentAt();
        if (currentAt > now - MAX_VIEW_AGE.toNanos()) {
            return null;
        }
        return currentAt > now - RECENT_FOR.toNanos() / 2 ? RECENT : ALL;
    }

    /** Returns whether the registry has the watches for as long as a new entry lives. It asks for those that are missing or due. */
    boolean keep(Collection<String> watches, Duration life) {
        WatchList known = list();
        long needed = clock.now() + life.plus(MARGIN).toNanos();
        boolean isFull = known.items().size() >= MAX_WATCHES;
        List<String> due = watches.stream()
                .filter(watch -> !isKeptUntil(known, watch, needed + SHORTEST_TERM.toNanos() / 2))
                .filter(watch -> known.items().containsKey(watch) || !isFull || refuse())
                .filter(publishing::add)
                .toList();
        if (!due.isEmpty()) {
            Futures.whenDone(
                    send(due, life.multipliedBy(2).plus(SHORTEST_TERM)),
                    (sent, failure) -> due.forEach(publishing::remove));
        }
        return watches.stream().allMatch(watch -> isKeptUntil(known, watch, needed));
    }

    /** Removes the watches that have expired, so that their writers go back to sending nothing. */
    void sweep() {
        long overdue = clock.now() - MARGIN.toNanos();
        if (list().items().values().stream().anyMatch(item -> item.keptUntil() < overdue)
                && sweeping.compareAndSet(false, true)) {
            Futures.whenDone(send(List.of(), Duration.ZERO), (sent, failure) -> sweeping.set(false));
        }
    }

    private static boolean isKeptUntil(WatchList list, String watch, long instant) {
        WatchList.Item item = list.items().get(watch);
        return item != null && item.keptUntil() > instant;
    }

    private boolean refuse() {
        if (!warnedOfFull.getAndSet(true)) {
            log.warn(
                    "Tracked caches depend on {} tables and columns, which is the limit. What reads another is not cached.",
                    MAX_WATCHES);
        }
        return false;
    }

    private CompletableFuture<Void> send(List<String> watches, Duration term) {
        Object[] arguments = Stream.concat(Stream.of(term.toMillis(), MAX_WATCHES), watches.stream())
                .toArray();
        return Futures.quietly(
                redis.ask(SCRIPT.on(generations.key(), arguments)).thenCompose(reply -> generations.catchUp()));
    }
}

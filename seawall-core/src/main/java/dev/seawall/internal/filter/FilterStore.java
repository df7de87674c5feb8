package dev.seawall.internal.filter;

import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.HashSnapshot;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One cache's key filter in Redis. Every cache has one of these, because another node may have built a filter for it.
 *
 * <p>A filter hides no announced row, because each commit is either before its scan or followed by an add to its pages. A
 * writer adds, after its commit, to the filters of a view that is at most {@link #MAX_VIEW_AGE} old, and a build scans only when
 * its geometry has been in Redis for longer than that. A writer that cannot get such a view has the filters that it does
 * not know dropped.
 */
public final class FilterStore {
    public static final Duration MAX_VIEW_AGE = Duration.ofSeconds(1);

    private static final long MAX_VIEW_NANOS = MAX_VIEW_AGE.toNanos();

    /** Readers of a filter that has just been replaced may still fetch its pages. */
    private static final Duration DISCARD_AFTER = Duration.ofSeconds(5);

    private static final Script CREATE = Script.of(FilterStore.class, "page_create.lua");
    private static final Script ADD = Script.of(FilterStore.class, "page_add.lua");
    private static final Script COMPLETE = Script.of(FilterStore.class, "page_complete.lua");
    private static final Script DISCARD = Script.of(FilterStore.class, "page_discard.lua");
    private static final Script TOUCH = Script.of(FilterStore.class, "page_touch.lua");
    private static final Script LOCK = Script.timed(FilterStore.class, "filter_turn.lua");
    private static final Script FILTERS = Script.onHash(FilterStore.class, "filters.lua");

    private final Redis redis;
    private final Journal journal;
    private final Clock clock;
    private final CacheGeneration cache;
    private final String hashKey;
    private final String prefix;

    private volatile Filters parsed = Filters.NONE;
    private volatile BiConsumer<Geometry, Geometry.Cell> onAdd = (geometry, cell) -> {};

    /** What a node asks of the lock that lets one node build at a time. */
    enum LockAction {
        TAKE,
        /** Take it even during the cooldown that follows a build. */
        INSIST,
        RENEW,
        REST
    }

    public FilterStore(CacheGeneration cache, Keyspace keyspace, Redis redis, Journal journal, Clock clock) {
        this.redis = redis;
        this.journal = journal;
        this.clock = clock;
        this.cache = cache;
        hashKey = keyspace.generations();
        prefix = keyspace.filterPrefixOf(cache.name());
    }

    /**
     * Returns the ids of the builds that a writer must add to, or null if this node has no view that is recent enough.
     * It allocates only on the first call after a read of the hash.
     */
    public @Nullable List<Long> recentBuilds() {
        Generation view = cache.current();
        return view != null && view.currentAt() > clock.now() - MAX_VIEW_NANOS
                ? filters().builds()
                : null;
    }

    /** Returns the filters in the latest read of the hash, however old that is. */
    @SuppressWarnings("ReferenceEquality") // Each read is parsed once.
    Filters filters() {
        Filters known = parsed;
        HashSnapshot latest = cache.snapshot();
        if (latest != null && latest != known.source()) {
            known = Filters.parse(latest, cache.name());
            parsed = known;
        }
        return known;
    }

    /** Completes with the filters as they were after the instant, from Redis if need be. */
    CompletableFuture<Filters> filtersSince(long instant) {
        return cache.since(instant).thenApply(view -> filters());
    }

    /** Returns whether this node has writes that Redis has not acknowledged, whose keys the pages may lack. */
    boolean hasPendingWrites() {
        return journal.undelivered() > 0;
    }

    /** Adds keys before their commit, in case the writer dies after it. Completes with whether Redis could be told. */
    public CompletableFuture<Boolean> addEarly(List<String> keyTexts) {
        return Futures.orElse(recentFilters(), null).thenCompose(recent -> {
            Filters filters = recent != null ? recent : filters();
            boolean reached = recent != null || redis.reaches(hashKey);
            return addEach(filters, keyTexts, journal::offer).thenApply(added -> added && reached);
        });
    }

    /** Adds keys after their commit, through the journal. Completes with whether Redis acknowledged all of it. */
    public CompletableFuture<Boolean> add(List<String> keyTexts) {
        return Futures.orElse(recentFilters(), null).thenCompose(recent -> {
            if (recent != null) {
                return addEach(recent, keyTexts, journal::deliver);
            }
            Filters known = filters();
            return Futures.allTrue(List.of(
                    addEach(known, keyTexts, journal::deliver),
                    journal.deliver(dropping("keep", known.all(), cache::doubt))));
        });
    }

    /**
     * Like {@link #add}, for a sender that will try again itself: without a recent view it fails, and drops no filter.
     *
     * @param alongside is started once there is such a view, and counts towards the result
     */
    public CompletableFuture<Boolean> offer(List<String> keyTexts, Supplier<CompletableFuture<Boolean>> alongside) {
        CompletableFuture<Boolean> offered = recentFilters()
                .thenCompose(
                        recent -> Futures.allTrue(List.of(alongside.get(), addEach(recent, keyTexts, journal::offer))));
        return Futures.orElse(offered, false);
    }

    /** Sets who hears of this node's own adds, as Redis acknowledges them. */
    void onAdd(BiConsumer<Geometry, Geometry.Cell> listener) {
        onAdd = listener;
    }

    /** Takes a filter out of use, through the journal so that no failover brings it back, and lets its pages go. */
    CompletableFuture<Boolean> retire(Geometry geometry) {
        return retire(geometry, cache::doubt);
    }

    /** Retires one that has a successor. Nothing is wrong with it, so this node need not stop using it sooner than others. */
    CompletableFuture<Boolean> retireReplaced(Geometry geometry) {
        return retire(geometry, () -> {});
    }

    private CompletableFuture<Boolean> retire(Geometry geometry, Runnable locally) {
        List<Integer> pages = IntStream.range(0, geometry.pages()).boxed().toList();
        return journal.deliver(dropping("drop", List.of(geometry), locally))
                .thenCompose(dropped -> Futures.inWindows(
                        pages,
                        page -> redis.tell(DISCARD.on(keyOf(geometry, page), DISCARD_AFTER.toMillis()))
                                .handle((reply, failure) -> failure == null)));
    }

    /** Marks a page as recently used, and completes with whether it is there. */
    CompletableFuture<Boolean> touch(Geometry geometry, int page) {
        return redis.ask(TOUCH.on(keyOf(geometry, page))).thenApply(reply -> reply.integer(0) == 1);
    }

    /** Asks Redis whether the filter in use, of whatever age or key type, says "no" to a key. */
    public CompletableFuture<Boolean> rejects(String keyText) {
        return filtersSince(Clock.NEVER).thenCompose(view -> {
            Geometry filter = view.inUse();
            if (filter == null || filter.build().generation() != view.generation()) {
                return CompletableFuture.completedFuture(false);
            }
            Geometry.Cell cell = filter.cellOf(keyText);
            return read(filter, cell.page())
                    .thenApply(page ->
                            !page.isEmpty() && filter.isCompletePage(page.bytes(0)) && !cell.isSetIn(page.bytes(0)));
        });
    }

    CompletableFuture<Reply> read(Geometry geometry, int page) {
        return redis.ask(Command.get(keyOf(geometry, page)));
    }

    /** Completes with Redis's time, or with 0 if the build lock is not this token's. */
    CompletableFuture<Long> lock(String token, LockAction want, Duration term) {
        return redis.ask(LOCK.on(prefix + "builder", token, want.name().toLowerCase(Locale.ROOT), term.toMillis()))
                .thenApply(reply -> reply.integer(0));
    }

    CompletableFuture<Reply> create(Geometry geometry, int page) {
        return redis.ask(CREATE.on(
                keyOf(geometry, page), geometry.header(false), geometry.build().maxAgeMillis()));
    }

    CompletableFuture<Reply> complete(Geometry geometry, int page, byte[] scanned) {
        return redis.ask(COMPLETE.on(keyOf(geometry, page), geometry.header(false), scanned));
    }

    /** Whether Redis took a geometry, and the one that it replaced. */
    record Swap(boolean done, @Nullable Geometry replaced) {}

    /** Tells writers to add to a new build. */
    CompletableFuture<Swap> begin(Geometry geometry) {
        return swap("begin", geometry);
    }

    /** Puts a build in use, unless it has been dropped or replaced meanwhile. */
    CompletableFuture<Swap> finish(Geometry geometry) {
        return swap("finish", geometry);
    }

    private CompletableFuture<Swap> swap(String action, Geometry geometry) {
        return redis.ask(FILTERS.on(hashKey, action, cache.name(), geometry.text()))
                .thenApply(reply ->
                        reply.integer(0) == 1 ? new Swap(true, Geometry.parse(reply.text(1))) : new Swap(false, null));
    }

    private CompletableFuture<Filters> recentFilters() {
        return filtersSince(clock.now() - MAX_VIEW_NANOS);
    }

    private CompletableFuture<Boolean> addEach(
            Filters filters, List<String> keyTexts, Function<Notice, CompletableFuture<Boolean>> send) {
        return Futures.allTrue(filters.all().stream()
                .map(geometry -> Futures.inWindows(keyTexts, text -> send.apply(addTo(geometry, text))))
                .toList());
    }

    private Notice addTo(Geometry geometry, String keyText) {
        Geometry.Cell cell = geometry.cellOf(keyText);
        String key = keyOf(geometry, cell.page());
        return new Notice(
                Notice.Kind.FILTER,
                key,
                key + ":" + keyText,
                cache,
                () -> ADD.on(key, cell.positions()),
                () -> onAdd.accept(geometry, cell));
    }

    private Notice dropping(String action, List<Geometry> named, Runnable locally) {
        List<String> arguments = new ArrayList<>(List.of(action, cache.name()));
        named.forEach(geometry -> arguments.add(geometry.build().name()));
        return new Notice(
                Notice.Kind.FILTER,
                hashKey,
                Notice.targetOf(arguments.toString()),
                cache,
                () -> FILTERS.on(hashKey, arguments.toArray()),
                locally);
    }

    private String keyOf(Geometry geometry, int page) {
        return prefix + geometry.build().name() + ":" + page;
    }
}

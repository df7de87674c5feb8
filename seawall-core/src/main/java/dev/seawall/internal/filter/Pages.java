package dev.seawall.internal.filter;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/** The pages of a cache's filter that this node has read. A stale page may say "maybe"; only a fresh one may say "no". */
final class Pages {
    /** 64 MiB, or 50 million keys at 1%. */
    private static final int MAX_PAGES = 16_384;

    /** How much fuller than planned a page may get, in keys, before the filter is rebuilt. */
    private static final double TOO_FULL = 1.3;

    private static final double FULLEST = 10;

    private static final Duration RETRY_LOST = Duration.ofSeconds(1);

    private static final int STRIPES = 256;

    private final int keyShape;
    private final FilterStore store;
    private final CacheGeneration generation;
    private final Redis redis;
    private final Clock clock;
    private final FilterSettings<?> settings;
    private final Cache<Id, Page> pages;
    private final Map<Id, CompletableFuture<Page>> fetching = new ConcurrentHashMap<>();

    /** Counts this node's own adds of new bits, by page, so that a copy from before an add is read again. */
    private final AtomicIntegerArray adds = new AtomicIntegerArray(STRIPES);

    private volatile Fill latestFill = new Fill(0, 0);
    private volatile long flawedBuild;

    /** How full a hashed page of a build was when it was read, as a share of the plan. Hashing fills all pages alike. */
    private record Fill(long build, double share) {}

    private record Id(long build, int page) {}

    private static final class Page {
        /** Null if Redis had no complete page. */
        final byte @Nullable [] bits;

        final long readAt;
        final @Nullable Watch watch;
        final int localAdds;

        Page(byte @Nullable [] bits, long readAt, @Nullable Watch watch, int localAdds) {
            this.bits = bits;
            this.readAt = readAt;
            this.watch = watch;
            this.localAdds = localAdds;
        }
    }

    Pages(FilteredCache<?> cache, FilterSettings<?> settings, Redis redis, Clock clock, Executor sweeper) {
        store = cache.store();
        generation = cache.generation();
        keyShape = cache.keys().keyShape();
        this.redis = redis;
        this.clock = clock;
        this.settings = settings;
        pages = Caffeine.newBuilder().maximumSize(MAX_PAGES).executor(sweeper).build();
    }

    /** Returns the filter that readers may use in this view. */
    @Nullable
    Geometry usable(Filters view) {
        // A shard that fails over unseen can lose an add, and the filter would hide that row until the next build.
        Geometry live = redis.isBehindProxy() ? null : live(view);
        // Keys of another type have other texts, all of which it would reject.
        return live != null && live.build().keyShape() == keyShape ? live : null;
    }

    /** Returns the filter that readers may use as far as this node knows, without asking Redis. */
    @Nullable
    Geometry current() {
        return generation.current() == null ? null : usable(store.filters());
    }

    /** Returns whether a page of the filter was found missing or overfull, so that it should be rebuilt. */
    boolean isFlawed(Geometry geometry) {
        return geometry.build().id() == flawedBuild;
    }

    void markFlawed(Geometry geometry) {
        flawedBuild = geometry.build().id();
    }

    /** Returns the filter that is valid in this view, for whatever type of keys. */
    @Nullable
    Geometry live(Filters view) {
        Geometry inUse = view.inUse();
        return inUse != null && inUse.build().generation() == view.generation() && ageOf(view) < 1 ? inUse : null;
    }

    /** Returns the age of the filter in use, as a share of its maximum. */
    double ageOf(Filters view) {
        Geometry inUse = view.inUse();
        long millis = NANOSECONDS.toMillis(clock.now() - view.bornAt());
        return inUse == null ? 1 : (double) millis / inUse.build().maxAgeMillis();
    }

    /** Completes with whether the key was known to have no row after the instant. Never fails. */
    CompletableFuture<Boolean> excludes(String keyText, long oldest) {
        // Checked first, because a write leaves the journal only after it has outdated the local pages.
        if (store.hasPendingWrites()) {
            return completedFuture(false);
        }
        CompletableFuture<Boolean> excluded = store.filtersSince(oldest).thenCompose(view -> {
            Geometry geometry = usable(view);
            return geometry == null ? completedFuture(false) : excludes(geometry, geometry.cellOf(keyText), oldest);
        });
        return Futures.orElse(excluded, false);
    }

    /** Asks Redis itself, and completes with the filter in use if that lacks the key. */
    CompletableFuture<Optional<Geometry>> lacking(String keyText) {
        Geometry geometry = current();
        if (geometry == null) {
            return completedFuture(Optional.empty());
        }
        Geometry.Cell cell = geometry.cellOf(keyText);
        return fetch(geometry, cell.page())
                .thenApply(page -> Optional.of(geometry).filter(same -> page.bits != null && !cell.isSetIn(page.bits)));
    }

    void noteAdd(Geometry geometry, Geometry.Cell cell) {
        Page known = pages.getIfPresent(new Id(geometry.build().id(), cell.page()));
        if (known == null || known.bits == null || !cell.isSetIn(known.bits)) {
            adds.incrementAndGet(cell.page() % STRIPES);
        }
    }

    /** Estimates how full the filter is, from the build's scan and from the last page read, which has later adds too. */
    double fillOf(Geometry geometry) {
        Geometry.ScanStats scan = geometry.scan();
        Fill latest = latestFill;
        double ids = geometry.denseIds() == 0 ? 0 : Math.min(1, (scan.highestId() + 1.0) / geometry.denseIds());
        double hashed = (double) scan.hashedKeys() / geometry.capacity();
        // A page with every bit set has no finite estimate.
        double sinceScan = latest.build() == geometry.build().id() ? Math.min(latest.share(), FULLEST) : 0;
        return Math.max(ids, Math.max(hashed, sinceScan));
    }

    /** Frees the pages of every build but this one. */
    void keepOnly(Geometry geometry) {
        pages.asMap().keySet().removeIf(id -> id.build() != geometry.build().id());
    }

    private CompletableFuture<Boolean> excludes(Geometry geometry, Geometry.Cell cell, long oldest) {
        Id id = new Id(geometry.build().id(), cell.page());
        Page known = pages.getIfPresent(id);
        if (known != null && saysMaybe(known, cell)) {
            return completedFuture(false);
        }
        if (known != null && saysNo(known, cell, oldest)) {
            return completedFuture(true);
        }
        CompletableFuture<Page> mine = new CompletableFuture<>();
        CompletableFuture<Page> other = fetching.putIfAbsent(id, mine);
        if (other == null) {
            Futures.relay(
                    Futures.attempt(() -> fetch(geometry, cell.page()))
                            .whenComplete((page, failure) -> fetching.remove(id, mine)),
                    mine);
        }
        return (other == null ? mine : other).thenApply(page -> saysNo(page, cell, oldest));
    }

    private boolean saysMaybe(Page page, Geometry.Cell cell) {
        return page.bits == null ? clock.now() - page.readAt < RETRY_LOST.toNanos() : cell.isSetIn(page.bits);
    }

    private boolean saysNo(Page page, Geometry.Cell cell, long oldest) {
        Watch watch = page.watch;
        boolean fresh = watch == null
                ? page.readAt > oldest
                : !watch.isBroken() && Math.max(page.readAt, watch.confirmedAt()) > oldest;
        return fresh
                && page.localAdds == adds.get(cell.page() % STRIPES)
                && page.bits != null
                && !cell.isSetIn(page.bits);
    }

    private CompletableFuture<Page> fetch(Geometry geometry, int number) {
        int localAdds = adds.get(number % STRIPES);
        return store.read(geometry, number)
                .thenApply(reply -> new Page(
                        reply.isEmpty() || !geometry.isCompletePage(reply.bytes(0)) ? null : reply.bytes(0),
                        reply.sentAt(),
                        reply.watch(),
                        localAdds))
                .exceptionallyCompose(failure -> Failures.isWrongType(failure)
                        ? completedFuture(new Page(null, clock.now(), null, localAdds))
                        : failedFuture(failure))
                .thenApply(page -> {
                    pages.put(new Id(geometry.build().id(), number), page);
                    if (page.bits == null) {
                        markFlawed(geometry);
                    } else if (number >= geometry.densePages()) {
                        noteFill(geometry, page.bits);
                    }
                    return page;
                });
    }

    /** Estimates the keys in a page from its share of set bits. */
    private void noteFill(Geometry geometry, byte[] page) {
        int set = BitSet.valueOf(ByteBuffer.wrap(page).position(Geometry.HEADER_BYTES))
                .cardinality();
        double keys = -Math.log1p(-(double) set / geometry.pageBits()) * geometry.pageBits() / geometry.hashes();
        double share = keys * geometry.hashedPages() / geometry.capacity();
        latestFill = new Fill(geometry.build().id(), share);
        if (share > TOO_FULL && settings.canGrow(geometry)) {
            markFlawed(geometry);
        }
    }
}

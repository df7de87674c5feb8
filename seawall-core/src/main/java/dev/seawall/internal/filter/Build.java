package dev.seawall.internal.filter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One build of a cache's filter, on the node that has the build lock. It blocks, on a thread of its own. */
final class Build<K> {
    private static final Logger log = LoggerFactory.getLogger(Build.class);

    /** Added to the oldest view that a writer may use, to allow for a heartbeat in flight. */
    private static final Duration MARGIN = Duration.ofMillis(500);

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PROGRESS = Duration.ofSeconds(5);
    private static final int KEYS_BETWEEN_CHECKS = 4096;

    /** Pages in flight. More would hold up the readers that share the connection. */
    private static final int PIPELINE = 32;

    private final FilteredCache<K> cache;
    private final FilterSettings<K> settings;
    private final FilterStore store;
    private final Threads threads;
    private final Clock clock;
    private final Membership membership;
    private final Duration markTerm;

    private final AtomicLong progressedAt;
    private long keys;
    private long hashedKeys;
    private long ids;
    private long highestId = -1;
    private long reportedAt;
    private Duration scanTime = Duration.ZERO;

    /** The application's key source threw, as opposed to Redis. */
    static final class SourceFailure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        SourceFailure(Throwable cause) {
            super(cause);
        }
    }

    Build(
            FilteredCache<K> cache,
            FilterSettings<K> settings,
            Threads threads,
            Clock clock,
            Membership membership,
            Duration markTerm) {
        this.cache = cache;
        this.settings = settings;
        this.threads = threads;
        this.clock = clock;
        this.membership = membership;
        this.markTerm = markTerm;
        store = cache.store();
        progressedAt = new AtomicLong(clock.now());
    }

    /** Returns whether the new filter is in use. A clear, or a write that could not add to it, may end it first. */
    boolean run(long id, int generation, long redisMillis, Geometry.ScanStats last, Pages local) {
        Geometry geometry = settings.plan(
                new Geometry.Build(
                        id,
                        generation,
                        cache.keys().keyShape(),
                        redisMillis,
                        settings.maxAge().toMillis()),
                last);
        log.info("Building the key filter of cache '{}' in {} pages", cache.name(), geometry.pages());
        long began = clock.now();
        boolean inUse = false;
        try {
            forEachPage(geometry, page -> store.create(geometry, page));
            if (!replace(store.begin(geometry))) {
                return false;
            }
            awaitEarlierWrites();
            byte[][] pages = scan(geometry);
            forEachPage(geometry, page -> store.complete(geometry, page, pages[page]));
            Geometry built = geometry.with(new Geometry.ScanStats(keys, hashedKeys, ids, highestId));
            replace(store.finish(built));
            inUse = built.equals(local.usable(Futures.join(store.filtersSince(clock.now()))));
            if (scanTime.compareTo(settings.maxAge().dividedBy(4)) > 0) {
                log.warn(
                        "The keys of cache '{}' took {} s to scan, which leaves gaps between its filters. Raise the filter's maxAge to over four times that.",
                        cache.name(),
                        scanTime.toSeconds());
            }
            log.info(
                    "The key filter of cache '{}' {}: {} keys in {} KiB, built in {} ms",
                    cache.name(),
                    inUse ? "is in use" : "was overtaken",
                    keys,
                    (long) built.pages() * built.pageBytes() / 1024,
                    NANOSECONDS.toMillis(clock.now() - began));
            return inUse;
        } finally {
            if (!inUse) {
                Futures.join(store.retire(geometry));
            }
        }
    }

    /** Returns whether the key source has given nothing for so long that another node should have a try. */
    boolean isStuck() {
        return clock.now() - progressedAt.get() > settings.maxAge().toNanos() / 2;
    }

    Duration scanTime() {
        return scanTime;
    }

    private boolean replace(CompletableFuture<FilterStore.Swap> swapping) {
        FilterStore.Swap swap = Futures.join(swapping);
        if (swap.replaced() != null) {
            Futures.join(store.retireReplaced(swap.replaced()));
        }
        return swap.done();
    }

    /**
     * A write that began before its node knew of this build has not added its keys early, and its writer may die after the
     * commit. So the scan waits for such writes: at most for a mark's term, since each renewal adds again.
     */
    private void awaitEarlierWrites() {
        sleep(FilterStore.MAX_VIEW_AGE.plus(MARGIN));
        long known = clock.now();
        for (Duration waited = Duration.ZERO;
                waited.compareTo(markTerm) < 0 && !Futures.join(membership.noWriteIsOlderThan(waited, markTerm));
                waited = Duration.ofNanos(clock.now() - known)) {
            sleep(POLL);
        }
    }

    /** Throws if the node closes. */
    private void sleep(Duration time) {
        Futures.join(threads.timer().delay(time.toNanos()));
    }

    private byte[][] scan(Geometry geometry) {
        byte[][] pages =
                Stream.generate(geometry::blankPage).limit(geometry.pages()).toArray(byte[][]::new);
        long began = clock.now();
        reportedAt = began;
        progressedAt.set(began);
        try (Stream<? extends K> source = requireNonNull(settings.source().get(), "The key source returned null")) {
            source.sequential().forEach(key -> {
                String text = cache.keys().textOf(key);
                Geometry.Cell cell = geometry.cellOf(text);
                cell.setIn(pages[cell.page()]);
                count(geometry, cell, text);
            });
        } catch (RuntimeException | Error failure) {
            threads.ensureOpen();
            throw new SourceFailure(failure);
        } finally {
            scanTime = Duration.ofNanos(clock.now() - began);
        }
        return pages;
    }

    private void count(Geometry geometry, Geometry.Cell cell, String text) {
        hashedKeys += cell.page() >= geometry.densePages() ? 1 : 0;
        long id = settings.exact() ? Geometry.idOf(text) : -1;
        ids += id >= 0 ? 1 : 0;
        highestId = Math.max(highestId, id);
        if (++keys % KEYS_BETWEEN_CHECKS != 0) {
            return;
        }
        threads.ensureOpen();
        long now = clock.now();
        progressedAt.set(now);
        if (now - reportedAt > PROGRESS.toNanos()) {
            reportedAt = now;
            log.info("The key filter of cache '{}' has {} keys so far", cache.name(), keys);
        }
    }

    private static void forEachPage(Geometry geometry, IntFunction<CompletableFuture<?>> action) {
        for (int first = 0; first < geometry.pages(); first += PIPELINE) {
            Futures.join(Futures.all(IntStream.range(first, Math.min(geometry.pages(), first + PIPELINE))
                    .mapToObj(action)
                    .toList()));
        }
    }
}

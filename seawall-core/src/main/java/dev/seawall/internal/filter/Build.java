package dev.seawall.internal.filter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Geometry;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One build of a cache's filter, on the one node whose turn it is. It blocks, on a thread of its own. */
final class Build<K> {
    private static final Logger log = LoggerFactory.getLogger(Build.class);

    /** Beyond the writers' notice, for a heartbeat that was on its way. */
    private static final Duration MARGIN = Duration.ofMillis(500);

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PROGRESS = Duration.ofSeconds(5);
    private static final int KEYS_BETWEEN_CHECKS = 4096;

    /** Pages in flight. More would hold up the readers that share the connection. */
    private static final int PIPELINE = 32;

    private final FilteredCache<K> cache;
    private final FilterSettings<K> settings;
    private final FilterStore store;
    private final Backend backend;
    private final Membership membership;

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

    Build(FilteredCache<K> cache, FilterSettings<K> settings, Backend backend, Membership membership) {
        this.cache = cache;
        this.settings = settings;
        this.backend = backend;
        this.membership = membership;
        store = cache.store();
        progressedAt = new AtomicLong(backend.clock().now());
    }

    /** Returns whether the new filter is in use. A clear, or a write that could not add to it, may end it first. */
    boolean run(Generation view, long redisMillis, Geometry.Census last, Pages local) throws InterruptedException {

        Geometry geometry = settings.plan(
                new Geometry.Build(
                        backend.tokens().next(),
                        view.id(),
                        cache.keys().keyShape(),
                        redisMillis,
                        settings.maxAge().toMillis()),
                last);
        log.info("Building the key filter of cache '{}' in {} pages", cache.name(), geometry.pages());
        long began = backend.clock().now();
        boolean inUse = false;
        try {
            forEachPage(geometry, page -> store.create(geometry, page));
            if (!replace(store.begin(geometry))) {
                return false;
            }
            awaitEarlierWrites();
            byte[][] pages = scan(geometry);
            forEachPage(geometry, page -> store.complete(geometry, page, pages[page]));
            Geometry built = geometry.with(new Geometry.Census(keys, hashedKeys, ids, highestId));
            replace(store.finish(built));
            inUse = built.equals(local.usable(
                    Futures.join(cache.generation().since(backend.clock().now()))));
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
                    NANOSECONDS.toMillis(backend.clock().now() - began));
            return inUse;
        } finally {
            if (!inUse) {
                Futures.join(store.retire(geometry));
            }
        }
    }

    /** Returns whether the key source has given nothing for so long that another node should have a try. */
    boolean isStuck() {
        return backend.clock().now() - progressedAt.get() > settings.maxAge().toNanos() / 2;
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
    private void awaitEarlierWrites() throws InterruptedException {
        Thread.sleep(FilterStore.NOTICE.plus(MARGIN).toMillis());
        Duration term = backend.marks().term();
        long known = System.nanoTime();
        for (Duration waited = Duration.ZERO;
                waited.compareTo(term) < 0 && !Futures.join(membership.noWriteIsOlderThan(waited, term));
                waited = Duration.ofNanos(System.nanoTime() - known)) {
            Thread.sleep(POLL.toMillis());
        }
    }

    private byte[][] scan(Geometry geometry) {
        byte[][] pages =
                Stream.generate(geometry::blankPage).limit(geometry.pages()).toArray(byte[][]::new);
        long began = backend.clock().now();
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
            backend.threads().ensureOpen();
            throw new SourceFailure(failure);
        } finally {
            scanTime = Duration.ofNanos(backend.clock().now() - began);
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
        backend.threads().ensureOpen();
        long now = backend.clock().now();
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

package dev.seawall.internal.filter;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cache's key filter, as the read path uses it. */
public final class Filter {
    private static final Logger log = LoggerFactory.getLogger(Filter.class);

    private static final Duration DISTRUST_PAUSE = Duration.ofSeconds(15);

    private final FilteredCache<?> cache;
    private final Rebuilds<?> rebuilds;
    private final Pages pages;
    private final Sampler sampler;
    private final Clock clock;
    private final long maxAge;

    // Guarded by this object's lock.
    private long distrustedAt = Clock.NEVER;
    private int distrusts;

    public <K> Filter(
            FilteredCache<K> cache,
            FilterSettings<K> settings,
            Redis redis,
            Membership membership,
            Threads threads,
            Clock clock,
            Tokens tokens,
            Duration markTerm) {
        this.cache = cache;
        this.clock = clock;
        maxAge = settings.maxAge().toNanos();
        sampler = new Sampler(clock);
        pages = new Pages(cache, settings, redis, clock, threads.sweeper());
        cache.store().onAdd(pages::noteAdd);
        Supplier<Build<K>> builds = () -> new Build<>(cache, settings, threads, clock, membership, markTerm);
        rebuilds = new Rebuilds<>(cache, settings, pages, builds, redis, threads, clock, tokens, membership);
        rebuilds.start();
    }

    /** Completes with whether the key was known to have no row after the instant. Never fails. */
    public CompletableFuture<Boolean> excludes(Address key, long oldest) {
        return pages.excludes(key.text(), oldest);
    }

    /** Returns whether an excluded key should be loaded all the same. */
    public boolean samples(Address key) {
        return sampler.picks(key.text());
    }

    /** Records that an excluded key has a row. Never fails. */
    public CompletableFuture<Void> found(Address key) {
        // Redis is asked, since an insert inside write() sets its bits before the commit and only the local page may
        // lag.
        return Futures.quietly(pages.lacking(key.text())
                .thenCompose(lacking ->
                        lacking.map(geometry -> distrust(geometry, key)).orElseGet(Futures::done)));
    }

    public CompletableFuture<Void> rebuild() {
        return rebuilds.request();
    }

    public boolean isInUse() {
        return pages.current() != null;
    }

    /** Returns about how many keys the filter in use holds, as a share of what it is sized for, or 0 if none is in use. */
    public double fill() {
        Geometry geometry = pages.current();
        return geometry == null ? 0 : pages.fillOf(geometry);
    }

    private CompletableFuture<Void> distrust(Geometry geometry, Address key) {
        cache.counters().count(Counter.HIDDEN_ROWS);
        FilterStore store = cache.store();
        CompletableFuture<Boolean> adding = store.add(List.of(key.text()));
        if (!mayDistrust()) {
            return Futures.quietly(adding);
        }
        log.warn(
                "The key filter of cache '{}' hid a row that no write announced, and is off until it is rebuilt."
                        + " Make inserts inside write(), and have the key source list every key.",
                cache.name());
        return adding.thenCompose(added -> Futures.quietly(store.retire(geometry)));
    }

    /** Backs off, so that a key which the source never lists cannot cause one rebuild after another. */
    private synchronized boolean mayDistrust() {
        long since = clock.now() - distrustedAt;
        if (since > maxAge) {
            distrusts = 0;
        }
        if (distrusts >= 2 && since < DISTRUST_PAUSE.toNanos() << Math.min(distrusts - 2, 16)) {
            return false;
        }
        distrustedAt = clock.now();
        distrusts++;
        return true;
    }
}

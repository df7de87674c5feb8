package dev.seawall.internal.filter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.SeawallException;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Geometry;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Decides when a cache's filter is built, and competes with the other nodes for the turn to do it. */
final class Rebuilds<K> implements Pages.Flaws {
    private static final Logger log = LoggerFactory.getLogger(Rebuilds.class);

    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration TURN = Duration.ofSeconds(5);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(15);
    private static final Duration REQUEST_PATIENCE = Duration.ofHours(1);

    /** However often a filter is lost, scans take at most a sixth of the time, if its maximum age allows. */
    private static final int REST_IN_BUILDS = 5;

    /** A build may wait this long for writers before it scans. */
    private static final Duration LEAST_LEAD = Duration.ofSeconds(15);

    /** While nodes with two key types run side by side, they must not replace each other's filter without pause. */
    private static final Duration FOREIGN_FILTER_STAYS = Duration.ofMinutes(1);

    private static final double TICKS_PER_ROTATION = 8;
    private static final int MAX_TOUCHES_PER_TICK = 100;

    private final FilteredCache<K> cache;
    private final FilterSettings<K> settings;
    private final FilterStore store;
    private final Backend backend;
    private final Membership membership;
    private final Pages pages;
    private final String token;

    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicReference<@Nullable CompletableFuture<Void>> requested = new AtomicReference<>();
    private volatile long flawedBuild;
    private volatile long notBefore = Clock.NEVER;
    private volatile @Nullable Build<K> withTurn;
    private volatile Geometry.Census lastCensus = Geometry.Census.NONE;
    private volatile boolean warned;

    // Only the timer touches these.
    private long lastSeenBuild;
    private int nextTouched = ThreadLocalRandom.current().nextInt(Geometry.MAX_PAGES);
    private double touchesOwed;

    Rebuilds(FilteredCache<K> cache, FilterSettings<K> settings, Backend backend, Membership membership) {
        this.cache = cache;
        this.settings = settings;
        this.backend = backend;
        this.membership = membership;
        store = cache.store();
        token = backend.tokens().nextText();
        pages = new Pages(cache, backend, this);
        store.onAdd(pages::noteAdd);
    }

    Pages pages() {
        return pages;
    }

    void start() {
        backend.threads().timer().every(TICK, this::tick);
    }

    /** Completes when a build that began after this call is in use. */
    CompletableFuture<Void> request() {
        CompletableFuture<Void> built =
                requireNonNull(requested.updateAndGet(known -> known != null ? known : new CompletableFuture<>()));
        return backend.threads()
                .timer()
                .until(built, REQUEST_PATIENCE.toNanos())
                .thenCompose(waited -> built.isDone()
                        ? built
                        : failedFuture(new SeawallException(
                                "The key filter of cache '" + cache.name() + "' was not rebuilt within an hour.")));
    }

    @Override
    public void pageLost(Geometry geometry) {
        flawedBuild = geometry.build().id();
    }

    @Override
    public void pageTooFull(Geometry geometry) {
        if (settings.canGrow(geometry)) {
            flawedBuild = geometry.build().id();
        }
    }

    private void tick() {
        if (backend.redis().isBehindProxy()) {
            refuseRequest();
            return;
        }
        Build<K> build = withTurn;
        if (build != null && build.isStuck()) {
            withTurn = null;
            log.warn("The key source of cache '{}' hangs. Another node may build its filter.", cache.name());
        } else if (build != null) {
            Futures.detach(store.turn(token, FilterStore.Turn.RENEW, TURN));
        }
        Generation view = cache.generation().current();
        if (view == null) {
            return;
        }
        Geometry inUse = pages.usable(view);
        if (inUse != null && inUse.build().id() != lastSeenBuild) {
            lastSeenBuild = inUse.build().id();
            lastCensus = inUse.census();
            backend.threads().sweeper().execute(() -> pages.keepOnly(inUse));
        }
        if (inUse != null) {
            touchSome(inUse);
        }
        boolean wanted = requested.get() != null || isDue(view);
        if (wanted
                && backend.clock().now() >= notBefore
                && backend.redis().trustsEveryPrimary()
                && running.compareAndSet(false, true)) {
            backend.threads().startJob(this::attempt);
        }
    }

    private void refuseRequest() {
        CompletableFuture<Void> request = requested.getAndSet(null);
        if (request != null) {
            request.completeExceptionally(new SeawallException("The key filter of cache '" + cache.name()
                    + "' is off: behind a proxy, Redis can lose part of it unnoticed."));
        }
    }

    /** The fleet as a whole goes through the pages every two seconds, or as fast as the limit allows. */
    private void touchSome(Geometry inUse) {
        touchesOwed += Math.min(MAX_TOUCHES_PER_TICK, inUse.pages() / TICKS_PER_ROTATION) / membership.liveNodes();
        for (; touchesOwed >= 1; touchesOwed--) {
            nextTouched = (nextTouched + 1) % inUse.pages();
            Futures.detach(store.touch(inUse, nextTouched).thenAccept(there -> {
                if (!there) {
                    pageLost(inUse);
                }
            }));
        }
    }

    private Geometry.Census census(Generation view) {
        Geometry last = view.filters().inUse();
        return last != null ? last.census() : lastCensus;
    }

    private boolean isDue(Generation view) {
        Geometry inUse = pages.usable(view);
        if (inUse == null && pages.live(view) != null) {
            return backend.clock().now() - view.filters().bornAt() > FOREIGN_FILTER_STAYS.toNanos();
        }
        return inUse == null || inUse.build().id() == flawedBuild || pages.ageOf(view) > 1 - lead() || isOutgrown(view);
    }

    /** Returns the last share of a filter's maximum age, in which its successor is built. */
    private double lead() {
        return Math.max(
                0.25,
                Math.min(0.6, (double) LEAST_LEAD.toMillis() / settings.maxAge().toMillis()));
    }

    private boolean isOutgrown(Generation view) {
        Geometry inUse = pages.usable(view);
        return inUse != null && settings.hasOutgrown(inUse);
    }

    private void attempt() {
        Duration pause = RETRY;
        try {
            Generation seen = cache.generation().current();
            boolean insist = requested.get() != null || (seen != null && isOutgrown(seen));
            long redisMillis =
                    Futures.join(store.turn(token, insist ? FilterStore.Turn.INSIST : FilterStore.Turn.TAKE, TURN));
            if (redisMillis != 0) {

                pause = useTurn(redisMillis) ? Duration.ZERO : REST_AFTER_FAILURE;
            }
        } catch (RuntimeException unavailable) {
            Bugs.report(unavailable);
            // An outage is in the log already.
            boolean news = !warned
                    && backend.redis().trustsEveryPrimary()
                    && !backend.threads().isClosing();
            warned |= news;
            log.atLevel(news ? Level.WARN : Level.DEBUG)
                    .log(
                            "The key filter of cache '{}' cannot be built: {}",
                            cache.name(),
                            Failures.describe(unavailable));
        } finally {
            notBefore = backend.clock().now() + pause.toNanos();
            running.set(false);
        }
    }

    /** Returns false if the key source failed. */
    private boolean useTurn(long redisMillis) {
        CompletableFuture<Void> request = requested.getAndSet(null);
        Build<K> build = new Build<>(cache, settings, backend, membership);
        withTurn = build;
        boolean built = false;
        try {
            // Another node may have finished a build just before this turn.
            Generation view =
                    Futures.join(cache.generation().since(backend.clock().now()));
            built = (request != null || isDue(view)) && build.run(view, redisMillis, census(view), pages);
            warned = false;
        } catch (Build.SourceFailure failure) {
            log.warn(
                    "The key source of cache '{}' failed. Its filter is not rebuilt for now.",
                    cache.name(),
                    failure.getCause());
            if (request != null) {
                request.completeExceptionally(failure.getCause());
            }
            return false;
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } finally {
            withTurn = null;
            Duration rest = Collections.min(List.of(
                            build.scanTime().multipliedBy(REST_IN_BUILDS),
                            settings.maxAge().dividedBy(2)))
                    .plus(RETRY);
            Futures.detach(store.turn(token, FilterStore.Turn.REST, rest));
            if (request != null && !request.isDone()) {
                Futures.relay(built ? Futures.done() : request(), request);
            }
        }
        return true;
    }
}

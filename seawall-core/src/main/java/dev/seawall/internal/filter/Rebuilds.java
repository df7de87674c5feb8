package dev.seawall.internal.filter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.SeawallException;
import dev.seawall.internal.filter.FilterStore.LockAction;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Decides when a cache's filter is built, and competes with the other nodes for the lock to do it. */
final class Rebuilds<K> {
    private static final Logger log = LoggerFactory.getLogger(Rebuilds.class);

    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration LOCK_TERM = Duration.ofSeconds(5);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final Duration COOLDOWN_AFTER_FAILURE = Duration.ofSeconds(15);
    private static final Duration REQUEST_TIMEOUT = Duration.ofHours(1);

    /** However often a filter is lost, scans take at most a sixth of the time, if its maximum age allows. */
    private static final int COOLDOWN_IN_SCANS = 5;

    /** A build may wait this long for writers before it scans. */
    private static final Duration LEAST_LEAD = Duration.ofSeconds(15);

    /** While nodes with two key types run side by side, they must not replace each other's filter without pause. */
    private static final Duration FOREIGN_FILTER_STAYS = Duration.ofMinutes(1);

    private static final double TICKS_PER_ROTATION = 8;
    private static final int MAX_TOUCHES_PER_TICK = 100;

    private final FilteredCache<K> cache;
    private final FilterSettings<K> settings;
    private final FilterStore store;
    private final Redis redis;
    private final Threads threads;
    private final Clock clock;
    private final Tokens tokens;
    private final Membership membership;
    private final Pages pages;
    private final Supplier<Build<K>> builds;
    private final String token;

    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicReference<@Nullable CompletableFuture<Void>> requested = new AtomicReference<>();
    private volatile long notBefore = Clock.NEVER;
    private volatile @Nullable Build<K> activeBuild;
    private volatile Geometry.ScanStats lastScan = Geometry.ScanStats.NONE;
    private volatile boolean warned;

    // Only the timer touches these.
    private long lastSeenBuild;
    private int nextTouched = ThreadLocalRandom.current().nextInt(Geometry.MAX_PAGES);
    private double touchesOwed;

    Rebuilds(
            FilteredCache<K> cache,
            FilterSettings<K> settings,
            Pages pages,
            Supplier<Build<K>> builds,
            Redis redis,
            Threads threads,
            Clock clock,
            Tokens tokens,
            Membership membership) {
        this.cache = cache;
        this.settings = settings;
        this.redis = redis;
        this.threads = threads;
        this.clock = clock;
        this.tokens = tokens;
        this.membership = membership;
        store = cache.store();
        token = tokens.nextText();
        this.pages = pages;
        this.builds = builds;
    }

    void start() {
        threads.timer().every(TICK, this::tick);
    }

    /** Completes when a build that began after this call is in use. */
    CompletableFuture<Void> request() {
        CompletableFuture<Void> built =
                requireNonNull(requested.updateAndGet(known -> known != null ? known : new CompletableFuture<>()));
        return threads.timer()
                .until(built, REQUEST_TIMEOUT.toNanos())
                .thenCompose(waited -> built.isDone()
                        ? built
                        : failedFuture(new SeawallException(
                                "The key filter of cache '" + cache.name() + "' was not rebuilt within an hour.")));
    }

    private void tick() {
        if (redis.isBehindProxy()) {
            refuseRequest();
            return;
        }
        Build<K> build = activeBuild;
        if (build != null && build.isStuck()) {
            activeBuild = null;
            log.warn("The key source of cache '{}' hangs. Another node may build its filter.", cache.name());
        } else if (build != null) {
            Futures.detach(store.lock(token, LockAction.RENEW, LOCK_TERM));
        }
        if (cache.generation().current() == null) {
            return;
        }
        Filters view = store.filters();
        Geometry inUse = pages.usable(view);
        if (inUse != null && inUse.build().id() != lastSeenBuild) {
            lastSeenBuild = inUse.build().id();
            lastScan = inUse.scan();
            threads.sweeper().execute(() -> pages.keepOnly(inUse));
        }
        if (inUse != null) {
            touchSome(inUse);
        }
        boolean wanted = requested.get() != null || isDue(view);
        if (wanted && clock.now() >= notBefore && redis.trustsEveryPrimary() && running.compareAndSet(false, true)) {
            try {
                threads.startJob(this::attempt);
            } catch (OutOfMemoryError noThread) {
                running.set(false);
                throw noThread;
            }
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
                    pages.markFlawed(inUse);
                }
            }));
        }
    }

    private Geometry.ScanStats lastScanIn(Filters view) {
        Geometry last = view.inUse();
        return last != null ? last.scan() : lastScan;
    }

    private boolean isDue(Filters view) {
        Geometry inUse = pages.usable(view);
        if (inUse == null && pages.live(view) != null) {
            return clock.now() - view.bornAt() > FOREIGN_FILTER_STAYS.toNanos();
        }
        return inUse == null
                || pages.isFlawed(inUse)
                || pages.ageOf(view) > 1 - lead()
                || isOutgrown(inUse)
                || view.bornAt() < cache.generation().suspectBefore();
    }

    /** Returns the last share of a filter's maximum age, in which its successor is built. */
    private double lead() {
        return Math.max(
                0.25,
                Math.min(0.6, (double) LEAST_LEAD.toMillis() / settings.maxAge().toMillis()));
    }

    private boolean isOutgrown(@Nullable Geometry inUse) {
        return inUse != null && settings.hasOutgrown(inUse);
    }

    private void attempt() {
        Duration pause = RETRY;
        try {
            boolean insist = requested.get() != null || isOutgrown(pages.current());
            long redisMillis = Futures.join(store.lock(token, insist ? LockAction.INSIST : LockAction.TAKE, LOCK_TERM));
            if (redisMillis != 0) {
                pause = buildUnderLock(redisMillis) ? Duration.ZERO : COOLDOWN_AFTER_FAILURE;
            }
        } catch (RuntimeException unavailable) {
            Bugs.report(unavailable);
            // An outage is in the log already.
            boolean firstFailure = !warned && redis.trustsEveryPrimary() && !threads.isClosing();
            warned |= firstFailure;
            log.atLevel(firstFailure ? Level.WARN : Level.DEBUG)
                    .log(
                            "The key filter of cache '{}' cannot be built: {}",
                            cache.name(),
                            Failures.describe(unavailable));
        } finally {
            notBefore = clock.now() + pause.toNanos();
            running.set(false);
        }
    }

    /** Returns false if the key source failed. */
    private boolean buildUnderLock(long redisMillis) {
        CompletableFuture<Void> request = requested.getAndSet(null);
        Build<K> build = builds.get();
        activeBuild = build;
        boolean built = false;
        try {
            // Another node may have finished a build just before this one took the lock.
            Filters view = Futures.join(store.filtersSince(clock.now()));
            built = (request != null || isDue(view))
                    && build.run(tokens.next(), view.generation(), redisMillis, lastScanIn(view), pages);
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
        } finally {
            activeBuild = null;
            Duration cooldown = Collections.min(List.of(
                            build.scanTime().multipliedBy(COOLDOWN_IN_SCANS),
                            settings.maxAge().dividedBy(2)))
                    .plus(RETRY);
            Futures.detach(store.lock(token, LockAction.REST, cooldown));
            if (request != null && !request.isDone()) {
                Futures.relay(built ? Futures.done() : request(), request);
            }
        }
        return true;
    }
}

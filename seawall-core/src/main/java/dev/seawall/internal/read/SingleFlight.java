package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.SeawallException;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The last stage of a read: asks Redis, and loads a missing key once for all who want it.
 *
 * <p>A key has at most one {@link Flight} per node, and at most one lease in Redis. The caller that launches the flight
 * <em>leads</em> it: it asks Redis, waits for another node's lease or takes its own, loads and fills. Other callers
 * <em>join</em> it.
 *
 * <p>A joiner cannot take just any result, because the flight may have read the database before a write that the joiner
 * has to see. It takes one that the freshness rule allows. Otherwise it goes round again, and then takes whatever comes,
 * since every later flight began after its own read did. That is why a key costs a node one running load and one queued
 * load, however often it is written.
 *
 * <p>Two kinds of caller step out of line. One whose load may see uncommitted rows hands its flight over before it
 * loads, so that nobody waits for a value that they cannot have. And one that holds a permit or a pooled connection
 * waits only briefly, then loads for itself, because the load that it waits for may need what it holds.
 */
public final class SingleFlight<K, V> implements Reader<K, V> {
    private static final Duration BRIEF_WAIT = Duration.ofMillis(500);

    /** A push wakes a waiter. These bound its sleep when none comes. */
    private static final Duration POLL_WITH_PUSHES = Duration.ofMillis(500);

    private static final Duration POLL = Duration.ofMillis(20);

    /** Most writes end within this time of their mark, and a load before that could not be stored. */
    private static final Duration WAIT_FOR_WRITE = Duration.ofMillis(20);

    /** A write that has been open for this long is not about to end. */
    private static final Duration LONG_WRITE = Duration.ofMillis(250);

    /** A waiter that keeps losing the race for the lease loads without one. */
    private static final int MAX_LEASES_AWAITED = 3;

    private static final int PATIENCE_IN_LOADS = 2;

    private final CacheSettings<K, V> settings;
    private final Counters counters;
    private final LocalCopies<V> local;
    private final EntryReader<K, V> entries;
    private final Fills<K, V> fills;
    private final Redis redis;
    private final Clock clock;
    private final Timer timer;

    public SingleFlight(
            CacheSettings<K, V> settings,
            Counters counters,
            LocalCopies<V> local,
            EntryReader<K, V> entries,
            Fills<K, V> fills,
            Redis redis,
            Clock clock,
            Timer timer) {
        this.settings = settings;
        this.counters = counters;
        this.local = local;
        this.entries = entries;
        this.fills = fills;
        this.redis = redis;
        this.clock = clock;
        this.timer = timer;
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        return new Lookup(call, batch, request).run();
    }

    /** What it finds is kept unless the key has a flight already. */
    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        if (request.loadsAlone()) {
            return completedFuture(new Probe.NotAsked<>());
        }
        CompletableFuture<Void> checked = fills.tagCheckOf(request.identity());
        if (checked != null) {
            // Its caller may be the one who has just loaded the value.
            return call.resume(checked).thenCompose(over -> peekNow(call, request));
        }
        return peekNow(call, request);
    }

    private CompletableFuture<Probe<V>> peekNow(Call call, Request<K> request) {
        Flight<V> flight = request.newFlight(local);
        boolean leads = local.launch(flight) == null;
        return Futures.attempt(() -> entries.probe(call, request, EntryReader.Want.NOTHING))
                .whenComplete((probe, failure) -> {
                    if (leads && probe instanceof Probe.Hit<V> hit) {
                        local.keep(flight, hit.copy());
                    }
                    local.land(flight, new Flight.HandedOver<>());
                });
    }

    /** One key of one call. */
    private final class Lookup {
        private final Call call;
        private final Batch<K, V> batch;
        private final Request<K> request;
        private final long givesUpAt;

        /** By token. It also keeps the awaited watch alive, which the tracker holds only weakly. */
        private final Map<Long, Probe.Busy<V>> leasesAwaited = new HashMap<>();

        private @Nullable Watch writeAwaited;
        private boolean missed;
        private boolean loadsItself;

        /** Another flight may leave a local copy just after this caller's local miss, so a hit need not be Redis's. */
        private Counter hitTier = Counter.REDIS_HITS;

        Lookup(Call call, Batch<K, V> batch, Request<K> request) {
            this.call = call;
            this.batch = batch;
            this.request = request;
            givesUpAt = clock.now()
                    + (call.isImpatient()
                            ? BRIEF_WAIT.toNanos()
                            : settings.maxLoadTime().toNanos() * PATIENCE_IN_LOADS);
        }

        CompletableFuture<Answer<V>> run() {
            return Futures.attempt(() -> request.loadsAlone() ? loadAlone(null) : attend(false))
                    .whenComplete(this::count);
        }

        private void count(Answer<V> answer, @Nullable Throwable failure) {
            if (!missed && failure == null) {
                counters.countHit(hitTier, answer.origin());
                return;
            }
            counters.countMiss(failure);
            if (!loadsItself && failure == null) {
                counters.count(Counter.COALESCED_WAITS);
            }
        }

        private CompletableFuture<Answer<V>> attend(boolean again) {
            Flight<V> own = request.newFlight(local);
            Flight<V> other = local.launch(own);
            if (other != null && Heap.ranOutWithin(clock.now() - other.begunAt())) {
                // Its leader may be gone.
                local.land(other, new Flight.HandedOver<>());
                return attend(again);
            }
            return other == null ? lead(own) : join(other, again);
        }

        /** {@code again} says that this read has outlasted a flight already, so that this one began after it. */
        private CompletableFuture<Answer<V>> join(Flight<V> flight, boolean again) {
            boolean overtaken = flight.isOvertaken();
            boolean hasty = settings.degradation().waitersTakeFallback();
            long overdueAt = flight.begunAt() + settings.maxLoadTime().toNanos();
            CompletableFuture<?> news =
                    hasty ? CompletableFuture.anyOf(flight.outcome(), flight.missed()) : flight.outcome();
            return call.resume(sleep(news, overdueAt)).thenCompose(woken -> {
                missed |= flight.missed().isDone();
                if (flight.outcome().isDone()) {
                    // A loader's read needs more than the window that the leader may have settled for.
                    return take(flight, again && call.outer == null, overtaken && !again);
                }
                if (hasty && missed) {
                    return failedFuture(notWaiting());
                }
                boolean ownPatienceRanOut = givesUpAt <= overdueAt;
                if (ownPatienceRanOut) {
                    return loadAlone(null);
                }
                // The flight has outlasted its lease, and from here on serves only its leader.
                local.land(flight, new Flight.HandedOver<>());
                return attend(true);
            });
        }

        /** A failure is held to the freshness rule too: "not found" may be thrown for a row that a write has added since. */
        private CompletableFuture<Answer<V>> take(Flight<V> flight, boolean anything, boolean nothing) {
            Flight.Outcome<V> outcome = flight.outcome().join();
            long oldest = call.oldest(call.startedAt, window());
            if (outcome instanceof Flight.Shared<V> shared
                    && request.isWriting(shared.copy().generations())) {
                return loadAlone(null);
            }
            if (outcome instanceof Flight.Shared<V> shared
                    && (anything || (!nothing && answers(shared.copy(), oldest)))) {
                hitTier = shared.copy().isFromRedis() ? Counter.REDIS_HITS : Counter.LOCAL_HITS;
                return answer(shared.copy(), new Answer<>(shared.copy().value(), shared.origin()));
            }
            if (outcome instanceof Flight.Failed<V> failed
                    && (anything
                            || failed.failure() instanceof OverloadedException
                            || (!nothing && flight.begunAt() > oldest))) {
                return failedFuture(failed.failure());
            }
            return outcome instanceof Flight.Unshareable<V> || clock.now() >= givesUpAt
                    ? loadAlone(null)
                    : attend(true);
        }

        private CompletableFuture<Answer<V>> answer(Copy<V> from, Answer<V> answer) {
            Dependent.passUp(call.dependent, settings, from);
            return completedFuture(answer);
        }

        /** The flight could not know the tags of its value, so it was not struck out by a write of one. */
        private boolean answers(Copy<V> copy, long oldest) {
            return copy.answers(call.startedAt, oldest) && !copy.generations().isValueTagWrittenHere();
        }

        private CompletableFuture<Answer<V>> lead(Flight<V> flight) {
            return Futures.attempt(() -> {
                        // The last flight may have landed between this caller's local miss and now.
                        long now = clock.now();
                        Copy<V> landed = local.fresh(request.identity(), now, call.oldest(now, window()));
                        if (landed == null || request.isWriting(landed.generations())) {
                            EntryReader<K, V>.Attempt reader = entries.new Attempt(call, request, want(), flight);
                            return pursue(flight, reader, reader.probe());
                        }
                        hitTier = Counter.LOCAL_HITS;
                        local.land(flight, new Flight.Shared<>(landed, landed.originAt(now)));
                        return answer(landed, new Answer<>(landed.value(), landed.originAt(now)));
                    })
                    .whenComplete((answer, thrown) -> {
                        if (thrown != null) {
                            Throwable failure = Futures.causeOf(thrown);
                            // One caller's interrupt is no reason to fail the others.
                            local.land(
                                    flight,
                                    call.wasInterrupted(failure)
                                            ? new Flight.HandedOver<>()
                                            : new Flight.Failed<>(failure));
                        }
                    });
        }

        private EntryReader.Want want() {
            if (call.isInReadWriteTransaction()) {
                return EntryReader.Want.SILENT_LEASE;
            }
            return call.isPrivate() ? EntryReader.Want.NOTHING : EntryReader.Want.LEASE;
        }

        private CompletableFuture<Answer<V>> pursue(
                Flight<V> flight, EntryReader<K, V>.Attempt reader, CompletableFuture<Probe<V>> probed) {
            return probed.thenCompose(probe -> {
                if (probe instanceof Probe.Hit<V> hit) {
                    local.keep(flight, hit.copy());
                    local.land(
                            flight, new Flight.Shared<>(hit.copy(), hit.answer().origin()));
                    return answer(hit.copy(), hit.answer());
                }
                missed = true;
                if (probe instanceof Probe.Busy<V> busy) {
                    return awaitLease(flight, reader, busy);
                }
                if (probe instanceof Probe.Missing<V> missing) {
                    if (missing.watch() != null && mayAwaitWrite(missing.markedAt())) {
                        writeAwaited = missing.watch();
                        CompletableFuture<Void> ended =
                                sleep(writeAwaited.change(), clock.now() + WAIT_FOR_WRITE.toNanos());
                        return pursue(flight, reader, reader.probeAfter(ended, false));
                    }
                    if (want() == EntryReader.Want.NOTHING) {
                        fills.noteUnleasedMiss(request);
                    }
                    return load(flight, missing.lease(), missing.watch());
                }
                return settings.degradation().refuseInOutage() ? failedFuture(refusal()) : load(flight, null, null);
            });
        }

        /** A key that is written all the time must still be read, so only one write is waited for. */
        private boolean mayAwaitWrite(long markedAt) {
            return writeAwaited == null
                    && clock.now() - markedAt < LONG_WRITE.toNanos()
                    && !call.isPrivate()
                    && !batch.mayStall();
        }

        private CompletableFuture<Answer<V>> awaitLease(
                Flight<V> flight, EntryReader<K, V>.Attempt reader, Probe.Busy<V> busy) {
            flight.missed().complete(null);
            if (settings.degradation().waitersTakeFallback()) {
                return failedFuture(notWaiting());
            }
            long now = clock.now();
            leasesAwaited.put(busy.leaseToken(), busy);
            if (now >= givesUpAt || leasesAwaited.size() > MAX_LEASES_AWAITED) {
                return load(flight, null, null);
            }
            boolean stepsAside = batch.mayStall();
            if (stepsAside) {
                local.land(flight, new Flight.HandedOver<>());
            }
            Watch watch = busy.watch();
            long soon = now + POLL.toNanos();
            CompletableFuture<Void> sleep = watch == null
                    ? sleep(new CompletableFuture<>(), soon)
                    : sleep(
                            watch.change(),
                            Math.max(soon, Math.min(busy.leaseEndsAt(), now + POLL_WITH_PUSHES.toNanos())));
            return stepsAside
                    ? call.resume(sleep).thenCompose(woken -> attend(true))
                    : pursue(flight, reader, reader.probeAfter(sleep, true));
        }

        private CompletableFuture<Answer<V>> load(Flight<V> flight, @Nullable Lease lease, @Nullable Watch watch) {
            if (call.isPrivate()) {
                local.land(flight, new Flight.HandedOver<>());
                return loadAlone(lease);
            }
            flight.missed().complete(null);
            loadsItself = true;
            Miss<K> miss = new Miss<>(request, lease);
            return fills.givingUpOnFailure(miss, batch.load(miss).thenApply(loaded -> {
                fills.settle(flight, miss, loaded, watch);
                return loaded.answer();
            }));
        }

        /** Loads for this caller only. The lease, if any, is a silent one. */
        private CompletableFuture<Answer<V>> loadAlone(@Nullable Lease lease) {
            missed = true;
            if (settings.degradation().refuseInOutage()
                    && !redis.trusts(request.address().redisKey())) {
                return failedFuture(refusal());
            }
            loadsItself = true;
            Miss<K> miss = new Miss<>(request, lease);
            return fills.givingUpOnFailure(miss, batch.load(miss).thenApply(loaded -> {
                if (lease != null && call.transaction != null) {
                    fills.storeAfterCommit(call.transaction, miss, loaded);
                } else {
                    fills.giveUp(miss);
                }
                return loaded.answer();
            }));
        }

        /** Completes on any thread. */
        private CompletableFuture<Void> sleep(CompletableFuture<?> news, long wakeAt) {
            long nanos = Math.min(wakeAt, givesUpAt) - clock.now();
            return batch.whileWaiting(call.interruptible(timer.until(news, nanos)));
        }
    }

    private Duration window() {
        return settings.maxStaleness();
    }

    /** The fallback answers in its place. It is no {@link OverloadedException}, which would count as a shed read. */
    private SeawallException notWaiting() {
        return new SeawallException("Another caller is loading this key of cache '" + settings.name() + "'.");
    }

    private RedisUnavailableException refusal() {
        return new RedisUnavailableException("Cache '" + settings.name() + "' does not load during an outage. "
                + redis.unavailable().getMessage());
    }
}

package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.Transaction;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.cache.Expiry;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.local.Content;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.Life;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a loaded value: whether Redis gets it, this node keeps it, and other callers may have it.
 *
 * <p>No caller waits for a fill. Until Redis has confirmed it, the local copy is current only as of the start of its load. The
 * fills in flight need no bound of their own: each has a lease, and a caller's next lease is answered only after them.
 */
public final class Fills<K, V> {
    private final Expiry<K, V> expiry;
    private final Duration stale;
    private final AbsentBudget absentBudget;
    private final Contents<V> contents;
    private final Counters counters;
    private final LocalCopies<V> local;
    private final Leases leases;
    private final Journal journal;
    private final Clock clock;

    public Fills(
            CacheSettings<K, V> settings,
            Contents<V> contents,
            Counters counters,
            LocalCopies<V> local,
            Leases leases,
            Journal journal,
            Clock clock,
            Executor sweeper) {
        this.contents = contents;
        this.counters = counters;
        this.local = local;
        this.leases = leases;
        this.journal = journal;
        this.clock = clock;
        expiry = settings.expiry();
        stale = settings.lifetimes().stale();
        absentBudget = new AbsentBudget(expiry.absentTtl(), clock, sweeper);
    }

    /**
     * Sends a flight's value to Redis, keeps it, and returns what the flight's waiters may have. If this throws, the caller
     * calls {@link #giveUp}.
     *
     * @param watch reports the end of the write that kept the load from having a lease
     */
    Flight.Outcome<V> settle(Flight<V> flight, Miss<K> miss, LoadExecutor.Loaded<V> loaded, @Nullable Watch watch) {
        RunningLoad load = loaded.load();
        V value = loaded.value();
        Contents.Encoded<V> encoded = loaded.isDeclined() ? null : contents.encodeIfCacheable(value);
        if (encoded == null && (loaded.isDeclined() || value == null || !contents.isShareable(value))) {
            giveUp(miss);
            return new Flight.Unshareable<>();
        }

        Request<K> request = miss.request();
        Duration ttl = expiry.nextTtl(request.key(), value, loaded.ttl(), expiry.jitter());
        Content<V> content = encoded != null ? encoded.content() : Content.shared(requireNonNull(value), 0);
        // Only Redis can show that no write came between a snapshot and its load.
        long knownAt = load.isFromSnapshot() ? Clock.NEVER : load.beganAt();
        Copy<V> copy = Copy.ofLoad(content, request.generations(), clock.now() + ttl.toNanos(), knownAt, watch);
        Lease lease = miss.lease();
        if (encoded == null || lease == null || !isWorthStoring(request, loaded, ttl)) {
            giveUp(miss);
            if (encoded != null && isCacheable(loaded, ttl) && !load.isFromSnapshot()) {
                local.keep(flight, copy);
            }
        } else {
            // From a deadline of 0, so that the application's function does not run on the thread of Redis's reply.
            Life life = expiry.lifeOf(request.key(), value, 0);
            CompletableFuture<Lease.Result> filled = fill(request, lease, loaded, encoded, ttl);
            local.keep(flight, copy);
            Futures.whenDone(filled, (result, never) -> {
                if (result instanceof Lease.Fill fill) {
                    Life stored = (fill.provisional() ? life.withoutGrace() : life).plus(fill.expiresAt());
                    Copy.Sighting sighting =
                            new Copy.Sighting(fill.sentAt(), lease.generation().id(), fill.watch());
                    local.replace(
                            request.identity(),
                            copy,
                            Copy.ofEntry(content, request.generations(), stored, load.snapshotAt(), sighting));
                } else if (result == Lease.Refusal.OVERTAKEN || load.isFromSnapshot()) {
                    local.drop(request.identity(), copy);
                }
            });
        }
        // A waiter takes any load that began after its own read, which an older snapshot would betray.
        return load.isFromSnapshot() ? new Flight.HandedOver<>() : new Flight.Shared<>(copy, load.origin());
    }

    /**
     * Stores a load that leaves no local copy, and completes with whether Redis took it. If this throws, the caller calls
     * {@link #giveUp}.
     *
     * @param spread the largest share by which to shorten the TTL
     */
    public CompletableFuture<Boolean> store(Miss<K> miss, LoadExecutor.Loaded<V> loaded, double spread) {
        return prepare(miss, loaded, spread).get();
    }

    /** Stores a load of a read-write transaction once that has committed, unless a write came in between. */
    void storeAfterCommit(Transaction transaction, Miss<K> miss, LoadExecutor.Loaded<V> loaded) {
        // Encoded now, before the transaction can change the object.
        Supplier<CompletableFuture<Boolean>> store = prepare(miss, loaded, expiry.jitter());
        transaction.afterCompletion(committed -> {
            if (committed && !transaction.wasPartlyRolledBack()) {
                Futures.detach(store.get());
            } else {
                giveUp(miss);
            }
        });
    }

    /** Ends a lease whose load is not stored. This node's next read of the key follows on the same link. */
    public void giveUp(Miss<K> miss) {
        miss.request().generations().spare();
        if (miss.lease() != null) {
            Futures.detach(miss.lease().release());
        }
    }

    /** Passes a load on, and calls {@link #giveUp} if it fails. */
    public <T> CompletableFuture<T> givingUpOnFailure(Miss<K> miss, CompletableFuture<T> load) {
        return load.whenComplete((result, failure) -> {
            if (failure != null) {
                giveUp(miss);
            }
        });
    }

    /** Ends the tracking of a key that was found missing and not leased, since tracking takes room in Redis too. */
    void noteUnleasedMiss(Request<K> request) {
        leases.untrack(request.address().redisKey());
        request.generations().spare();
    }

    private Supplier<CompletableFuture<Boolean>> prepare(Miss<K> miss, LoadExecutor.Loaded<V> loaded, double spread) {
        Request<K> request = miss.request();
        Lease lease = miss.lease();
        Duration ttl = expiry.nextTtl(request.key(), loaded.value(), loaded.ttl(), spread);
        Contents.Encoded<V> encoded =
                isWorthStoring(request, loaded, ttl) ? contents.encodeIfCacheable(loaded.value()) : null;
        return () -> {
            if (lease == null || encoded == null) {
                giveUp(miss);
                return completedFuture(false);
            }
            return fill(request, lease, loaded, encoded, ttl).thenApply(Lease.Fill.class::isInstance);
        };
    }

    private static boolean isCacheable(LoadExecutor.Loaded<?> loaded, Duration ttl) {
        return loaded.load().origin() == Answer.Origin.CURRENT && !loaded.isDeclined() && !ttl.isZero();
    }

    private boolean isWorthStoring(Request<K> request, LoadExecutor.Loaded<V> loaded, Duration ttl) {
        return isCacheable(loaded, ttl)
                && (loaded.value() != null
                        || absentBudget.admits(request.address().text()));
    }

    private CompletableFuture<Lease.Result> fill(
            Request<K> request, Lease lease, LoadExecutor.Loaded<V> loaded, Contents.Encoded<V> encoded, Duration ttl) {
        EntryGenerations generations = request.generations();
        Duration keptStale = loaded.value() == null ? Duration.ZERO : stale;
        CompletableFuture<Lease.Result> result =
                generations.hasMovedOnFrom(lease.generation().id()) || journal.withholds(lease.key(), generations)
                        ? lease.refuse(Lease.Refusal.OVERTAKEN)
                        : lease.fill(
                                encoded.payloadFor(request.address()),
                                ttl,
                                keptStale,
                                loaded.load().viewAt());
        return result.whenComplete((outcome, never) -> {
            if (outcome instanceof Lease.Fill) {
                generations.keepFor(ttl.plus(keptStale));
            } else {
                counters.count(Counter.REFUSED_FILLS);
                generations.spare();
            }
        });
    }
}

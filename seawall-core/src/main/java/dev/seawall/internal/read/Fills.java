package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.failedFuture;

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
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a loaded value: whether Redis gets it, this node keeps it, and other callers may have it. */
public final class Fills<K, V> {

    private final CacheSettings<K, V> settings;
    private final Contents<V> contents;
    private final Counters counters;
    private final Leases leases;
    private final Journal journal;
    private final Clock clock;
    private final Expiry<K, V> expiry;
    private final AbsentBudget absentBudget;

    /**
     * What others may have of a load.
     *
     * @param keep whether a shared copy may also answer later reads
     */
    public record Share<V>(Flight.Outcome<V> outcome, boolean keep) {
        public boolean isStored() {
            return outcome instanceof Flight.Shared<V> shared && shared.copy().isFromRedis();
        }

        static <V> Share<V> withWaiters(Flight.Outcome<V> outcome) {
            return new Share<>(outcome, false);
        }
    }

    /** A loaded value on its way. */
    private record Parcel<K, V>(
            Request<K> request, @Nullable V value, RunningLoad load, Duration ttl) {
        boolean isCacheable() {
            return load.origin() == Answer.Origin.CURRENT && !load.isDeclined() && !ttl.isZero();
        }
    }

    public Fills(
            CacheSettings<K, V> settings,
            Contents<V> contents,
            Counters counters,
            Leases leases,
            Journal journal,
            Clock clock,
            Executor sweeper) {
        this.settings = settings;
        this.contents = contents;
        this.counters = counters;
        this.leases = leases;
        this.journal = journal;
        this.clock = clock;
        expiry = settings.expiry();
        absentBudget = new AbsentBudget(expiry.absentTtl(), clock, sweeper);
    }

    /**
     * Settles a load that others may be waiting for. If this fails, the caller calls {@link #fail}.
     *
     * @param spread the largest share by which to shorten the TTL
     */
    public CompletableFuture<Share<V>> settle(
            Miss<K> miss, LoadExecutor.Loaded<V> loaded, @Nullable Watch watch, double spread) {
        Lease lease = miss.lease();
        if (loaded.load().isDeclined()) {
            return giveUp(miss).thenApply(released -> Share.withWaiters(new Flight.Unshareable<>()));
        }
        Parcel<K, V> parcel = parcel(miss.request(), loaded, spread);
        V value = parcel.value();
        Contents.Encoded<V> encoded = contents.encodeIfCacheable(value);
        if (encoded == null) {
            Flight.Outcome<V> outcome = value != null && contents.isShareable(value)
                    ? unstored(parcel, Content.shared(value, 0), null)
                    : new Flight.Unshareable<>();
            return giveUp(miss).thenApply(released -> Share.withWaiters(outcome));
        }
        Content<V> content = encoded.content();
        if (lease == null || !isWorthStoring(parcel)) {
            Share<V> share = new Share<>(unstored(parcel, content, watch), parcel.isCacheable());
            return giveUp(miss).thenApply(released -> share);
        }
        // From a deadline of 0, so that the application's function does not run on the thread of Redis's reply.
        Life life = expiry.lifeOf(miss.request().key(), value, 0);
        return store(parcel, lease, encoded).thenApply(result -> {
            if (!(result instanceof Lease.Fill fill)) {
                return new Share<>(unstored(parcel, content, null), result != Lease.Refusal.OVERTAKEN);
            }
            Copy.Sighting sighting =
                    new Copy.Sighting(fill.sentAt(), lease.generation().id(), fill.watch());
            EntryGenerations generations = miss.request().generations();
            Copy<V> copy = Copy.ofEntry(
                    content,
                    generations,
                    (fill.provisional() ? life.withoutGrace() : life).plus(fill.expiresAt()),
                    loaded.load().snapshotAt(),
                    sighting);
            return new Share<>(new Flight.Shared<>(copy, Answer.Origin.CURRENT), true);
        });
    }

    /** Stores a load of a read-write transaction once that has committed, unless a write came in between. */
    void storeAfterCommit(Transaction transaction, Request<K> request, LoadExecutor.Loaded<V> loaded, Lease lease) {
        Parcel<K, V> parcel = parcel(request, loaded, expiry.jitter());
        // Encoded now, before the transaction can change the object.
        Contents.Encoded<V> encoded = isWorthStoring(parcel) ? contents.encodeIfCacheable(parcel.value()) : null;
        // Not waited for: a transaction may have loaded many keys, and this node's next read follows on the same link.
        transaction.afterCompletion(committed -> Futures.detach(
                committed && encoded != null && !transaction.wasPartlyRolledBack()
                        ? store(parcel, lease, encoded)
                        : giveUp(new Miss<>(request, lease))));
    }

    /** Ends the lease of a load that failed, and then passes the failure on, on the call's executor. */
    public <T> CompletableFuture<T> fail(Call call, Miss<K> miss, Throwable failure) {
        return call.resume(giveUp(miss)).thenCompose(released -> failedFuture(failure));
    }

    /** Ends a lease whose load is not stored. */
    private CompletableFuture<Void> giveUp(Miss<K> miss) {
        miss.request().generations().spare();
        return miss.lease() == null ? Futures.done() : miss.lease().release();
    }

    /** Ends the tracking of a key that was found missing and not leased, since tracking takes room in Redis too. */
    void noteUnleasedMiss(Request<K> request) {
        leases.untrack(request.address().redisKey());
        request.generations().spare();
    }

    private Parcel<K, V> parcel(Request<K> request, LoadExecutor.Loaded<V> loaded, double spread) {
        return new Parcel<>(
                request, loaded.value(), loaded.load(), expiry.nextTtl(request.key(), loaded.value(), spread));
    }

    private boolean isWorthStoring(Parcel<K, V> parcel) {
        return parcel.isCacheable()
                && (parcel.value() != null
                        || absentBudget.admits(parcel.request().address().text()));
    }

    private CompletableFuture<Lease.Result> store(Parcel<K, V> parcel, Lease lease, Contents.Encoded<V> encoded) {
        EntryGenerations generations = parcel.request().generations();
        boolean overtaken =
                generations.hasMovedOnFrom(lease.generation().id()) || journal.withholds(lease.key(), generations);
        Duration stale =
                parcel.value() == null ? Duration.ZERO : settings.lifetimes().stale();
        CompletableFuture<Lease.Result> result = overtaken
                ? lease.release().thenApply(released -> Lease.Refusal.OVERTAKEN)
                : lease.fill(
                        encoded.payloadFor(parcel.request().address()),
                        parcel.ttl(),
                        stale,
                        parcel.load().viewAt());
        return result.whenComplete((outcome, failure) -> {
            if (outcome instanceof Lease.Fill) {
                generations.keepFor(parcel.ttl().plus(stale));
            } else {
                counters.count(Counter.REFUSED_FILLS);
                generations.spare();
            }
        });
    }

    private Flight.Outcome<V> unstored(Parcel<K, V> parcel, Content<V> content, @Nullable Watch watch) {
        // A waiter takes any load that began after its own read. An older snapshot would betray that.
        if (parcel.load().isFromSnapshot()) {
            return new Flight.HandedOver<>();
        }
        long deadline = clock.now() + parcel.ttl().toNanos();
        return new Flight.Shared<>(
                Copy.ofLoad(
                        content,
                        parcel.request().generations(),
                        deadline,
                        parcel.load().snapshotAt(),
                        watch),
                parcel.load().origin());
    }
}

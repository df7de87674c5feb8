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
import dev.seawall.internal.cache.ValueTags;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.TagHistory;
import dev.seawall.internal.local.Content;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.Life;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a loaded value: whether Redis gets it, this node keeps it, and other callers may have it.
 *
 * <p>No caller waits for a fill. Until Redis has confirmed it, the local copy is current only as of the start of its load. The
 * fills in flight need no bound of their own: each has a lease, and a caller's next lease is answered only after them.
 *
 * <p>A value with tags of its own is sent only once their {@link TagHistory} shows that it has missed no write of them. Its
 * caller does not wait for that either, but its flight stays in the air, so that no other caller gets the value sooner.
 */
public final class Fills<K, V> {
    private static final Duration TIME_TO_PROVE = Duration.ofSeconds(30);

    private final Expiry<K, V> expiry;
    private final Duration stale;
    private final AbsentBudget absentBudget;
    private final Contents<V> contents;
    private final ValueTags valueTags;
    private final Counters counters;
    private final LocalCopies<V> local;
    private final Leases leases;
    private final Journal journal;
    private final Clock clock;

    /** By identity, the flights whose caller has gone on while their tags are read. */
    private final Map<Object, Flight<V>> checkingTags = new ConcurrentHashMap<>();

    public Fills(
            CacheSettings<K, V> settings,
            Contents<V> contents,
            ValueTags valueTags,
            Counters counters,
            LocalCopies<V> local,
            Leases leases,
            Journal journal,
            Clock clock) {
        this.contents = contents;
        this.valueTags = valueTags;
        this.counters = counters;
        this.local = local;
        this.leases = leases;
        this.journal = journal;
        this.clock = clock;
        expiry = settings.expiry();
        stale = settings.lifetimes().stale();
        absentBudget = new AbsentBudget(expiry.absentTtl(), clock);
        valueTags.onFirstUse(local::dropUntagged);
    }

    /**
     * Sends a flight's value to Redis, keeps it, and lands the flight with what its waiters may have. If this throws, the
     * caller calls {@link #giveUp}.
     *
     * @param watch reports the end of the write that kept the load from having a lease
     */
    void settle(Flight<V> flight, Miss<K> miss, LoadExecutor.Loaded<V> loaded, @Nullable Watch watch) {
        RunningLoad load = loaded.load();
        V value = loaded.value();
        Request<K> request = miss.request();
        EntryGenerations generations = loaded.isDeclined() ? null : generationsOf(request, load);
        Contents.Encoded<V> encoded = generations == null ? null : contents.encodeIfCacheable(value);
        if (generations == null || (encoded == null && (value == null || !contents.isShareable(value)))) {
            giveUp(miss);
            local.land(flight, new Flight.Unshareable<>());
            return;
        }

        Duration ttl = expiry.nextTtl(request.key(), value, loaded.ttl(), expiry.jitter());
        Content<V> content = encoded != null ? encoded.content() : Content.shared(requireNonNull(value), 0);
        Landing<V> landing = new Landing<>(
                local,
                valueTags,
                flight,
                request.identity(),
                load,
                content,
                generations,
                clock.now() + ttl.toNanos(),
                watch);
        if (!load.isWatchedFor(ttl.plus(stale))) {
            // Not even this node's own writes would end a copy.
            giveUp(miss);
            landing.overtaken();
            return;
        }
        Lease lease = miss.lease();
        if (encoded == null || lease == null || !isWorthStoring(request, loaded, ttl)) {
            giveUp(miss);
            landing.withoutFill(encoded != null && isCacheable(loaded, ttl));
            return;
        }
        Filling filling = new Filling(request, lease, loaded, generations, encoded, ttl);
        // From a deadline of 0, so that the application's function does not run on the thread of Redis's reply.
        Life life = expiry.lifeOf(request.key(), value, 0, filling.hasOwnTtl ? ttl : null);
        if (generations.hasValueTags()) {
            landAfterTagCheck(flight, request.identity(), landing, filling, life);
        } else {
            landing.withFill(filling.send(null), lease.generation().id(), life);
        }
    }

    private void landAfterTagCheck(Flight<V> flight, Object identity, Landing<V> landing, Filling filling, Life life) {
        checkingTags.put(identity, flight);
        CompletableFuture<Void> landed = filling.readTags().thenAccept(tags -> {
            CompletableFuture<Lease.Result> filled = filling.send(tags);
            long beganAt = filling.load.beganAt();
            if (tags != null && !tags.hasNoEndSince(beganAt)) {
                landing.overtaken();
            } else if (tags != null && !tags.isQuietSince(beganAt)) {
                landing.underMarkedTag(tags.watchOnMark());
            } else {
                landing.withFill(
                        filled, filling.lease.generation().id() + (tags == null ? 0 : tags.generation()), life);
            }
        });
        Futures.detach(landed.whenComplete((done, bug) -> {
            checkingTags.remove(identity, flight);
            if (bug != null) {
                Futures.detach(filling.lease.release());
                local.land(flight, new Flight.HandedOver<>());
            }
        }));
    }

    /** Returns what completes when the key's last load has had its tags checked and its fill sent, or null if it has. */
    @Nullable
    CompletableFuture<Void> tagCheckOf(Object identity) {
        Flight<V> flight = checkingTags.get(identity);
        return flight == null ? null : Futures.settled(flight.outcome());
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
        Futures.detach(storeAfterCommit(transaction, miss, loaded, expiry.jitter()));
    }

    /** Completes with whether Redis took it, and never if the transaction does not commit. */
    CompletableFuture<Boolean> storeAfterCommit(
            Transaction transaction, Miss<K> miss, LoadExecutor.Loaded<V> loaded, double spread) {
        // Encoded now, before the transaction can change the object.
        Supplier<CompletableFuture<Boolean>> store = prepare(miss, loaded, spread);
        CompletableFuture<Boolean> stored = new CompletableFuture<>();
        transaction.afterCompletion(committed -> {
            if (committed && !transaction.wasPartlyRolledBack()) {
                Futures.relay(store.get(), stored);
            } else {
                giveUp(miss);
            }
        });
        return stored;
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
        EntryGenerations generations = lease != null
                        && isWorthStoring(request, loaded, ttl)
                        && loaded.load().isWatchedFor(ttl.plus(stale))
                ? generationsOf(request, loaded.load())
                : null;
        Contents.Encoded<V> encoded = generations == null ? null : contents.encodeIfCacheable(loaded.value());
        return () -> {
            if (lease == null || generations == null || encoded == null) {
                giveUp(miss);
                return completedFuture(false);
            }
            Filling filling = new Filling(request, lease, loaded, generations, encoded, ttl);
            return (generations.hasValueTags() ? filling.readTags().thenCompose(filling::send) : filling.send(null))
                    .thenApply(Lease.Fill.class::isInstance);
        };
    }

    /** Returns null if the value has too many tags. */
    private @Nullable EntryGenerations generationsOf(Request<K> request, RunningLoad load) {
        Set<String> names = load.tagsOf(request.identity());
        return names.isEmpty() ? request.generations() : valueTags.add(request.generations(), names);
    }

    private static boolean isCacheable(LoadExecutor.Loaded<?> loaded, Duration ttl) {
        return loaded.load().origin() == Answer.Origin.CURRENT && !loaded.isDeclined() && !ttl.isZero();
    }

    private boolean isWorthStoring(Request<K> request, LoadExecutor.Loaded<V> loaded, Duration ttl) {
        return isCacheable(loaded, ttl)
                && (loaded.value() != null
                        || absentBudget.admits(request.address().text()));
    }

    /** One value on its way to Redis. */
    private final class Filling {
        private final Lease lease;
        private final RunningLoad load;
        private final EntryGenerations ofKey;
        private final EntryGenerations generations;
        private final byte[] payload;
        private final Duration ttl;
        private final boolean hasOwnTtl;
        private final Duration keptStale;

        Filling(
                Request<K> request,
                Lease lease,
                LoadExecutor.Loaded<V> loaded,
                EntryGenerations generations,
                Contents.Encoded<V> encoded,
                Duration ttl) {
            this.lease = lease;
            this.generations = generations;
            this.ttl = ttl;
            load = loaded.load();
            ofKey = request.generations();
            payload = encoded.payloadFor(request.address());
            hasOwnTtl = expiry.hasOwnTtl(loaded.value(), loaded.ttl());
            keptStale = loaded.value() == null ? Duration.ZERO : stale;
        }

        CompletableFuture<@Nullable TagHistory> readTags() {
            return valueTags.historyOf(generations, load.viewAt(), load.beganAt(), load.endedAt(), ttl.plus(keptStale));
        }

        /** {@code tags} is null if the value has none of its own, or Redis has not told of them. */
        CompletableFuture<Lease.Result> send(@Nullable TagHistory tags) {
            Lease.Refusal refusal = refusalGiven(tags);
            TagHistory label = tags != null ? tags : valueTags.ofUntagged();
            CompletableFuture<Lease.Result> result = refusal != null
                    ? lease.refuse(refusal)
                    : lease.fill(
                            label == null ? payload : label.label(payload),
                            ttl,
                            hasOwnTtl,
                            keptStale,
                            load.ownViewAt());
            return result.whenComplete((outcome, never) -> {
                if (outcome instanceof Lease.Fill) {
                    generations.keepFor(ttl.plus(keptStale));
                    return;
                }
                counters.count(Counter.REFUSED_FILLS);
                if (tags != null && !tags.isQuietSince(load.viewAt())) {
                    // Their records may only be too young, and must last until they can prove a later load.
                    generations.keepFor(TIME_TO_PROVE.plusNanos(clock.now() - load.viewAt()));
                } else {
                    generations.spare();
                }
            });
        }

        private Lease.@Nullable Refusal refusalGiven(@Nullable TagHistory tags) {
            if (ofKey.hasMovedOnFrom(lease.generation().id()) || journal.withholds(lease.key(), generations)) {
                return Lease.Refusal.OVERTAKEN;
            }
            if (tags == null) {
                return generations.hasValueTags() ? Lease.Refusal.UNAVAILABLE : null;
            }
            return tags.isQuietSince(load.viewAt()) ? null : Lease.Refusal.OLD_VIEW;
        }
    }
}

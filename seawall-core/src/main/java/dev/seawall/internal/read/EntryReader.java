package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Expiry;
import dev.seawall.internal.cache.ValueTags;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.TaggedPayload;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.Life;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.OperationalException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Redis for one key, in one round trip: a script returns the entry, or grants the lease if there is nothing to return or
 * to wait for. After a long run of hits a plain {@code GET} goes first, since it costs Redis less.
 */
public final class EntryReader<K, V> {
    private static final Logger log = LoggerFactory.getLogger(EntryReader.class);

    /** How often Redis may refuse the lease over an entry that is of no use, before a load goes ahead without. */
    private static final int MAX_REFUSALS = 4;

    private final CacheSettings<K, V> settings;
    private final CacheKeys<K> keys;
    private final Contents<V> contents;
    private final ValueTags valueTags;
    private final CacheGroup group;
    private final LocalCopies<V> local;
    private final Suspects suspects;
    private final Redis redis;
    private final Leases leases;
    private final Journal journal;
    private final Clock clock;
    private final HitStreak hits = new HitStreak();

    /** What a miss should lead to. */
    public enum Want {
        NOTHING,
        LEASE,
        SILENT_LEASE,
        /** A lease, also if the value is only due for a reload. */
        REFRESH
    }

    /**
     * What Redis held.
     *
     * @param reply null for a key of another Redis type
     * @param entry null if the key is missing, or holds no entry
     * @param askedForLease whether Redis has decided on the lease, so that it is refused if it is null
     */
    private record Found(
            @Nullable Reply reply,
            @Nullable Entry entry,
            Generation generation,
            boolean askedForLease,
            @Nullable Lease lease) {
        boolean isEmpty() {
            return reply != null && reply.isEmpty();
        }

        /** Returns this as if Redis had held no value, and so had not refused the lease on account of one. */
        Found withoutValue() {
            return new Found(reply, requireNonNull(entry).withoutValue(), generation, lease != null, lease);
        }
    }

    public EntryReader(
            CacheSettings<K, V> settings,
            CacheKeys<K> keys,
            Contents<V> contents,
            ValueTags valueTags,
            CacheGroup group,
            LocalCopies<V> local,
            Suspects suspects,
            Redis redis,
            Leases leases,
            Journal journal,
            Clock clock) {
        this.settings = settings;
        this.keys = keys;
        this.contents = contents;
        this.valueTags = valueTags;
        this.group = group;
        this.local = local;
        this.suspects = suspects;
        this.redis = redis;
        this.leases = leases;
        this.journal = journal;
        this.clock = clock;
    }

    /** Completes on the call's executor. */
    public CompletableFuture<Probe<V>> probe(Call call, Request<K> request, Want want) {
        return new Attempt(call, request, want, null).probe();
    }

    /** The questions about one key. They share what is known of a value that is of no use. */
    final class Attempt {
        private final Call call;
        private final Request<K> request;
        private final Want want;
        private final String key;
        private final EntryGenerations generations;

        /** Keeps the expired value that Redis holds as a backup, or drops the backup if Redis holds none. */
        private final @Nullable Flight<V> backupKeeper;

        private long spentDeadline;

        /** When the tags of an outdated value were last written, on Redis's clock. The next value is likely to have them too. */
        private long tagsWrittenAt;

        private @Nullable EntryGenerations outdated;
        private boolean reportedGarbage;
        private boolean redisIsFull;

        /** The end of a write on this node, which the latest question may have overtaken. Only a lease is then of use. */
        private @Nullable CompletableFuture<Void> ownEnd;

        private boolean ownEndAwaited;

        Attempt(Call call, Request<K> request, Want want, @Nullable Flight<V> flight) {
            this.call = call;
            this.request = request;
            this.want = want;
            key = request.address().redisKey();
            generations = request.generations();
            backupKeeper = settings.degradation().servesStale() ? flight : null;
        }

        /** Completes on the call's executor. */
        CompletableFuture<Probe<V>> probe() {
            Copy<V> old = valueTags.areInUse() ? local.find(request.identity()) : null;
            if (old != null) {
                // The entry is likely to name the same tags, so they travel with it.
                Futures.detach(old.generations().since(call.oldest(clock.now(), settings.maxStaleness())));
            }
            boolean expectsValue = hits.isLong() && !local.changedLately(request.identity());
            return probe(valueTags.backlogSent(), want == Want.NOTHING || want == Want.REFRESH || expectsValue, 0);
        }

        /** Asks again from the thread that ends a wait, so that the caller is woken only for the answer. */
        CompletableFuture<Probe<V>> probeAfter(CompletableFuture<Void> wait, boolean expectsValue) {
            return probe(wait, want == Want.NOTHING || expectsValue, 0);
        }

        private CompletableFuture<Probe<V>> probe(CompletableFuture<Void> wait, boolean plain, int refusals) {
            return call.after(wait.thenCompose(over -> ask(plain, refusals > 0)), (found, failure) -> {
                if (wait.isCompletedExceptionally()) {
                    return failedFuture(failure);
                }
                if (failure != null) {
                    Bugs.report(failure);
                    return Failures.isOutOfMemory(failure) ? withoutLease() : completedFuture(new Probe.Outage<>());
                }
                CompletableFuture<Void> overtaken = ownEnd;
                if (overtaken != null && found.lease() == null) {
                    ownEndAwaited = true;
                    return probe(overtaken, plain, refusals);
                }
                if (overtaken != null) {
                    return completedFuture(missing(found));
                }
                Entry.Value value = found.entry() == null ? null : found.entry().value();
                return value != null
                                && value.deadline() != spentDeadline
                                && (valueTags.areInUse() || TaggedPayload.isOne(value.payload()))
                        ? checkTags(found, value, refusals)
                        : conclude(found, null, refusals);
            });
        }

        private CompletableFuture<Probe<V>> conclude(Found found, ValueTags.@Nullable Checked tagged, int refusals) {
            Probe<V> verdict = judgeOrRelease(found, tagged);
            if (verdict != null) {
                return completedFuture(verdict);
            }
            return want == Want.NOTHING || refusals == MAX_REFUSALS
                    ? completedFuture(Probe.Missing.unleased())
                    : probe(Futures.done(), false, refusals + 1);
        }

        /** The script cannot see the tags of a value, so one that they have outdated takes a second question for the lease. */
        private CompletableFuture<Probe<V>> checkTags(Found found, Entry.Value value, int refusals) {
            long oldest = call.oldest(clock.now(), settings.maxStaleness());
            return call.after(
                    valueTags.check(key, value, generations, found.generation(), oldest), (checked, failure) -> {
                        if (failure != null) {
                            Bugs.report(failure);
                            release(found);
                            return completedFuture(
                                    Failures.isOutOfMemory(failure) ? Probe.Missing.unleased() : new Probe.Outage<>());
                        }
                        if (request.isWriting(checked.generations())) {
                            release(found);
                            return completedFuture(Probe.Missing.unleased());
                        }
                        if (checked.value() != null) {
                            return conclude(found, checked, refusals);
                        }
                        spentDeadline = value.deadline();
                        outdated = checked.generations();
                        tagsWrittenAt = checked.generation().clearedAt();
                        return conclude(found.withoutValue(), null, refusals);
                    });
        }

        private void release(Found found) {
            if (found.lease() != null) {
                Futures.detach(found.lease().release());
            }
        }

        /** A Redis that is only out of memory is no outage. Its refusal says nothing of a backup, so a {@code GET} must. */
        private CompletableFuture<Probe<V>> withoutLease() {
            if (backupKeeper == null || redisIsFull) {
                return completedFuture(Probe.Missing.unleased());
            }
            redisIsFull = true;
            return probe(Futures.done(), true, MAX_REFUSALS);
        }

        private CompletableFuture<Found> ask(boolean plain, boolean awaitsTags) {
            // In this order: an end that fails is queued before it stops being in flight.
            ownEnd = ownEndAwaited ? null : journal.endInFlight(key);
            if (journal.withholds(key, generations)) {
                return failedFuture(new OperationalException("Redis has yet to get a write of the key", null));
            }
            long oldest = call.oldest(clock.now(), settings.maxStaleness());
            return plain ? get(oldest) : getOrLease(oldest, awaitsTags);
        }

        private CompletableFuture<Found> get(long oldest) {
            if (generations.hasTags()) {
                // So that tags travel with the entry, and not after it.
                Futures.detach(generations.since(oldest));
            }
            return redis.ask(Command.get(key))
                    .exceptionallyCompose(
                            failure -> Failures.isWrongType(failure) ? completedFuture(null) : failedFuture(failure))
                    // A missing key leaves nothing to decode, so the caller is not woken only to ask for its lease.
                    .thenCompose(reply -> reply != null && reply.isEmpty() && want != Want.NOTHING && !redisIsFull
                            ? getOrLease(oldest, false)
                            : parse(reply, null, oldest));
        }

        /** Tags travel with the first question only, since an outdated value stops every one that names no generation. */
        private CompletableFuture<Found> getOrLease(long oldest, boolean awaitsTags) {
            Leases.Claim claim = new Leases.Claim(
                    key,
                    generations,
                    keys.shapeWith(generations),
                    spentDeadline,
                    settings.expiry().grace(),
                    want == Want.SILENT_LEASE,
                    settings.lifetimes());
            CompletableFuture<Generation> whole = generations.since(oldest);
            CompletableFuture<?> ready = awaitsTags ? whole : Futures.done();
            return ready.thenCompose(over -> group.generation().since(oldest))
                    .thenCompose(ofCache ->
                            leases.getOrLease(claim, ofCache, generations.hasTags() ? whole.getNow(null) : ofCache))
                    .thenCompose(reply -> parse(reply, claim, oldest).whenComplete((found, failure) -> {
                        if (failure != null) {
                            leases.decline(reply, claim);
                        }
                    }));
        }

        /** Takes the generation after the entry: if its shard has just been trusted again, an earlier one will not do. */
        private CompletableFuture<Found> parse(@Nullable Reply reply, Leases.@Nullable Claim claim, long oldest) {
            return generations.since(oldest).thenApply(generation -> {
                Entry entry = reply == null || reply.isEmpty()
                        ? null
                        : Entry.parse(reply.bytes(0), generation.id(), keys.shapeWith(generations));
                Lease lease = reply == null || entry == null || claim == null
                        ? null
                        : leases.grantedBy(reply, entry, claim, generation.clearedSince(tagsWrittenAt));
                return new Found(reply, entry, generation, claim != null, lease);
            });
        }

        /** The application's code can throw on an expired value, whose key is leased by then. */
        private @Nullable Probe<V> judgeOrRelease(Found found, ValueTags.@Nullable Checked tagged) {
            try {
                return judge(found, tagged);
            } catch (RuntimeException | Error failure) {
                release(found);
                throw failure;
            }
        }

        /** Returns null if the key is free to be leased. */
        private @Nullable Probe<V> judge(Found found, ValueTags.@Nullable Checked tagged) {
            Reply reply = found.reply();
            Entry entry = found.entry();
            if (reply == null || (entry == null && !found.isEmpty()) || Leases.overwroteGarbage(reply)) {
                garbage("It is not in Seawall's format.");
            } else if ((entry == null || entry.value() == null) && backupKeeper != null) {
                local.dropBackup(request.identity());
            }
            if (reply == null || entry == null) {
                hits.noteMiss();
                return null;
            }

            Entry.Value value = tagged == null ? entry.value() : tagged.value();
            boolean isNew = value != null && value.deadline() != spentDeadline;
            EntryGenerations ofValue = tagged == null ? generations : tagged.generations();
            Generation generation = tagged == null ? found.generation() : tagged.generation();
            Probe.Hit<V> hit = isNew ? open(requireNonNull(value), reply, ofValue, generation) : null;
            if (hit != null) {
                hits.noteHit(reply.bytes(0).length);
                // A lease was asked for under a generation that has changed since.
                release(found);
                return isSwitchedOff() ? Probe.Missing.unleased() : hit;
            }
            hits.noteMiss();
            return found.lease() != null
                    ? missing(found)
                    : obstacleIn(entry, reply, found.generation(), found.askedForLease() && !isNew);
        }

        private Probe<V> missing(Found leased) {
            if (outdated != null) {
                // By the lease's holder, so that the fleet counts it once.
                group.endedEntries().count(outdated);
            }
            return new Probe.Missing<>(leased.lease(), null, Clock.NEVER, spentDeadline != 0);
        }

        /** {@code refused} gives Redis the last word on a lease that is about to lapse. */
        private @Nullable Probe<V> obstacleIn(Entry entry, Reply reply, Generation generation, boolean refused) {
            Link link = reply.link();
            if (isLive(entry.markEnd(), link)) {
                return new Probe.Missing<>(null, reply.watch(), link.toLocal(entry.quietSince()), false);
            }
            Generation ofCache = group.generation().current();
            boolean counts = entry.leaseGeneration() == generation.id()
                    || (ofCache != null && entry.leaseGeneration() == ofCache.id());
            return counts && entry.leaseEnd() != 0 && (refused || isLive(entry.leaseEnd(), link))
                    ? new Probe.Busy<>(entry.leaseToken(), link.toLocal(entry.leaseEnd()), reply.watch())
                    : null;
        }

        private boolean isLive(long end, Link link) {
            long left = link.toLocal(end) - clock.now();
            return end != 0 && left > 0 && left < Entry.FURTHEST.toNanos();
        }

        /** After a pause or an outage, the generation that this read asked for brings the news of the kill switch. */
        private boolean isSwitchedOff() {
            return group.mode() != Mode.NORMAL && call.priority == Priority.CALLER && want != Want.REFRESH;
        }

        /** Returns null if the value does not answer this read. */
        private Probe.@Nullable Hit<V> open(
                Entry.Value stored, Reply reply, EntryGenerations ofValue, Generation generation) {
            long now = clock.now();
            long deadline = reply.link().toLocal(stored.deadline());
            long keptUntil = deadline
                    + (stored.isProvisional() ? 0 : settings.lifetimes().stale().toNanos());
            spentDeadline = stored.deadline();
            if (keptUntil <= now || redis.isBeyondTtlLimit(deadline - now)) {
                return null;
            }
            Contents.Decoded<V> decoded;
            try {
                decoded = contents.decode(request.address(), stored.payload());
            } catch (UndecodableValueException e) {
                garbage(e.getMessage());
                return null;
            }

            Expiry<K, V> expiry = settings.expiry();
            Life full = expiry.lifeOf(request.key(), decoded.value(), deadline, stored.ownTtl());
            Life life = stored.isProvisional() ? full.withoutGrace() : full;
            boolean expired = life.expiresAt() <= now;
            // A backup is not watched, because the lease for its reload would revoke it.
            Copy.Sighting sighting = new Copy.Sighting(reply.sentAt(), generation.id(), expired ? null : reply.watch());
            long knownAt = ofValue.ifReliable(Math.min(reply.sentAt(), generation.currentAt()));
            Copy<V> copy = Copy.ofEntry(decoded.content(), ofValue, life, knownAt, sighting);
            if (expired && backupKeeper != null) {
                local.keep(backupKeeper, copy);
            }
            boolean suspect = suspects.includes(request.identity(), copy);
            if (expired || (want == Want.REFRESH && (suspect || copy.isDue(now)))) {
                return null;
            }
            if (suspect) {
                call.lastSuspect = request;
            }
            if (request.refresh() != null && expiry.isRefreshedByRead(copy, now)) {
                request.refresh().run();
            }
            return new Probe.Hit<>(copy, new Answer<>(decoded.value(), copy.originAt(now)));
        }

        private void garbage(@Nullable String reason) {
            if (!reportedGarbage) {
                reportedGarbage = true;
                group.counters().count(Counter.UNDECODABLE_ENTRIES);
                log.debug("An entry of cache '{}' counts as a miss. {}", settings.name(), reason);
            }
        }
    }
}

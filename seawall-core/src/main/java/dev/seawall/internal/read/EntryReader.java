package dev.seawall.internal.read;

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
import dev.seawall.internal.cache.MissStreak;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Life;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks Redis for one key, and on a miss for its lease. A hit costs one plain {@code GET}. */
public final class EntryReader<K, V> {
    private static final Logger log = LoggerFactory.getLogger(EntryReader.class);

    /** How often the entry may change between the read and the request for its lease, before a load goes ahead without. */
    private static final int MAX_RACES = 4;

    private final CacheSettings<K, V> settings;
    private final CacheKeys<K> keys;
    private final Contents<V> contents;
    private final CacheGroup group;
    private final Redis redis;
    private final Leases leases;
    private final Journal journal;
    private final Clock clock;
    private final MissStreak missStreak;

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
     * @param decision the answer to a request for the lease, if one has been made
     */
    private record Sight(@Nullable Reply reply, Generation generation, Leases.@Nullable Decision decision) {
        boolean isEmpty() {
            return reply != null && reply.isEmpty();
        }
    }

    public EntryReader(
            CacheSettings<K, V> settings,
            CacheKeys<K> keys,
            Contents<V> contents,
            CacheGroup group,
            Redis redis,
            Leases leases,
            Journal journal,
            Clock clock) {
        this.settings = settings;
        this.keys = keys;
        this.contents = contents;
        this.group = group;
        this.redis = redis;
        this.leases = leases;
        this.journal = journal;
        this.clock = clock;
        missStreak = new MissStreak(!settings.lifetimes().stale().isZero());
    }

    /** Completes on the call's executor. */
    public CompletableFuture<Probe<V>> probe(Call call, Request<K> request, Want want) {
        return attempt(call, request, backup -> {}).probe(want);
    }

    /** {@code onBackup} learns of the expired value that Redis holds, or that it holds none. */
    Attempt attempt(Call call, Request<K> request, Consumer<Optional<Copy<V>>> onBackup) {
        return new Attempt(call, request, onBackup);
    }

    /** The questions about one key. */
    final class Attempt {
        private final Call call;
        private final Request<K> request;
        private final String key;
        private final EntryGenerations generations;
        private final Consumer<Optional<Copy<V>>> onBackup;

        /** The deadline of a value that is there and is of no use. */
        private long spentDeadline;

        private boolean reportedGarbage;

        Attempt(Call call, Request<K> request, Consumer<Optional<Copy<V>>> onBackup) {
            this.call = call;
            this.request = request;
            key = request.address().redisKey();
            generations = request.generations();
            this.onBackup = onBackup;
        }

        /** Completes on the call's executor. */
        CompletableFuture<Probe<V>> probe(Want want) {
            if (want == Want.LEASE && missStreak.isCold() && !journal.withholds(key, generations)) {
                return claimUnread();
            }
            return probe(want, 0, false);
        }

        private CompletableFuture<Probe<V>> claimUnread() {
            CompletableFuture<@Nullable Sight> claimed = generations
                    .since(oldest())
                    .thenCompose(generation -> claim(new Sight(null, generation, null), Want.LEASE));
            return call.resume(Futures.orElse(claimed, null))
                    .thenCompose(seen -> seen != null && seen.decision() instanceof Lease lease
                            ? completedFuture(new Probe.Missing<>(lease, null, false))
                            : probe(Want.LEASE, 0, false));
        }

        private long oldest() {
            return call.oldest(clock.now(), settings.maxStaleness());
        }

        private CompletableFuture<Probe<V>> probe(Want want, int races, boolean knownLeased) {
            if (journal.withholds(key, generations)) {
                return completedFuture(new Probe.Outage<>());
            }
            long oldest = oldest();
            if (generations.hasTags()) {
                // So that tags travel with the entry, and not after it.
                Futures.detach(generations.since(oldest));
            }
            CompletableFuture<@Nullable Sight> sight = redis.ask(Command.get(key))
                    .exceptionallyCompose(
                            failure -> Failures.isWrongType(failure) ? completedFuture(null) : failedFuture(failure))
                    // After the entry: if its shard has just been trusted again, the generation must be from since.
                    .thenCompose(reply -> generations.since(oldest).thenApply(found -> new Sight(reply, found, null)))
                    // An empty key leaves nothing to decode, so the caller is not woken only to ask for its lease.
                    .thenCompose(seen ->
                            seen.isEmpty() && mayClaim(want, races) ? claim(seen, want) : completedFuture(seen));
            return call.resume(Futures.orElse(sight, null))
                    .thenCompose(seen -> seen == null
                            ? completedFuture(new Probe.Outage<>())
                            : judge(seen, want, races, knownLeased));
        }

        private CompletableFuture<Probe<V>> judge(Sight seen, Want want, int races, boolean knownLeased) {
            missStreak.note(seen.isEmpty());
            Probe<V> verdict = read(seen, want, knownLeased);
            if (verdict instanceof Probe.Hit<V> && isSwitchedOff(want)) {
                return completedFuture(Probe.Missing.unleased(null));
            }
            if (verdict != null) {
                return completedFuture(verdict);
            }
            if (!mayClaim(want, races)) {
                return completedFuture(Probe.Missing.unleased(null));
            }
            return seen.decision() != null
                    ? follow(seen, want, races)
                    : call.resume(claim(seen, want)).thenCompose(claimed -> follow(claimed, want, races));
        }

        /** After a pause or an outage, the generation that this read asked for brings the news of the kill switch. */
        private boolean isSwitchedOff(Want want) {
            return group.mode() != Mode.NORMAL && call.priority == Priority.CALLER && want != Want.REFRESH;
        }

        private static boolean mayClaim(Want want, int races) {
            return want != Want.NOTHING && races < MAX_RACES;
        }

        private CompletableFuture<Sight> claim(Sight seen, Want want) {
            Leases.Claim claim = new Leases.Claim(
                    key,
                    generations,
                    seen.generation(),
                    keys.shapeWith(generations),
                    spentDeadline,
                    want == Want.SILENT_LEASE,
                    settings.lifetimes());
            return leases.acquire(claim).thenApply(decision -> new Sight(seen.reply(), seen.generation(), decision));
        }

        private CompletableFuture<Probe<V>> follow(Sight claimed, Want want, int races) {
            Leases.Decision decision = claimed.decision();
            if (decision instanceof Lease lease) {
                return completedFuture(new Probe.Missing<>(lease, null, spentDeadline != 0));
            }
            if (decision != Leases.Denial.UNANSWERED) {
                return probe(want, races + 1, decision == Leases.Denial.LEASED);
            }
            // A Redis that answers, and is only out of memory, is not an outage.
            return completedFuture(redis.trusts(key) ? Probe.Missing.unleased(null) : new Probe.Outage<>());
        }

        /** Returns null if the key is free to be leased. */
        private @Nullable Probe<V> read(Sight seen, Want want, boolean knownLeased) {
            Reply reply = seen.reply();
            if (seen.isEmpty()) {
                onBackup.accept(Optional.empty());
                return null;
            }
            Entry entry = reply == null
                    ? null
                    : Entry.parse(reply.bytes(0), seen.generation().id(), keys.shapeWith(generations));
            if (reply == null || entry == null) {
                garbage("It is not in Seawall's format.");
                return null;
            }
            if (entry.value() == null) {
                onBackup.accept(Optional.empty());
            }
            long now = clock.now();
            Probe.Hit<V> hit = entry.value() == null ? null : open(entry.value(), reply, seen.generation(), want);
            if (hit != null) {
                return hit;
            }
            if (isLive(entry.markEnd(), reply, now)) {
                return Probe.Missing.unleased(reply.watch());
            }
            // Redis has the last word on a lease that is about to lapse.
            if (isLive(entry.leaseEnd(), reply, now) || (knownLeased && entry.leaseEnd() != 0)) {
                return new Probe.Busy<>(entry.leaseToken(), reply.link().toLocal(entry.leaseEnd()), reply.watch());
            }
            return null;
        }

        private static boolean isLive(long end, Reply reply, long now) {
            long endsAt = reply.link().toLocal(end);
            return end != 0 && endsAt > now && endsAt < now + Entry.FURTHEST.toNanos();
        }

        private Probe.@Nullable Hit<V> open(Entry.Value stored, Reply reply, Generation generation, Want want) {
            long now = clock.now();
            long deadline = reply.link().toLocal(stored.deadline());
            spentDeadline = stored.deadline();
            if (deadline
                            + (stored.isProvisional()
                                    ? 0
                                    : settings.lifetimes().stale().toNanos())
                    <= now) {
                return null;
            }
            if (redis.isBeyondTtlLimit(deadline - now)) {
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
            Life full = expiry.lifeOf(request.key(), decoded.value(), deadline);
            Life life = stored.isProvisional() ? full.withoutGrace() : full;
            boolean expired = life.expiresAt() <= now;
            // A backup is not watched, because the lease for its reload would revoke it.
            Copy.Sighting sighting = new Copy.Sighting(reply.sentAt(), generation.id(), expired ? null : reply.watch());
            long knownAt = Math.min(reply.sentAt(), generation.currentAt());
            Copy<V> copy = Copy.ofEntry(decoded.content(), generations, life, knownAt, sighting);
            if (expired) {
                onBackup.accept(Optional.of(copy));
            }
            if (expired || (want == Want.REFRESH && copy.isDue(now))) {
                return null;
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

package dev.seawall.internal.audit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.ValueTags;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Looks at entries in Redis for comparisons. It takes no lease, keeps no copy and counts nothing. */
public final class Inspector<K, V> {
    private final CacheSettings<K, V> settings;
    private final CacheKeys<K> keys;
    private final Contents<V> contents;
    private final ValueTags valueTags;
    private final LocalCopies<V> local;
    private final Redis redis;
    private final Journal journal;
    private final Clock clock;

    /** A value as Redis holds it. */
    record Stored(Address key, Entry.Value value, int generation, long seenAt) {
        Sample.Stamp stamp() {
            return new Sample.Stamp(
                    generation, value.deadline(), value.payload().hashCode());
        }
    }

    public Inspector(
            CacheSettings<K, V> settings,
            CacheKeys<K> keys,
            Contents<V> contents,
            ValueTags valueTags,
            LocalCopies<V> local,
            Redis redis,
            Journal journal,
            Clock clock) {
        this.settings = settings;
        this.keys = keys;
        this.contents = contents;
        this.valueTags = valueTags;
        this.local = local;
        this.redis = redis;
        this.journal = journal;
        this.clock = clock;
    }

    /** Completes with the key's value if Redis has one that claims to be current, and otherwise with null. Never fails. */
    CompletableFuture<@Nullable Stored> look(Request<K> request) {
        return look(request, clock.now() - settings.maxStaleness().toNanos());
    }

    /** Runs the application's codec. Returns null if that cannot read the value. */
    @Nullable
    Sample<V> open(Stored stored) {
        try {
            V value = contents.decode(stored.key(), stored.value().payload()).value();
            return new Sample<>(value, stored.stamp(), stored.seenAt(), null);
        } catch (UndecodableValueException e) {
            return null;
        }
    }

    /** Completes with whether the very same fill still answers reads. Never fails. */
    CompletableFuture<Boolean> stillAnswers(Request<K> request, Sample.Stamp stamp, @Nullable Copy<V> localOnly) {
        long now = clock.now();
        long oldest = now - settings.maxStaleness().toNanos();
        if (localOnly != null && local.fresh(request.identity(), now, oldest) != localOnly) {
            return completedFuture(false);
        }
        return look(request, now)
                .thenApply(stored -> stored != null && stored.stamp().equals(stamp));
    }

    private CompletableFuture<@Nullable Stored> look(Request<K> request, long generationSince) {
        String key = request.address().redisKey();
        if (journal.withholds(key, request.generations()) || journal.endInFlight(key) != null) {
            return completedFuture(null);
        }
        CompletableFuture<@Nullable Stored> stored = redis.ask(Command.get(key))
                .thenCompose(reply -> reply.isEmpty()
                        ? completedFuture(null)
                        : request.generations()
                                .since(generationSince)
                                .thenCompose(found -> current(request, reply, found, generationSince)));
        return Futures.orElse(stored, null);
    }

    /** A provisional value, and one that is served past its TTL, are known to be doubtful. */
    private CompletableFuture<@Nullable Stored> current(
            Request<K> request, Reply reply, Generation generation, long generationSince) {
        Entry entry = Entry.parse(reply.bytes(0), generation.id(), keys.shapeWith(request.generations()));
        Entry.Value value = entry == null ? null : entry.value();
        long now = clock.now();
        if (value == null || value.isProvisional() || reply.link().toLocal(value.deadline()) <= now) {
            return completedFuture(null);
        }
        Address key = request.address();
        return valueTags
                .check(key.redisKey(), value, request.generations(), generation, generationSince)
                .thenApply(checked -> checked.value() == null
                        ? null
                        : new Stored(key, checked.value(), checked.generation().id(), now));
    }
}

package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.entry.Entry;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Looks at entries in Redis for comparisons. It takes no lease, keeps no copy and counts nothing. */
final class Inspector<K, V> {
    private final CacheState<K, V> cache;
    private final Backend backend;

    /** A value as Redis holds it. */
    record Stored(Address key, Entry.Value value, int generation, long seenAt) {
        Sighting.Stamp stamp() {
            return new Sighting.Stamp(
                    generation, value.deadline(), value.payload().hashCode());
        }
    }

    Inspector(CacheState<K, V> cache, Backend backend) {
        this.cache = cache;
        this.backend = backend;
    }

    /** Completes with the key's value if Redis has one that claims to be current, and otherwise with null. Never fails. */
    CompletableFuture<@Nullable Stored> look(Request<K> request) {
        return look(
                request, backend.clock().now() - cache.settings().maxStaleness().toNanos());
    }

    /** Runs the application's codec. Returns null if that cannot read the value. */
    @Nullable
    Sighting<V> open(Stored stored) {
        try {
            V value = cache.contents()
                    .decode(stored.key(), stored.value().payload())
                    .value();
            return new Sighting<>(value, stored.stamp(), stored.seenAt(), null);
        } catch (UndecodableValueException e) {
            return null;
        }
    }

    /** Completes with whether the very same fill still answers reads. Never fails. */
    CompletableFuture<Boolean> stillAnswers(Request<K> request, Sighting.Stamp stamp, @Nullable Copy<V> localOnly) {
        long now = backend.clock().now();
        long oldest = now - cache.settings().maxStaleness().toNanos();
        if (localOnly != null && cache.local().fresh(request.identity(), now, oldest) != localOnly) {
            return completedFuture(false);
        }
        return look(request, now)
                .thenApply(stored -> stored != null && stored.stamp().equals(stamp));
    }

    private CompletableFuture<@Nullable Stored> look(Request<K> request, long generationSince) {
        String key = request.address().redisKey();
        if (backend.journal().withholds(key, request.generations())) {
            return completedFuture(null);
        }
        CompletableFuture<@Nullable Stored> stored = backend.redis()
                .ask(Command.get(key))
                .thenCompose(reply -> reply.isEmpty()
                        ? completedFuture(null)
                        : request.generations()
                                .since(generationSince)
                                .thenApply(found -> current(request, reply, found)));
        return Futures.orElse(stored, null);
    }

    /** A provisional value, and one that is served past its TTL, are known to be doubtful. */
    private @Nullable Stored current(Request<K> request, Reply reply, Generation generation) {
        Entry entry = Entry.parse(reply.bytes(0), generation.id(), cache.keys().shapeWith(request.generations()));
        Entry.Value value = entry == null ? null : entry.value();
        long now = backend.clock().now();
        return value == null || value.isProvisional() || reply.link().toLocal(value.deadline()) <= now
                ? null
                : new Stored(request.address(), value, generation.id(), now);
    }
}

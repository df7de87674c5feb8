package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.Transaction;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.local.Content;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.protocol.Generation;
import dev.seawall.internal.protocol.Lease;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.value.UncacheableValueException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Decides what becomes of a loaded value: whether Redis gets it, this node keeps it, and other callers may have it. */
final class Fills<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Fills.class);

    private final CacheState<K, V> cache;
    private final Backend backend;
    private final AtomicBoolean warnedOfUncacheable = new AtomicBoolean();

    /**
     * What others may have of a load.
     *
     * @param copy null if the value is for its own caller only
     * @param keep whether it may also answer later reads
     */
    record Share<V>(@Nullable Copy<V> copy, boolean keep) {
        static <V> Share<V> nothing() {
            return new Share<>(null, false);
        }
    }

    Fills(CacheState<K, V> cache, Backend backend) {
        this.cache = cache;
        this.backend = backend;
    }

    /** Settles a load that others may be waiting for. The caller releases the lease if this fails. */
    CompletableFuture<Share<V>> settle(Loads.Loaded<V> loaded, @Nullable Lease lease, @Nullable Watch watch) {
        V value = loaded.value();
        Load load = loaded.load();
        Duration ttl = cache.settings().nextTtl(value == null);
        Contents.Encoded<V> encoded = encode(value);
        if (encoded == null) {
            return released(
                    lease,
                    value != null && cache.contents().isShareable(value)
                            ? unstored(Content.shared(value, 0), load, ttl, null, false)
                            : Share.nothing());
        }
        Content<V> content = encoded.content();
        if (load.origin() != Answer.Origin.CURRENT) {
            return released(lease, unstored(content, load, ttl, null, false));
        }
        if (lease == null) {
            return completedFuture(unstored(content, load, ttl, watch, true));
        }
        return store(lease, encoded, ttl, load).thenApply(result -> {
            if (result instanceof Lease.Fill fill) {
                int generation = lease.generation().id();
                return new Share<>(
                        Copy.ofEntry(
                                content, fill.expiresAt(), load.snapshotAt(), fill.sentAt(), fill.watch(), generation),
                        true);
            }
            return unstored(content, load, ttl, null, result != Lease.Refusal.OVERTAKEN);
        });
    }

    /** Stores a load of a read-write transaction once that has committed, unless a write came in between. */
    void storeAfterCommit(Transaction transaction, Loads.Loaded<V> loaded, Lease lease) {
        // Encoded now, before the transaction can change the object.
        Contents.Encoded<V> encoded = loaded.load().origin() == Answer.Origin.CURRENT ? encode(loaded.value()) : null;
        if (encoded != null) {
            Duration ttl = cache.settings().nextTtl(loaded.value() == null);
            transaction.afterCompletion(committed -> {
                if (committed) {
                    Futures.join(store(lease, encoded, ttl, loaded.load()));
                }
            });
        }
    }

    private CompletableFuture<Lease.Result> store(Lease lease, Contents.Encoded<V> encoded, Duration ttl, Load load) {
        Generation current = cache.generation().current();
        boolean overtaken =
                (current != null && current.id() != lease.generation().id())
                        || backend.journal().withholds(lease.key(), cache.generation());
        CompletableFuture<Lease.Result> result = overtaken
                ? released(lease, Lease.Refusal.OVERTAKEN)
                : lease.fill(encoded.payload(), ttl, load.viewAt());
        return result.whenComplete((outcome, failure) -> {
            if (outcome instanceof Lease.Refusal) {
                cache.count(Counter.REFUSED_FILLS);
            }
        });
    }

    private Share<V> unstored(Content<V> content, Load load, Duration ttl, @Nullable Watch watch, boolean keep) {
        // A waiter takes any load that began after its own read. An older snapshot would betray that.
        return load.isFromSnapshot()
                ? Share.nothing()
                : new Share<>(
                        Copy.ofLoad(content, backend.clock().now() + ttl.toNanos(), load.snapshotAt(), watch), keep);
    }

    private Contents.@Nullable Encoded<V> encode(@Nullable V value) {
        try {
            return cache.contents().encode(value);
        } catch (UncacheableValueException e) {
            cache.count(Counter.UNCACHEABLE_VALUES);
            log.atLevel(warnedOfUncacheable.getAndSet(true) ? Level.DEBUG : Level.WARN)
                    .log("A value of cache '{}' is returned and not cached. {}", cache.name(), e.getMessage());
            return null;
        }
    }

    private static <T> CompletableFuture<T> released(@Nullable Lease lease, T result) {
        return lease == null ? completedFuture(result) : lease.release().thenApply(done -> result);
    }
}

package dev.seawall.spring.internal.cache;

import dev.seawall.CacheStats;
import dev.seawall.HeldLock;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * One call of {@code putIfAbsent}. Of concurrent calls on all nodes, one wins.
 *
 * @param miss the caller's miss just before, if any; a write since then keeps the value from being stored
 */
record PutIfAbsent(
        NamedCache cache,
        Object viewKey,
        @Nullable Object value,
        @Nullable Duration ttl,
        RecentMisses.@Nullable Miss miss) {
    private static final Duration LOCK_WAIT = Duration.ofSeconds(10);

    @Nullable
    ValueWrapper run() {
        if (value != null) {
            // Otherwise this node could not decode another node's value, and would take the key for absent.
            cache.viewFor(value).allowTypesOf(value);
        }
        ValueWrapper found = findLatest();
        if (found != null || !cache.accepts(value)) {
            return found;
        }
        CacheStats stats = cache.getNativeCache().stats();
        if (stats.hasKeyFilter()) {
            return write();
        }
        // A bypassed cache has no keys, and one in shadow mode would audit this value as if it were the database's.
        return stats.mode() == Mode.NORMAL ? load() : null;
    }

    /** Stores the value with a write, since only that adds the key to the filter. A lock picks the winner. */
    private @Nullable ValueWrapper write() {
        Seawall seawall = cache.seawall();
        if (!seawall.stats().usingRedis()) {
            cache.store(viewKey, value, ttl, miss);
            return null;
        }
        String lock = "putIfAbsent:" + cache.getName() + ":" + cache.textOf(viewKey);
        try (HeldLock held = seawall.lock(lock).acquire(LOCK_WAIT)) {
            ValueWrapper found = findLatest();
            if (found == null) {
                cache.store(viewKey, value, ttl, miss);
            }
            return found;
        }
    }

    /** Stores the value with a load. The key's lease picks the winner. */
    private @Nullable ValueWrapper load() {
        boolean overtaken = miss != null
                && (miss.rollbacks.sawAny()
                        || !miss.version.isSameAs(cache.getNativeCache().version(viewKey)));
        AtomicBoolean offered = new AtomicBoolean();
        Object present = cache.viewFor(value).get(viewKey, same -> {
            // The auditor may run the loader again, even a loser's. Declining that load keeps it from evicting the
            // winner's value.
            if (offered.getAndSet(true) || overtaken) {
                cache.seawall().currentLoad().doNotCache();
            } else if (ttl != null) {
                cache.seawall().currentLoad().expireAfter(ttl);
            }
            return value;
        });
        if (!offered.get() || present != value) {
            return new SimpleValueWrapper(present);
        }
        // A load does not wait for its fill. This answer comes behind it, so that other nodes find the claim at once.
        var unused = cache.getNativeCache().version(viewKey);
        return null;
    }

    /** Asks Redis, because on a Cluster this node may get the lock before it hears of the last holder's write or clear. */
    private @Nullable ValueWrapper findLatest() {
        return cache.views().stream()
                .map(view -> NamedCache.wrap(view.lookupLatest(viewKey)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }
}

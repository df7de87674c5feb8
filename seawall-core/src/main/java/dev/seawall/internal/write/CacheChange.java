package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.protocol.Audience;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.protocol.Invalidation;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The keys of one cache that a write names, and whether it clears the cache. Its write's lock guards it. */
final class CacheChange extends Change {
    private final CacheState<?, ?> cache;
    private final Backend backend;
    private final long token;
    private final Map<Object, Address> keys = new LinkedHashMap<>();
    private boolean cleared;
    private CompletableFuture<Boolean> renewal = completedFuture(true);
    private volatile boolean ending;

    CacheChange(CacheState<?, ?> cache, Backend backend, long token) {
        this.cache = cache;
        this.backend = backend;
        this.token = token;
        cache.openWrites().incrementAndGet();
    }

    /** Adds keys that are about to change. The future fails if the cache is STRONG and Redis did not take the marks. */
    CompletableFuture<Void> mark(Collection<Address> added) {
        added.forEach(key -> keys.put(key.identity(), key));
        return announce(List.copyOf(added)).thenAccept(marked -> {
            added.forEach(key -> cache.local().forget(key.identity()));
            if (!marked && audience().isStrong()) {
                throw refusal(backend.redis().unavailable());
            }
            accepted = true;
        });
    }

    /** Adds keys whose change is committed already. */
    void add(Collection<Address> added) {
        added.forEach(key -> keys.put(key.identity(), key));
        accepted = true;
    }

    /** If its cause is not committed yet, a clear is refused as a mark would be. */
    void clear(boolean committed) {
        if (!committed
                && audience().isStrong()
                && !backend.redis().reaches(backend.generations().key())) {
            throw refusal(backend.redis().unavailable());
        }
        cleared = true;
        accepted = true;
    }

    boolean covers(Object identity) {
        return cleared || keys.containsKey(identity);
    }

    void renew() {
        if (renewal.isDone()) {
            renewal = announce(List.copyOf(keys.values()));
        }
    }

    @Override
    CompletableFuture<Boolean> invalidate() {
        ending = true;
        List<Invalidation> invalidations = new ArrayList<>();
        for (Address key : keys.values()) {
            invalidations.add(Invalidation.ofEntry(key.redisKey(), cache.generation(), token, cache.lifetimes()));
        }
        invalidations.addAll(unmarked());
        CompletableFuture<Boolean> evicted = backend.journal().deliverAll(invalidations);
        CompletableFuture<Boolean> added =
                keys.isEmpty() ? completedFuture(true) : cache.filterStore().add(texts(keys.values()));
        // Only now: a copy that was dropped before Redis let go of the old value could be read back from there.
        return Futures.allTrue(List.of(evicted, added)).whenComplete((acknowledged, failure) -> {
            keys.keySet().forEach(cache.local()::forget);
            if (cleared) {
                cache.forgetAll();
            }
            cache.openWrites().decrementAndGet();
            cache.count(Counter.WRITES);
        });
    }

    @Override
    List<Invalidation> unmarked() {
        return cleared ? List.of(backend.generations().clearOf(cache.generation())) : List.of();
    }

    @Override
    Audience audience() {
        return cache.generation().audience();
    }

    private CompletableFuture<Boolean> announce(List<Address> some) {
        return Futures.inWindows(
                        some,
                        key -> ending
                                ? completedFuture(true)
                                : backend.marks().set(key.redisKey(), token, cache.lifetimes()))
                .thenCombine(cache.filterStore().addEarly(texts(some)), (marked, added) -> marked);
    }

    private static List<String> texts(Collection<Address> some) {
        return some.stream().map(Address::text).toList();
    }
}

package dev.seawall.spring.internal.config;

import dev.seawall.spring.internal.cache.CacheHandle;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.data.redis.cache.RedisCache;

/** One of Seawall's caches as a {@link RedisCache}, since applications cast what their manager returns. */
final class AdoptedCache extends RedisCache implements CacheHandle {
    private final NamedCache cache;
    private final FleetCaches fleet;
    private final SpringsClears springs;

    AdoptedCache(RedisCache original, NamedCache cache, FleetCaches fleet, SpringsClears springs) {
        super(original.getName(), original.getNativeCache(), original.getCacheConfiguration());
        this.cache = cache;
        this.fleet = fleet;
        this.springs = springs;
    }

    @Override
    public NamedCache cache() {
        return cache;
    }

    @Override
    public List<Cache> nested() {
        return fleet.nestedIn(cache, prefix -> springs.clear(this, prefix));
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return cache.get(key);
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        return cache.get(key, type);
    }

    @Override
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        return cache.get(key, loader);
    }

    @Override
    public CompletableFuture<@Nullable ValueWrapper> retrieve(Object key) {
        return cache.retrieve(key);
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return cache.retrieve(key, loader);
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        cache.put(key, value);
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        return cache.putIfAbsent(key, value);
    }

    @Override
    public void evict(Object key) {
        cache.evict(key);
    }

    @Override
    public boolean evictIfPresent(Object key) {
        return cache.evictIfPresent(key);
    }

    @Override
    public void clear() {
        cache.clear();
        nested().forEach(Cache::clear);
    }

    /** Seawall cannot list its keys, so all of them go. */
    @Override
    public void clear(String keyPattern) {
        clear();
    }

    @Override
    public boolean invalidate() {
        nested().forEach(Cache::invalidate);
        return cache.invalidate();
    }
}

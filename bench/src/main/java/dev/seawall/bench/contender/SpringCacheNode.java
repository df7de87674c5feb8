package dev.seawall.bench.contender;

import static java.util.Objects.requireNonNull;

import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** A Spring cache, called as {@code @Cacheable} and {@code @CacheEvict} call it. Guarded means {@code sync = true}. */
final class SpringCacheNode<V> implements Node<V> {
    private final Source<V> source;
    private final boolean sync;
    private final Cache cache;
    private final Runnable drain;
    private final Runnable shutdown;

    SpringCacheNode(Setup<V> setup, CacheManager manager, Runnable drain, Runnable shutdown) {
        this.source = setup.source();
        this.sync = setup.guarded();
        this.cache = requireNonNull(manager.getCache(Setup.CACHE));
        this.drain = drain;
        this.shutdown = shutdown;
    }

    @Override
    public V get(Long key) {
        if (sync) {
            return requireNonNull(cache.get(key, () -> source.load(key)));
        }
        Cache.ValueWrapper hit = cache.get(key);
        if (hit != null) {
            return source.cast(requireNonNull(hit.get()));
        }
        V value = source.load(key);
        cache.put(key, value);
        return value;
    }

    @Override
    public void write(Long key, Runnable change) {
        change.run();
        cache.evict(key);
    }

    @Override
    public void finishBackgroundWork() {
        drain.run();
    }

    @Override
    public void close() {
        shutdown.run();
    }
}

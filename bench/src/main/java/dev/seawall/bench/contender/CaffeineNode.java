package dev.seawall.bench.contender;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;

/** The floor of a local hit: Caffeine with a bound and an expiry. */
final class CaffeineNode<V> implements Node<V> {
    private final LoadingCache<Long, V> cache;

    CaffeineNode(Source<V> source) {
        cache = Caffeine.newBuilder()
                .maximumSize(Setup.LOCAL_ENTRIES)
                .expireAfterWrite(Setup.TTL)
                .build(source::load);
    }

    @Override
    public V get(Long key) {
        return cache.get(key);
    }

    @Override
    public void write(Long key, Runnable change) {
        change.run();
        cache.invalidate(key);
    }

    @Override
    public void emptyLocalTier() {
        cache.invalidateAll();
    }

    @Override
    public void close() {}
}

package dev.seawall.bench.contender;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.caffeine.CaffeineCacheManager;

/** The floor of a local hit: Caffeine with a bound and an expiry. */
final class CaffeineNode<V> implements Node<V> {
    private final LoadingCache<Long, V> cache;

    CaffeineNode(Source<V> source) {
        cache = builder().build(source::load);
    }

    static Shop shop(Source<Product> source, @Nullable DataSource database) {
        CaffeineCacheManager manager = new CaffeineCacheManager();
        manager.setCaffeine(builder());
        return AnnotatedShop.on(manager, source, database, () -> {}, () -> {});
    }

    private static Caffeine<Object, Object> builder() {
        return Caffeine.newBuilder().maximumSize(Setup.LOCAL_ENTRIES).expireAfterWrite(Setup.TTL);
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

package dev.seawall.bench.feature;

import dev.seawall.bench.contender.Product;
import dev.seawall.spring.Locked;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** The features that annotations reach. */
class Annotated {
    private final Rows rows;

    Annotated(Rows rows) {
        this.rows = rows;
    }

    @Cacheable(Caches.PLAIN)
    public @Nullable List<Product> plain(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.REMOTE)
    public @Nullable List<Product> remote(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.CLEARED)
    public @Nullable List<Product> cleared(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.STRONG)
    public @Nullable List<Product> strong(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.REFRESHED)
    public List<Product> refreshed(long key) {
        return rows.reload();
    }

    @Cacheable(Caches.JSON)
    public @Nullable List<Product> json(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.SMALL_FILTER)
    public @Nullable List<Product> behindSmallFilter(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.LARGE_FILTER)
    public @Nullable List<Product> behindLargeFilter(long key) {
        return rows.load(key);
    }

    @Cacheable(Caches.TAGGED)
    public List<Product> tagged(long key) {
        return rows.loadOne();
    }

    @Cacheable("composite")
    public List<Product> composite(List<Long> parts) {
        return rows.loadOne();
    }

    @CachePut(cacheNames = Caches.PLAIN, key = "#key")
    public List<Product> put(long key, List<Product> products) {
        return products;
    }

    @CacheEvict(Caches.PLAIN)
    public void evict(long key) {}

    @CacheEvict(cacheNames = Caches.CLEARED, allEntries = true)
    public void clear() {}

    @Locked(key = "#names")
    public void locked(List<String> names) {}
}

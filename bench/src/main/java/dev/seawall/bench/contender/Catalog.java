package dev.seawall.bench.contender;

import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** The annotated bean of every {@link Shop}. */
public class Catalog {
    private final Source<Product> source;

    public Catalog(Source<Product> source) {
        this.source = source;
    }

    @Cacheable(Setup.CACHE)
    public Product product(Long id) {
        return source.load(id);
    }

    @Cacheable("offers")
    public Product offer(Long id, String country, int quantity) {
        return source.load(id);
    }

    @CacheEvict(cacheNames = Setup.CACHE, key = "#id")
    public void change(Long id, Runnable change) {
        change.run();
    }

    @CachePut(cacheNames = Setup.CACHE, key = "#product.id")
    public Product save(Product product) {
        return product;
    }
}

package dev.seawall.shop;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.EvictTags;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Products. Pages and searches are tagged with the products that they show, so that a new price evicts only those. */
@Service
public class Catalog {
    private static final int PAGE_SIZE = 20;

    private final ProductRepository products;

    Catalog(ProductRepository products) {
        this.products = products;
    }

    /** One load across all nodes, however many callers miss. */
    @Cacheable("products")
    public Optional<Product> product(long id) {
        return products.findById(id);
    }

    /** Shares its entries with {@link #product}, and queries only the ids that are missing. */
    @CacheableEach("products")
    public List<Product> products(List<Long> ids) {
        return products.findAllById(ids);
    }

    @Cacheable("pages")
    @CacheTags("#result.content.!['product:' + id]")
    public Page<Product> page(int number) {
        return products.findAll(PageRequest.of(number, PAGE_SIZE, Sort.by("id")));
    }

    /** A search that finds nothing is seldom repeated, so it need not stay for long. */
    @Cacheable("searches")
    @CacheTags("#result.!['product:' + id]")
    @CacheTtl("#result.isEmpty() ? '10s' : '5m'")
    public List<Product> search(String text) {
        return products.findTop20ByNameContainingIgnoreCaseOrderById(text);
    }

    /** The put also tells the key filter of the new id. */
    @Transactional
    @CachePut(cacheNames = "products", key = "#result.id")
    @CacheEvict(
            cacheNames = {"pages", "searches"},
            allEntries = true)
    public Product add(String name, BigDecimal price) {
        return products.save(new Product(name, price));
    }

    /** No read that overlaps this can leave the old price in the cache. */
    @Transactional
    @CacheEvict(cacheNames = "products", key = "#id")
    @EvictTags("'product:' + #id")
    public Product reprice(long id, BigDecimal price) {
        Product product = products.findById(id).orElseThrow();
        product.setPrice(price);
        return product;
    }

    /** All the keys go to Redis in one write. */
    @Transactional
    @CacheEvictEach("products")
    @EvictTags("#ids.!['product:' + #this]")
    public List<Product> repriceAll(List<Long> ids, BigDecimal price) {
        List<Product> found = products.findAllById(ids);
        found.forEach(product -> product.setPrice(price));
        return found;
    }
}

package dev.seawall.shop;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Products, with only Spring's own annotations. */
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

    @Cacheable("pages")
    public Page<Product> page(int number) {
        return products.findAll(PageRequest.of(number, PAGE_SIZE, Sort.by("id")));
    }

    @Cacheable("searches")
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
    @Caching(
            evict = {
                @CacheEvict(cacheNames = "products", key = "#id"),
                @CacheEvict(
                        cacheNames = {"pages", "searches"},
                        allEntries = true)
            })
    public Product reprice(long id, BigDecimal price) {
        Product product = products.findById(id).orElseThrow();
        product.setPrice(price);
        return product;
    }
}

package dev.seawall.shop;

import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.CacheableEach;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Products. Nothing here evicts: with {@code track-sql}, each entry ends when the rows that it was read from change. */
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
    public Page<Product> page(int number) {
        return products.findAll(PageRequest.of(number, PAGE_SIZE, Sort.by("id")));
    }

    /** A search that finds nothing is seldom repeated, so it need not stay for long. */
    @Cacheable("searches")
    @CacheTtl("#result.isEmpty() ? '10s' : '5m'")
    public List<Product> search(String text) {
        return products.findTop20ByNameContainingIgnoreCaseOrderById(text);
    }

    /** Its cache has the key filter, which a tracked cache cannot have. No product is ever removed, so nothing evicts it. */
    @Cacheable("ids")
    public Optional<Long> knownId(long id) {
        return products.existsById(id) ? Optional.of(id) : Optional.empty();
    }

    /** The put tells the key filter of the new id. */
    @Transactional
    @CachePut(cacheNames = "ids", key = "#result")
    public long add(String name, BigDecimal price) {
        return products.save(new Product(name, price)).getId();
    }

    /** No read that overlaps this can leave the old price in the cache. */
    @Transactional
    public Product reprice(long id, BigDecimal price) {
        Product product = products.findById(id).orElseThrow();
        product.setPrice(price);
        return product;
    }

    @Transactional
    public List<Product> repriceAll(List<Long> ids, BigDecimal price) {
        List<Product> found = products.findAllById(ids);
        found.forEach(product -> product.setPrice(price));
        return found;
    }
}

package dev.seawall.shop;

import dev.seawall.CacheStats;
import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.SeawallLock;
import dev.seawall.spring.SeawallCacheManager;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.Collectors;
import org.springframework.data.web.PagedModel;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class ShopController {
    private static final int MOST = 10_000;

    private final Catalog catalog;
    private final Warehouse warehouse;
    private final Shipping shipping;
    private final SeawallCacheManager caches;

    ShopController(Catalog catalog, Warehouse warehouse, Shipping shipping, SeawallCacheManager caches) {
        this.catalog = catalog;
        this.warehouse = warehouse;
        this.shipping = shipping;
        this.caches = caches;
    }

    @GetMapping("/products")
    PagedModel<Product> page(@RequestParam(defaultValue = "0") int page) {
        require(page >= 0 && page <= MOST, "The page must be from 0 to " + MOST + ".");
        return new PagedModel<>(catalog.page(page));
    }

    @GetMapping("/products/{id}")
    Product product(@PathVariable long id) {
        return catalog.knownId(id).flatMap(catalog::product).orElseThrow();
    }

    @GetMapping("/basket")
    List<Product> basket(@RequestParam List<Long> ids) {
        return catalog.products(checked(ids));
    }

    @GetMapping("/search")
    List<Product> search(@RequestParam String text) {
        return catalog.search(checked(text));
    }

    @PostMapping("/products")
    Product add(@RequestParam String name, @RequestParam BigDecimal price) {
        require(!name.isBlank(), "The name must not be blank.");
        return product(catalog.add(checked(name), checked(price)));
    }

    @PostMapping("/products/{id}/price")
    Product reprice(@PathVariable long id, @RequestParam BigDecimal price) {
        return catalog.reprice(id, checked(price));
    }

    @PostMapping("/prices")
    List<Product> repriceAll(@RequestParam List<Long> ids, @RequestParam BigDecimal price) {
        return catalog.repriceAll(checked(ids), checked(price));
    }

    @GetMapping("/products/{id}/stock")
    int stock(@PathVariable long id) {
        return warehouse.unitsOf(product(id).getId());
    }

    @PostMapping("/products/{id}/stock")
    int restock(@PathVariable long id, @RequestParam int units) {
        return warehouse.restock(id, checked(units));
    }

    @PostMapping("/orders")
    Order order(@RequestParam long productId, @RequestParam int units) {
        return warehouse.order(productId, checked(units));
    }

    @GetMapping("/shipping")
    Shipping.Quote quote(@RequestParam int units) {
        return shipping.quote(checked(units));
    }

    @PostMapping("/carriers/{carrier}/new-rates")
    void newRates(@PathVariable Shipping.Carrier carrier) {
        shipping.ratesChanged(carrier);
    }

    @GetMapping("/stats")
    Map<String, CacheStats> stats() {
        return caches.getCacheNames().stream().collect(Collectors.toMap(name -> name, caches::stats));
    }

    @ExceptionHandler
    ProblemDetail notFound(NoSuchElementException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.NOT_FOUND, "There is no such product.");
    }

    @ExceptionHandler
    ProblemDetail outOfStock(Warehouse.OutOfStockException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, failure.getMessage());
    }

    /** In each of these cases the database has not been changed. */
    @ExceptionHandler({
        OverloadedException.class,
        RedisUnavailableException.class,
        SeawallLock.NotAcquiredException.class
    })
    ProblemDetail tryAgain(RuntimeException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "Try again in a moment.");
    }

    private static List<Long> checked(List<Long> ids) {
        require(ids.size() <= 100 && !ids.contains(null), "The ids must be at most 100 numbers.");
        return ids;
    }

    /** PostgreSQL cannot hold a NUL in a text. */
    private static String checked(String text) {
        require(text.length() <= 200 && text.indexOf('\0') < 0, "A text must have at most 200 characters, and no NUL.");
        return text;
    }

    private static int checked(int units) {
        require(units > 0 && units <= MOST, "The units must be from 1 to " + MOST + ".");
        return units;
    }

    /** With the column's scale, so that a value that is put equals one that is loaded. */
    private static BigDecimal checked(BigDecimal price) {
        require(
                price.signum() >= 0 && price.scale() <= 2 && price.compareTo(BigDecimal.valueOf(MOST)) <= 0,
                "The price must be from 0 to " + MOST + ", in cents.");
        return price.setScale(2);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, otherwise);
        }
    }
}

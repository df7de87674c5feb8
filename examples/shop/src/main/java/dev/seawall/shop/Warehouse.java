package dev.seawall.shop;

import dev.seawall.spring.Locked;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Stock and orders. The cache of stock is STRONG, so every node shows an order as soon as it has returned. */
@Service
public class Warehouse {
    private final Catalog catalog;
    private final StockRepository stock;
    private final OrderRepository orders;

    Warehouse(Catalog catalog, StockRepository stock, OrderRepository orders) {
        this.catalog = catalog;
        this.stock = stock;
        this.orders = orders;
    }

    @Cacheable("stock")
    public int unitsOf(long productId) {
        return stock.findById(productId).map(Stock::units).orElse(0);
    }

    @Locked(key = "'stock:' + #productId")
    @Transactional
    public int restock(long productId, int units) {
        return change(catalog.product(productId).orElseThrow(), units);
    }

    /** The lock lasts past the commit, so two orders never both take the last unit. */
    @Locked(key = "'stock:' + #productId")
    @Transactional
    public Order order(long productId, int units) {
        Product product = catalog.product(productId).orElseThrow();
        change(product, -units);
        return orders.save(new Order(product, units));
    }

    private int change(Product product, int units) {
        Stock row = stock.findById(product.getId()).orElseGet(() -> new Stock(product.getId()));
        row.add(units);
        return stock.save(row).units();
    }

    /** An order is for more units than are left. */
    static final class OutOfStockException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        OutOfStockException(int left) {
            super("Only " + left + " units are left.");
        }
    }
}

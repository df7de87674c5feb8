package dev.seawall.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** How many units of a product are left. */
@Entity(name = "shop_stock")
class Stock {
    @Id
    private long productId;

    private int units;

    protected Stock() {}

    Stock(long productId) {
        this.productId = productId;
    }

    int units() {
        return units;
    }

    void add(int more) {
        if (units + more < 0) {
            throw new Warehouse.OutOfStockException(units);
        }
        units += more;
    }
}

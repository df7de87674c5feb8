package dev.seawall.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.math.BigDecimal;

/** Some units of a product, at the price of the moment. */
@Entity(name = "shop_order")
public class Order {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private long id;

    private long productId;
    private int units;
    private BigDecimal total = BigDecimal.ZERO;

    protected Order() {}

    Order(Product product, int units) {
        productId = product.getId();
        this.units = units;
        total = product.getPrice().multiply(BigDecimal.valueOf(units));
    }

    public long getId() {
        return id;
    }

    public long getProductId() {
        return productId;
    }

    public int getUnits() {
        return units;
    }

    public BigDecimal getTotal() {
        return total;
    }
}

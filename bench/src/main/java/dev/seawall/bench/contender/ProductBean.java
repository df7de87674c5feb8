package dev.seawall.bench.contender;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The fields of a {@link Product}, in a class that a caller could change. */
public final class ProductBean implements Serializable {
    private static final long serialVersionUID = 1;

    public long id;
    public String sku = "";
    public String name = "";
    public String description = "";
    public BigDecimal price = BigDecimal.ZERO;
    public int stock;
    public boolean active;
    public List<String> tags = new ArrayList<>();
    public Instant updatedAt = Instant.EPOCH;
    public long version;

    public static ProductBean of(long id) {
        Product product = Product.of(id);
        ProductBean bean = new ProductBean();
        bean.id = id;
        bean.sku = product.sku();
        bean.name = product.name();
        bean.description = product.description();
        bean.price = product.price();
        bean.stock = product.stock();
        bean.active = product.active();
        bean.tags.addAll(product.tags());
        bean.updatedAt = product.updatedAt();
        bean.version = product.version();
        return bean;
    }
}

package dev.seawall.bench.contender;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;

/** The value of every comparison: ten fields, all immutable. */
public record Product(
        long id,
        String sku,
        String name,
        String description,
        BigDecimal price,
        int stock,
        boolean active,
        List<String> tags,
        Instant updatedAt,
        long version)
        implements Serializable {

    public static Product of(long id) {
        return of(id, 0);
    }

    public static Product of(long id, long version) {
        return new Product(
                id,
                "SKU-" + id,
                "Electric kettle " + id,
                "Stainless steel, 1.7 litres, with a limescale filter",
                BigDecimal.valueOf(1_999 + id % 5_000, 2),
                (int) (id % 500),
                true,
                List.of("kitchen", "appliances"),
                Instant.ofEpochSecond(1_750_000_000 + id),
                version);
    }
}

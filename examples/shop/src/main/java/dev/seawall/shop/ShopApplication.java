package dev.seawall.shop;

import dev.seawall.spring.CacheOptions;
import java.util.stream.LongStream;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.Page;

/** The service. The starter needs none of the options here. */
@SpringBootApplication
@EnableCaching
public class ShopApplication {
    @Bean
    CacheOptions productCache(ProductRepository products, Catalog catalog) {
        return CacheOptions.of("products")
                .bitmapFilter(100_000, () -> products.allIds().stream())
                .warmUp(() -> LongStream.rangeClosed(1, 20).boxed(), catalog::product);
    }

    @Bean
    CacheOptions pageCache() {
        return CacheOptions.of("pages").fallback(page -> Page.empty());
    }
}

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
    CacheOptions idCache(ProductRepository products) {
        return CacheOptions.of("ids").bitmapFilter(100_000, () -> products.allIds().stream());
    }

    @Bean
    CacheOptions productCache(Catalog catalog) {
        return CacheOptions.of("products")
                .warmUp(() -> LongStream.rangeClosed(1, 20).boxed(), catalog::product);
    }

    @Bean
    CacheOptions pageCache() {
        return CacheOptions.of("pages").fallback(page -> Page.empty());
    }
}

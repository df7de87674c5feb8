package dev.seawall.bench.contender;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.spring.SeawallAutoConfiguration;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** A Spring Boot application whose annotations run on Seawall's starter, or on Spring's Caffeine cache. */
public final class AnnotatedNode implements Node<Product> {
    private final ConfigurableApplicationContext context;
    private final Catalog catalog;

    public AnnotatedNode(Contender contender, Setup<Product> setup) {
        Class<?> caching = switch (contender) {
            case SEAWALL -> OnSeawall.class;
            case CAFFEINE -> OnCaffeine.class;
            default -> throw new IllegalArgumentException(contender.label() + " has no local Spring cache");
        };
        context = new SpringApplicationBuilder(caching)
                .initializers((GenericApplicationContext beans) ->
                        beans.registerBean(Catalog.class, () -> new Catalog(setup.source())))
                .properties("seawall.redis=" + setup.redis(), "seawall.namespace=" + Setup.NAMESPACE)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .run();
        catalog = context.getBean(Catalog.class);
    }

    @Override
    public Product get(Long key) {
        return catalog.product(key);
    }

    @Override
    public void write(Long key, Runnable change) {
        catalog.change(key, change);
    }

    @Override
    public void close() {
        context.close();
    }

    public static class Catalog {
        private final Source<Product> source;

        public Catalog(Source<Product> source) {
            this.source = source;
        }

        @Cacheable(Setup.CACHE)
        public Product product(Long id) {
            return source.load(id);
        }

        @CacheEvict(cacheNames = Setup.CACHE, key = "#id")
        public void change(Long id, Runnable change) {
            change.run();
        }
    }

    @EnableCaching
    @ImportAutoConfiguration(SeawallAutoConfiguration.class)
    static class OnSeawall {}

    @EnableCaching
    static class OnCaffeine {
        @Bean
        CacheManager cacheManager() {
            CaffeineCacheManager manager = new CaffeineCacheManager();
            manager.setCaffeine(
                    Caffeine.newBuilder().maximumSize(Setup.LOCAL_ENTRIES).expireAfterWrite(Setup.TTL));
            return manager;
        }
    }
}

package dev.seawall.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.benmanes.caffeine.jcache.CacheManagerImpl;
import dev.seawall.spring.SeawallCacheManager;
import dev.seawall.testkit.RedisServer;
import java.nio.file.Path;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.cache.JCacheManagerCustomizer;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/** An application with a key prefix of its own and a real JCache provider, and the command line as a program. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MigrationTest {
    final RedisServer redis = RedisServer.start();
    final ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class, Products.class)
            .web(WebApplicationType.NONE)
            .properties(
                    "spring.application.name=shop",
                    "spring.data.redis.url=" + redis.uri(),
                    "spring.main.banner-mode=off",
                    "logging.level.root=warn",
                    "seawall.redis-timeout=5s")
            .run();
    final Products products = context.getBean(Products.class);

    @EnableCaching
    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    static class Application {
        @Bean
        RedisCacheConfiguration configuration() {
            return RedisCacheConfiguration.defaultCacheConfig().computePrefixWith(name -> name + ":");
        }

        @Bean
        JCacheManagerCustomizer regions() {
            return manager -> manager.createCache("shop.Order", new MutableConfiguration<>());
        }
    }

    static class Products {
        @Cacheable(cacheNames = "products", key = "#p0")
        public String product(long id, String inDatabase) {
            return inDatabase;
        }
    }

    @AfterAll
    void stop() {
        context.close();
        redis.close();
    }

    @Test
    void theCommandLineEvictsAKeyWhosePrefixIsComputed() throws Exception {
        store(42);
        Process command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        Built.file("seawall-cli", "seawall-cli\\.jar").toString(),
                        "invalidate",
                        "--redis=" + redis.uri(),
                        "--namespace=shop",
                        "products",
                        "42")
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(command.waitFor(60, SECONDS)).isTrue();
            assertThat(command.exitValue())
                    .as(new String(command.getInputStream().readAllBytes(), UTF_8))
                    .isZero();
        } finally {
            command.destroyForcibly();
        }
        awaitReloaded(42);
    }

    @Test
    void aPlainDelEvictsAKeyWhosePrefixIsComputed() {
        store(43);
        assertThat(redis.call("DEL", "shop:products:43")).isEqualTo(1L);
        awaitReloaded(43);
    }

    @Test
    void bootsJCacheManagerAndItsCustomizersStay() {
        javax.cache.CacheManager jcache = context.getBean(javax.cache.CacheManager.class);
        assertThat(jcache).isInstanceOf(CacheManagerImpl.class);
        assertThat(jcache.getCacheNames()).containsExactly("shop.Order");
        assertThat(context.getBean(CacheManager.class)).isInstanceOf(SeawallCacheManager.class);
    }

    private void store(long id) {
        products.product(id, "old");
        await().until(() -> redis.call("EXISTS", "shop:products:" + id).equals(1L));
        assertThat(products.product(id, "new")).isEqualTo("old");
    }

    private void awaitReloaded(long id) {
        await().atMost(ofSeconds(5)).until(() -> products.product(id, "new").equals("new"));
    }
}

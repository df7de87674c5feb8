package dev.seawall.spring;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.cdc.DatabaseNotReadyException;
import dev.seawall.cdc.TableMapping;
import dev.seawall.spring.internal.sql.SqlTrackingAutoConfiguration;
import dev.seawall.spring.internal.transaction.ForeignTransactionsAutoConfiguration;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** Change capture from properties, with the version of Kafka's libraries that Spring Boot chooses. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CaptureTest {
    private static final AtomicInteger LOADS = new AtomicInteger();

    @AutoClose
    final RedisServer redis = RedisServer.start();

    @AutoClose
    final PostgresServer database = PostgresServer.start("--wal_level=logical", "--max_slot_wal_keep_size=1GB");

    final JdbcTemplate otherService = new JdbcTemplate(new DriverManagerDataSource(database.jdbcUrl()));
    final ApplicationContextRunner untracked = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    SeawallAutoConfiguration.class,
                    ForeignTransactionsAutoConfiguration.class,
                    SqlTrackingAutoConfiguration.class,
                    SeawallCaptureAutoConfiguration.class))
            .withUserConfiguration(Shop.class)
            .withBean(
                    DataSource.class,
                    () -> new LazyConnectionDataSourceProxy(new DriverManagerDataSource(database.jdbcUrl())))
            .withPropertyValues(
                    "seawall.redis-timeout=5s",
                    "seawall.redis=" + redis.uri(),
                    "spring.datasource.url=" + database.jdbcUrl(),
                    "seawall.capture.name=shop");
    final ApplicationContextRunner tracked = untracked.withPropertyValues("seawall.caches.tracked.track-sql=true");

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Shop {
        @Bean
        Names names(DataSource source) {
            return new Names(new JdbcTemplate(source));
        }

        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Mappings {
        @Bean
        @SuppressWarnings("unchecked")
        TableMapping products(CacheManager caches) {
            SeawallCache<Object, ?> mapped =
                    (SeawallCache<Object, ?>) caches.getCache("mapped").getNativeCache();
            return TableMapping.of("products").key(mapped, "id", Long.class);
        }
    }

    public static class Names {
        private final JdbcTemplate jdbc;

        public Names(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Cacheable("tracked")
        public String tracked(long id) {
            return mapped(id);
        }

        @Cacheable("mapped")
        public String mapped(long id) {
            LOADS.incrementAndGet();
            return jdbc.queryForObject("SELECT name FROM products WHERE id = ?", String.class, id);
        }
    }

    @BeforeAll
    void createTable() {
        otherService.execute("CREATE TABLE products (id bigint PRIMARY KEY, name text)");
        otherService.execute("INSERT INTO products VALUES (1, 'old')");
        otherService.execute("CREATE PUBLICATION seawall_shop FOR TABLE products");
    }

    @Test
    void anotherServicesWriteReachesTrackedAndMappedCachesAndTheMeters() {
        tracked.withUserConfiguration(Mappings.class).run(context -> {
            MeterRegistry meters = context.getBean(MeterRegistry.class);
            Names names = context.getBean(Names.class);
            await().atMost(ofSeconds(60))
                    .until(() -> meters.get("seawall.capture.running").gauge().value() == 1);
            await().atMost(ofSeconds(60)).until(() -> {
                int before = LOADS.get();
                return names.tracked(1).equals("old") && names.mapped(1).equals("old") && LOADS.get() == before;
            });

            otherService.execute("UPDATE products SET name = 'new'");

            await().atMost(ofSeconds(30))
                    .until(() ->
                            names.tracked(1).equals("new") && names.mapped(1).equals("new"));
            assertThat(meters.get("seawall.capture.changes").functionCounter().count())
                    .isOne();
            context.stop();
            assertThat(meters.find("seawall.capture.running").gauge()).isNull();
        });
    }

    @Test
    void whatIsMissingStopsTheStartAndIsNamed() {
        tracked.withPropertyValues("seawall.capture.name=unpublished")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(DatabaseNotReadyException.class)
                        .hasMessageContaining("CREATE PUBLICATION seawall_unpublished FOR TABLE public.products"));
        untracked.run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("Set track-sql"));
        tracked.withPropertyValues("seawall.capture.url=jdbc:h2:mem:shop;password=secret")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("seawall.capture.url")
                        .hasMessageNotContaining("secret"));
        untracked
                .withClassLoader(new FilteredClassLoader("dev.seawall.cdc"))
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("dev.seawall:seawall-cdc"));
    }
}

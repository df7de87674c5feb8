package dev.seawall.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.sql.TrackedDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/** A service with known traffic, in a JVM of its own so that it can be paused. It takes orders until its input ends. */
final class StagedService {
    private final ScheduledExecutorService clock = Executors.newScheduledThreadPool(2);
    private final Seawall seawall;
    private final JdbcTemplate database;
    private final SeawallCache<String, Integer> products;

    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    static class Application {}

    private StagedService(Seawall seawall, String jdbcUrl) {
        this.seawall = seawall;
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(jdbcUrl);
        pool.setMaximumPoolSize(3);
        new JdbcTemplate(pool)
                .execute("CREATE TABLE stock AS SELECT 1 AS units; CREATE TABLE prices AS SELECT 1 AS price");
        database = new JdbcTemplate(TrackedDataSource.wrap(pool, seawall));
        products = cache("products").build(this::query);
    }

    public static void main(String[] args) throws IOException {
        try {
            var context = SpringApplication.run(Application.class, args);
            Environment settings = context.getEnvironment();
            StagedService service =
                    new StagedService(context.getBean(Seawall.class), settings.getRequiredProperty("database"));
            service.startTraffic();
            Files.writeString(
                    Path.of(settings.getRequiredProperty("port-file")),
                    settings.getRequiredProperty("local.server.port"));
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(service::obey);
        } catch (RuntimeException failure) {
            LoggerFactory.getLogger(StagedService.class).error("The service failed", failure);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    /** The kettle has a sixth of its cache's reads. The logo has all of its own, and far fewer. */
    private void startTraffic() {
        AtomicLong others = new AtomicLong();
        read(products, 16, () -> "kettle");
        read(products, 80, () -> "other" + others.incrementAndGet() % 40);
        read(cache("images").build(this::query), 5, () -> "logo");
        AtomicLong searches = new AtomicLong();
        read(cache("searches").build(this::query), 3, () -> "text" + searches.incrementAndGet());

        SeawallCache<String, Integer> offers = cache("offers")
                .trackSql()
                .build(table -> database.queryForObject("SELECT count(*) FROM " + table, Integer.class));
        read(offers, 3, () -> "stock");
        read(offers, 3, () -> "prices");
        repeat(1, () -> database.update("INSERT INTO stock VALUES (1)"));
        repeat(0.25, () -> database.update("INSERT INTO prices VALUES (1)"));
    }

    private void obey(String order) {
        switch (order) {
            case "new key" -> read(products, 96, () -> "teapot");
            case "bypass" -> seawall.setFleetMode(Mode.BYPASS);
            case "tenants" ->
                IntStream.range(0, 1000)
                        .forEach(tenant -> cache("tenant-" + tenant).build());
            default -> throw new IllegalArgumentException(order);
        }
    }

    private SeawallCache.Builder<String, Integer> cache(String name) {
        return seawall.cache(name, String.class, Integer.class);
    }

    private Integer query(String key) {
        return database.queryForObject("SELECT length(?)", Integer.class, key);
    }

    private void read(SeawallCache<String, Integer> cache, int perSecond, Supplier<String> key) {
        Runnable read = () -> {
            var unusedAnswer = cache.getAsync(key.get());
        };
        var unused = clock.scheduleAtFixedRate(read, 0, 1_000_000 / perSecond, MICROSECONDS);
    }

    /** On a thread of its own, since it blocks while the database is frozen. */
    private static void repeat(double perSecond, Runnable write) {
        var unused = Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(write, 0, (long) (1e6 / perSecond), MICROSECONDS);
    }

    static Process start(String redis, String jdbcUrl, Path portFile) throws IOException {
        ProcessBuilder service = new ProcessBuilder(List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        StagedService.class.getName(),
                        "--spring.config.name=none",
                        "--spring.application.name=staged",
                        "--server.address=127.0.0.1",
                        "--server.port=0",
                        "--management.endpoints.web.exposure.include=health,seawall",
                        "--management.endpoint.health.show-details=always",
                        "--seawall.redis-timeout=5s",
                        "--spring.data.redis.url=" + redis,
                        "--database=" + jdbcUrl,
                        "--port-file=" + portFile))
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "staged-service.log").toFile());
        service.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return service.start();
    }
}

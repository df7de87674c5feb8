package dev.seawall.jdbc;

import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** A Redis and a database. Each test has a namespace of its own, and products 1 to 4, all named "old". */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OutboxFixture {
    static {
        Awaitility.setDefaultPollInterval(Duration.ofMillis(10));
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultTimeout(Duration.ofSeconds(20));
    }

    private final AtomicInteger tests = new AtomicInteger();
    private final ArrayDeque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<FaultProxy> deadLinks = new ArrayList<>();

    RedisServer redis;
    String url;
    HikariDataSource pool;
    String namespace;

    abstract String startDatabase() throws SQLException;

    abstract void stopDatabase();

    @BeforeAll
    void start() throws SQLException {
        redis = RedisServer.start();
        url = startDatabase();
        pool = Shop.pool(url, 10);
        Shop.update(pool, "CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(20))");
        OutboxTable.open(pool, "seawall_outbox", "none", true);
    }

    @AfterAll
    void stop() {
        pool.close();
        stopDatabase();
        redis.close();
    }

    @BeforeEach
    void reset() throws SQLException {
        namespace = "test" + tests.incrementAndGet();
        Shop.update(pool, "DELETE FROM product");
        Shop.update(pool, "INSERT INTO product VALUES (1, 'old'), (2, 'old'), (3, 'old'), (4, 'old')");
    }

    @AfterEach
    void closeAll() throws Exception {
        // Or a node would wait to replay as it closes.
        deadLinks.forEach(FaultProxy::restore);
        deadLinks.clear();
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("seawall-outbox")));
    }

    <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    Shop shop() {
        return shop(redis.uri(), outbox -> outbox);
    }

    Shop shop(String redisUri, UnaryOperator<JdbcOutbox.Builder> outbox) {
        return own(new Shop(pool, Shop.node(redisUri, namespace), outbox));
    }

    FaultProxy deadLink() {
        FaultProxy link = own(FaultProxy.to(redis));
        link.refuse();
        deadLinks.add(link);
        return link;
    }

    Shop cutOffShop() {
        return shop(deadLink().uri(), outbox -> outbox);
    }

    /** Returns a node's cache of products, with all of them in it. */
    static SeawallCache<Long, String> warmProducts(Shop shop) {
        SeawallCache<Long, String> products = shop.cache("products").build(shop::load);
        products.getAll(List.of(1L, 2L, 3L, 4L));
        return products;
    }

    /** Returns the key texts of the committed rows. */
    List<String> rows() {
        return Shop.query(pool, "SELECT key_text FROM seawall_outbox WHERE namespace = ?", namespace);
    }

    static void awaitNew(SeawallCache<Long, String> cache, long id) {
        await().alias(cache + " " + id).until(() -> "new".equals(cache.get(id)));
    }
}

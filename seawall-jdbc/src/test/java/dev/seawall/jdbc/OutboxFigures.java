package dev.seawall.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.MariaDbServer;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** Prints the manual's figures. Its name keeps it out of the test suite. */
class OutboxFigures {
    private static final int WRITES = 1000;
    private static final int BACKLOG = 100_000;

    private interface Write {
        void run() throws SQLException;
    }

    @Test
    void postgres() throws SQLException {
        try (PostgresServer server = PostgresServer.start()) {
            measure("PostgreSQL", server.jdbcUrl());
        }
    }

    @Test
    void mariaDb() throws SQLException {
        try (MariaDbServer server = MariaDbServer.start()) {
            measure("MariaDB", server.jdbcUrl());
        }
    }

    private static void measure(String database, String url) throws SQLException {
        try (RedisServer redis = RedisServer.start();
                HikariDataSource pool = Shop.pool(url, 5)) {
            Shop.update(pool, "CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(20))");
            Shop.update(pool, "INSERT INTO product VALUES (1, 'old')");
            System.out.println(database);
            measureWrites(redis, pool);
            measureBacklog(redis, pool);
        }
    }

    private static void measureWrites(RedisServer redis, DataSource pool) throws SQLException {
        try (Shop shop = new Shop(
                        pool,
                        Shop.node(redis.uri(), "with"),
                        outbox -> outbox.createSchema().interval(Duration.ofSeconds(1)));
                Seawall plain = Shop.node(redis.uri(), "without")
                        .transactions(shop.transactions)
                        .build()) {
            SeawallCache<Long, String> with = shop.cache("products").build();
            SeawallCache<Long, String> without =
                    plain.cache("products", Long.class, String.class).build();
            SeawallCache.Action<SQLException> update = () -> shop.rename(1, Long.toString(System.nanoTime()));
            List<Write> writes = List.of(
                    () -> shop.transactions.run(connection -> without.write(1L, update)),
                    () -> shop.transactions.run(connection -> with.write(1L, update)),
                    () -> without.write(1L, update),
                    () -> with.write(1L, update));

            // In turns, so that the machine's noise falls on all alike. The first half warms up.
            long[][] nanos = new long[writes.size()][WRITES];
            for (int round = 0; round < 2 * WRITES; round++) {
                for (int kind = 0; kind < writes.size(); kind++) {
                    long start = System.nanoTime();
                    writes.get(kind).run();
                    nanos[kind][round % WRITES] = System.nanoTime() - start;
                }
            }
            System.out.printf(
                    "  median write in a transaction: %d us without, %d us with; outside one: %d us without, %d us with%n",
                    Arrays.stream(nanos)
                            .map(times -> Arrays.stream(times).sorted().toArray()[WRITES / 2] / 1000)
                            .toArray());
        }
    }

    private static void measureBacklog(RedisServer redis, DataSource pool) throws SQLException {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", "backlog", false);
        try (FaultProxy link = FaultProxy.to(redis)) {
            link.refuse();
            try (Shop relay = new Shop(pool, Shop.node(link.uri(), "backlog"), outbox -> outbox)) {
                for (int stored = 0; stored < BACKLOG; ) {
                    for (int end = stored + BACKLOG / 4; stored < end; stored += 1000) {
                        table.insert(table.rowsFor(keys(stored, 1000), Duration.ZERO));
                    }
                    long expected = stored;
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> relay.seawall.stats().outboxBacklog() == expected);
                    System.gc();
                    System.out.printf(
                            "  heap with a backlog of %,d rows: %.1f MB%n",
                            expected,
                            (double) ManagementFactory.getMemoryMXBean()
                                            .getHeapMemoryUsage()
                                            .getUsed()
                                    / 1e6);
                }
                link.restore();
                await().until(() -> relay.seawall.stats().usingRedis());
                long start = System.nanoTime();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> relay.seawall.stats().outboxBacklog() == 0);
                System.out.printf(
                        "  drained at %,.0f rows a second%n", BACKLOG * 1e9 / (double) (System.nanoTime() - start));
                assertThat(table.due(0)).isEmpty();
            }
        }
    }

    private static List<Invalidation> keys(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(id -> Invalidation.ofKey("products", Integer.toString(id)))
                .toList();
    }
}

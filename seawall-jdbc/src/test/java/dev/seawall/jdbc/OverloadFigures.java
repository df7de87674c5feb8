package dev.seawall.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Measures the gate on PostgreSQL for the page on overload, into {@code target/overload-figures.txt}. It runs only when named. */
class OverloadFigures {
    private static final int POOL = 70;
    private static final String STEADY = "select pg_sleep(0.2)";
    private static final String SLOWING = "select pg_sleep(0.1 * (1 + (count(*) / 16.0) ^ 2))"
            + " from pg_stat_get_activity(null) where state = 'active'";

    private final HikariDataSource pool = new HikariDataSource();
    private final AtomicLong answered = new AtomicLong();
    private final List<String> lines = new ArrayList<>();

    @Test
    void measure() throws Exception {
        try (PostgresServer postgres = PostgresServer.start();
                RedisServer redis = RedisServer.start();
                pool) {
            pool.setJdbcUrl(postgres.jdbcUrl());
            pool.setMaximumPoolSize(POOL);
            query(STEADY);
            await().atMost(60, SECONDS).until(() -> pool.getHikariPoolMXBean().getIdleConnections() == POOL);
            double best = 0;
            for (int threads : new int[] {POOL, 12, 16, 20}) {
                double rate = withoutGate(threads);
                lines.add("No gate, %d at once: %.0f a second".formatted(threads, rate));
                best = Math.max(best, rate);
            }

            long shed = shedOfBurst(redis);
            double share = shareUnderTenfoldLoad(redis, best);
            lines.add("Load average: "
                    + ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
            Files.write(Path.of("target", "overload-figures.txt"), lines);

            assertThat(shed).isZero();
            assertThat(share).isGreaterThan(0.9);
        }
    }

    private double withoutGate(int threads) throws InterruptedException {
        ExecutorService callers = Executors.newFixedThreadPool(threads);
        for (int i = 0; i < threads; i++) {
            var unused = callers.submit(() -> {
                while (!callers.isShutdown()) {
                    query(SLOWING);
                }
                return null;
            });
        }
        SECONDS.sleep(2);
        answered.set(0);
        SECONDS.sleep(6);
        double rate = answered.get() / 6.0;
        callers.shutdown();
        assertThat(callers.awaitTermination(30, SECONDS)).isTrue();
        return rate;
    }

    private long shedOfBurst(RedisServer redis) {
        try (Seawall node = Seawall.builder().redis(redis.uri()).build()) {
            SeawallCache<Long, String> cache = cache(node, "burst", STEADY);
            LongStream.range(0, 2_000).mapToObj(cache::getAsync).toList().forEach(CompletableFuture::join);
            long shed = cache.stats().shedLoads();
            lines.add("2,000 misses at once: %d shed".formatted(shed));
            return shed;
        }
    }

    private double shareUnderTenfoldLoad(RedisServer redis, double best) throws InterruptedException {
        try (Seawall node = Seawall.builder().redis(redis.uri()).build()) {
            SeawallCache<Long, String> cache = cache(node, "overload", SLOWING);
            offer(cache, 0, 10 * best, 15);
            answered.set(0);
            offer(cache, 1L << 32, 10 * best, 20);
            double share = answered.get() / 20.0 / best;
            lines.add("Ten times the load, from 15 to 35 s: %.0f%% of the best, at a limit of %d"
                    .formatted(100 * share, node.stats().loadLimit()));
            return share;
        }
    }

    private static void offer(SeawallCache<Long, String> cache, long firstKey, double perSecond, int seconds)
            throws InterruptedException {
        long start = System.nanoTime();
        long sent = 0;
        for (long elapsed = 0; elapsed < SECONDS.toNanos(seconds); elapsed = System.nanoTime() - start) {
            while (sent < perSecond * (double) elapsed / 1e9) {
                var unused = cache.getAsync(firstKey + sent++);
            }
            MILLISECONDS.sleep(5);
        }
    }

    private SeawallCache<Long, String> cache(Seawall node, String name, String sql) {
        return node.cache(name, Long.class, String.class).fallback(id -> "shed").build(id -> query(sql));
    }

    private String query(String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.execute();
        }
        answered.incrementAndGet();
        return "row";
    }
}

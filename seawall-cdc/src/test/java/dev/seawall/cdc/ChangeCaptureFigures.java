package dev.seawall.cdc;

import static dev.seawall.cdc.CaptureContract.soon;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.MariaDbServer;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the figures of docs/reference/change-capture.md to target/figures.txt. The build does not run it. */
@Timeout(600)
class ChangeCaptureFigures {
    private static final Path REPORT = Path.of("target", "figures.txt");
    private static final int ROWS = 100_000;
    private static final int DRAINS = 2;
    private static final int UPDATES_PER_SECOND = 200;
    private static final int WARM_UP = 400;
    private static final int SAMPLES = 2000;

    @BeforeAll
    static void prepare() throws IOException {
        Files.deleteIfExists(REPORT);
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
    }

    @Test
    void postgres() throws Exception {
        try (PostgresServer server = PostgresServer.start("--wal_level=logical", "--max_slot_wal_keep_size=10GB")) {
            measure("PostgreSQL", server.jdbcUrl());
        }
    }

    @Test
    void mariaDb() throws Exception {
        try (MariaDbServer server = MariaDbServer.start(
                "--log-bin=binlog", "--server-id=1", "--binlog-format=ROW", "--innodb-log-file-size=96M")) {
            measure("MariaDB", server.jdbcUrl());
        }
    }

    private static void measure(String name, String url) throws Exception {
        try (RedisServer redis = RedisServer.start();
                Db db = new Db(url);
                Seawall capturing = Seawall.connect(redis.uri());
                Seawall reading = Seawall.connect(redis.uri())) {
            db.run("CREATE TABLE products (id bigint PRIMARY KEY, version int, name varchar(100))");
            db.fill("products", 1, ROWS, "0, '" + "x".repeat(100) + "'");
            if (url.contains("postgresql")) {
                db.run("CREATE PUBLICATION seawall_figures FOR TABLE products");
            }
            SeawallCache<Long, String> cache = products(reading, db);
            try (ChangeCapture capture = ChangeCapture.builder(capturing, "figures")
                    .database(url)
                    .map(TableMapping.of("products").key(products(capturing, db), "id", Long.class))
                    .start()) {
                soon().until(() -> capture.stats().state() == ChangeCapture.State.CAPTURING);
                long resets = capture.stats().resets();
                for (int version = 1; version <= DRAINS; version++) {
                    drain(name, db, cache, version);
                }
                lag(name, db, cache);
                assertThat(capture.stats().resets()).as("clears").isEqualTo(resets);
                assertThat(capture.stats().mappingFailures()).isZero();
            }
        }
    }

    private static SeawallCache<Long, String> products(Seawall node, Db db) {
        return node.cache("products", Long.class, String.class)
                .ttl(Duration.ofHours(1))
                .bulkLoader(ids -> db
                        .rows(ids.stream()
                                .map(String::valueOf)
                                .collect(
                                        Collectors.joining(",", "SELECT id, version FROM products WHERE id IN (", ")")))
                        .stream()
                        .collect(Collectors.toMap(row -> Long.valueOf(row.get(0)), row -> row.get(1))))
                .build(id -> db.text("SELECT version FROM products WHERE id = " + id));
    }

    /** A row that is changed after the large update comes after it in the log. */
    private static void drain(String name, Db db, SeawallCache<Long, String> cache, int version) throws IOException {
        List<Long> ids = LongStream.rangeClosed(1, ROWS).boxed().toList();
        long last = (long) ROWS + version;
        assertThat(cache.getAll(ids)).hasSize(ROWS);
        assertThat(cache.get(last)).isNull();

        long sent = System.nanoTime();
        db.run("UPDATE products SET version = " + version + " WHERE id <= " + ROWS);
        long committed = System.nanoTime();
        db.run("INSERT INTO products VALUES (" + last + ", 0, '')");
        soon().until(() -> cache.get(last) != null && cache.get((long) ROWS).equals("" + version));
        double seconds = (System.nanoTime() - committed) / 1e9;

        List<Long> sample = ids.stream()
                .filter(id -> id <= WARM_UP + SAMPLES || id % 50 == 0)
                .toList();
        assertThat(Set.copyOf(cache.getAll(sample).values())).containsExactly("" + version);
        report(
                "%s: the update took %.2f s, and drained %.2f s after its commit: %.0f rows a second",
                name, (committed - sent) / 1e9, seconds, ROWS / seconds);
    }

    /** Times each update from when it was due, so that a stall counts against all that it held up. */
    private static void lag(String name, Db db, SeawallCache<Long, String> cache) throws Exception {
        int count = WARM_UP + SAMPLES;
        Map<Long, Long> due = new ConcurrentHashMap<>();
        long start = System.nanoTime();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (long id = 1; id <= count; id++) {
                long at = start + SECONDS.toNanos(id) / UPDATES_PER_SECOND;
                while (System.nanoTime() < at) {
                    LockSupport.parkNanos(at - System.nanoTime());
                }
                assertThat(cache.getIfPresent(id)).isNotNull();
                due.put(id, at);
                db.run("UPDATE products SET version = -1 WHERE id = " + id);
            }
        });
        List<Double> millis = new ArrayList<>();
        while (!writer.isDone() || !due.isEmpty()) {
            due.forEach((id, at) -> {
                if (cache.getIfPresent(id) == null) {
                    due.remove(id);
                    if (id > WARM_UP) {
                        millis.add((System.nanoTime() - at) / 1e6);
                    }
                }
            });
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofMinutes(2));
            Thread.sleep(1);
        }
        writer.get();
        Collections.sort(millis);
        report(
                "%s: lag of %d updates: median %.0f ms, p99 %.0f ms, longest %.0f ms",
                name, millis.size(), millis.get(SAMPLES / 2), millis.get(SAMPLES * 99 / 100), millis.get(SAMPLES - 1));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void report(String format, Object... values) throws IOException {
        Files.write(REPORT, List.of(format.formatted(values)), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}

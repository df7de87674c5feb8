package dev.seawall.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.cdc.ChangeCapture.State;
import dev.seawall.cdc.Shop.Sku;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.io.BufferedReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What holds on every database. The cases share the servers and, unless they stop it, one running capture. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CaptureContract {
    static final String PASSWORD = "capture-password";
    static final String SECRET = "a-row-value";
    static final String TYPED_VALUES = "7, 18446744073709551615, 12.50, '3f2504e0-4f89-41d3-9a0c-0305e82c3301', %s,"
            + " true, 'green', '2024-02-29', '2024-02-29 23:59:58.123456', %s";

    /** One try to deliver a product's two keys makes four. */
    private static final int REFUSALS_OF_SEVERAL_TRIES = 24;

    private final Logs logs = new Logs();
    private final AtomicLong ids = new AtomicLong(100_000);
    RedisServer redis;
    FaultProxy link;
    Db db;
    Shop capturing;
    Shop other;
    ChangeCapture capture;
    DatabaseNotReadyException refusal;
    String captureUrl;

    /** Starts the server, and returns its administrator's URL. */
    abstract String startServer();

    abstract void stopServer();

    /** Creates the tables whose types differ, and the user {@code capture} with no privilege. */
    abstract void createOwnTablesAndUser();

    abstract String insertTypedRow();

    abstract String captureUser();

    /** Returns statements that describe, analyze and rebuild the table of products. */
    abstract String[] maintenance();

    /** Makes the changes since the stored position unreadable. */
    abstract void loseLog();

    abstract void disconnectReader();

    /** Makes commits wait, after they are logged, for a replica that does not exist. */
    abstract void holdCommits();

    abstract void releaseCommits();

    @BeforeAll
    void setUpByTheStatementsOfTheRefusal() throws Exception {
        redis = RedisServer.start();
        link = FaultProxy.to(redis);
        db = new Db(startServer());
        db.run(
                "CREATE TABLE products (id int PRIMARY KEY, sku varchar(9000) DEFAULT 'default', name varchar(99))",
                "CREATE TABLE prices (tenant char(20), id bigint, cents int, PRIMARY KEY (tenant, id))",
                "CREATE TABLE members (id bigint PRIMARY KEY, name varchar(99))",
                "CREATE TABLE owners (id bigint PRIMARY KEY, name varchar(99))",
                "CREATE TABLE orders (id bigint PRIMARY KEY, member bigint,"
                        + " FOREIGN KEY (member) REFERENCES owners (id) ON DELETE CASCADE)",
                "CREATE TABLE fence (n int)",
                "CREATE TABLE unmapped (n int)",
                "INSERT INTO fence VALUES (0)");
        createOwnTablesAndUser();
        captureUrl = db.url.replaceAll("\\?.*", "?user=capture&password=" + PASSWORD);
        capturing = new Shop(link.uri(), db.url);
        other = new Shop(redis.uri(), db.url);

        refusal = refusalOf(builder());
        // A user that may not read a table cannot see its parents either.
        for (int round = 0; capture == null && round < 3; round++) {
            try {
                capture = builder().start();
            } catch (DatabaseNotReadyException notReady) {
                notReady.statements().forEach(db::run);
            }
        }
        assertThat(capture).isNotNull();
        // Only a new session has the new settings.
        db.close();
        db = new Db(db.url);
    }

    @BeforeEach
    void ensureCapturing() {
        capturing.onProduct = id -> {};
        if (capture.stats().state() == State.CLOSED) {
            capture = builder().start();
        }
        soon().until(() -> capture.stats().state() == State.CAPTURING);
        drain();
        capturing.typedRows.clear();
    }

    @AfterAll
    void logsHoldNoPasswordOrRowValue() throws Exception {
        try (Logs closing = logs;
                RedisServer server = redis;
                FaultProxy proxy = link;
                Db session = db;
                Shop first = capturing;
                Shop second = other;
                ChangeCapture running = capture) {
            assertThat(logs.with("database.password")).isNotEmpty();
            assertThat(logs.with(PASSWORD)).isEmpty();
            assertThat(logs.with(SECRET)).isEmpty();
        } finally {
            stopServer();
        }
    }

    @Test
    void updatesDeletesAndInsertsAreSeenOnEveryNodeAndEvictNothingElse() {
        long updated = product();
        long deleted = product();
        long untouched = product();
        long inserted = ids.incrementAndGet();
        for (Shop node : List.of(capturing, other)) {
            assertThat(node.byId.getAll(List.of(updated, deleted, untouched, inserted)))
                    .hasSize(3);
        }

        db.run(
                "UPDATE products SET name = '" + SECRET + "' WHERE id = " + updated,
                "DELETE FROM products WHERE id = " + deleted,
                "INSERT INTO products VALUES (" + inserted + ", NULL, 'new')");
        drain();

        for (Shop node : List.of(capturing, other)) {
            soon().untilAsserted(() -> assertThat(node.byId.getAll(List.of(updated, deleted, inserted)))
                    .isEqualTo(Map.of(updated, SECRET, inserted, "new")));
        }
        assertThat(other.byId.getIfPresent(untouched)).isEqualTo("old");
    }

    @Test
    void changingALookedUpColumnInvalidatesBothKeys() {
        long id = product();
        long moved = ids.incrementAndGet();
        long failures = capture.stats().mappingFailures();
        assertThat(other.bySku.getAll(List.of("sku" + id, "renamed"))).containsOnlyKeys("sku" + id);
        assertThat(other.byId.getAll(List.of(id, moved))).containsOnlyKeys(id);

        db.run("UPDATE products SET sku = 'renamed' WHERE id = " + id);
        drain();
        assertThat(other.bySku.getAll(List.of("sku" + id, "renamed"))).containsOnlyKeys("renamed");

        assertThat(other.byId.get(id)).isEqualTo("old");
        db.run("UPDATE products SET id = " + moved + " WHERE id = " + id);
        drain();
        assertThat(other.byId.getAll(List.of(id, moved))).containsOnlyKeys(moved);
        assertThat(capture.stats().mappingFailures()).isEqualTo(failures);
    }

    @Test
    void nullIsNoKeyEvenIfTheColumnHasADefault() {
        assertThat(other.bySku.get("default", sku -> "cached")).isEqualTo("cached");

        db.run("INSERT INTO products VALUES (" + ids.incrementAndGet() + ", NULL, 'new')");
        drain();

        assertThat(other.bySku.getIfPresent("default")).isEqualTo("cached");
    }

    @Test
    void compositeKeysAndTagsFollowARowAndTruncateClearsThem() {
        db.run("INSERT INTO prices VALUES ('a', 1, 10), ('b', 1, 20)");
        drain();
        Sku a = new Sku("a", 1);
        Sku b = new Sku("b", 1);
        Sku sameTag = new Sku("a", 99);
        assertThat(other.prices.getAll(List.of(a, b))).hasSize(2);
        assertThat(other.tagged.getAll(List.of(sameTag, b)).values()).containsExactly("1", "1");

        db.run("UPDATE prices SET cents = 11 WHERE tenant = 'a'", "INSERT INTO prices VALUES ('a', 2, 10)");
        drain();
        assertThat(other.prices.get(a)).isEqualTo("11");
        assertThat(other.tagged.get(sameTag)).isEqualTo("2");
        assertThat(other.prices.getIfPresent(b)).isEqualTo("20");
        assertThat(other.tagged.getIfPresent(b)).isEqualTo("1");

        db.run("TRUNCATE prices");
        drain();
        assertThat(other.prices.get(b)).isNull();
        assertThat(other.tagged.get(b)).isEqualTo("0");
    }

    @Test
    void insertsReachTheFilter() {
        soon().until(() ->
                other.filtered.get(999L) == null && other.filtered.stats().keyFilterInUse());

        db.run("INSERT INTO members VALUES (7, 'new')");
        drain();

        assertThat(other.filtered.get(7L)).isEqualTo("new");
        assertThat(other.filtered.stats().hiddenRows()).isZero();
        assertThat(other.filtered.stats().keyFilterInUse()).isTrue();
    }

    @Test
    void columnsAreReadAsTheTypesOfKeys() {
        db.run(insertTypedRow());
        drain();

        assertThat(capturing.typedRows)
                .containsExactly(new Shop.Typed(
                        7,
                        new BigInteger("18446744073709551615"),
                        new BigDecimal("12.50"),
                        UUID.fromString("3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
                        UUID.fromString("00112233-4455-6677-8899-aabbccdd0000"),
                        true,
                        Shop.Colour.GREEN,
                        LocalDate.of(2024, 2, 29),
                        LocalDateTime.parse("2024-02-29T23:59:58.123456"),
                        Instant.parse("2024-02-29T12:00:00Z")));
    }

    @Test
    void aRowIsInvalidatedUnderEverySpellingThatItsCollationAccepts() {
        List<String> spellings = List.of("abc", "Ábc", "ABC  ");
        db.run("INSERT INTO codes VALUES ('ABC', 'ABC', 1), ('XYZ', 'XYZ', 1)");
        drain();
        spellings.forEach(key -> cache(other.codes, key, "1"));
        cache(other.exactCodes, "ABC", "1");
        cache(other.exactCodes, "XYZ", "1");

        db.run("UPDATE codes SET n = 2 WHERE exact = 'ABC'");
        drain();

        assertThat(spellings).extracting(other.codes::get).containsOnly("2");
        assertThat(other.exactCodes.get("ABC")).isEqualTo("2");
        assertThat(other.exactCodes.getIfPresent("XYZ")).isEqualTo("1");
        assertThat(logs.with("add exactText(\"code\")")).hasSize(1);
    }

    @Test
    void aNumberOrAUuidThatIsReadAsTextIsInvalidatedUnderEverySpelling() {
        cache(other.byNumberText, "007", "cached");
        cache(other.byUuidText, "3F2504E0-4F89-41D3-9A0C-0305E82C3301", "cached");

        db.run(insertTypedRow());
        drain();

        assertThat(other.byNumberText.getIfPresent("007")).isNull();
        assertThat(other.byUuidText.getIfPresent("3F2504E0-4F89-41D3-9A0C-0305E82C3301"))
                .isNull();
    }

    @Test
    void statementsThatChangeNoRowsLeaveTheCachesWarmWhetherANodeCapturesOrNot() {
        long id = cachedProduct();

        db.run(
                "CREATE INDEX by_name ON products (name)",
                "ALTER TABLE products ALTER name SET DEFAULT 'none'",
                "ALTER TABLE products ADD CONSTRAINT positive CHECK (id > 0)",
                "GRANT SELECT ON products TO " + captureUser());
        settle();
        db.run(maintenance());
        settle();
        capture.close();
        db.run("ALTER TABLE products DROP CONSTRAINT positive", "CREATE INDEX by_both ON products (name, id)");
        capture = builder().start();
        settle();

        assertThat(other.byId.getIfPresent(id)).isEqualTo("old");
        rename(id);
        drain();
        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void aRuleThatThrowsClearsItsCacheAndNoOther() {
        long id = cachedProduct();
        long bystander = product();
        assertThat(other.bySku.get("sku" + bystander)).isEqualTo("old");
        capturing.onProduct = any -> Long.parseLong(SECRET);

        rename(id);
        drain();

        assertThat(other.byId.get(id)).isEqualTo("new");
        assertThat(other.bySku.getIfPresent("sku" + bystander)).isEqualTo("old");
        assertThat(capture.stats().mappingFailures()).isPositive();
        assertThat(logs.with("The rule threw java.lang.NumberFormatException")).hasSize(1);
    }

    @Test
    void aCommitThatIsLoggedBeforeItIsVisibleLeavesNothingStale() throws Exception {
        long id = cachedProduct();
        CompletableFuture<Void> commit;
        holdCommits();
        try (Db writer = new Db(db.url)) {
            try {
                commit = CompletableFuture.runAsync(
                        () -> writer.run("UPDATE products SET name = 'new' WHERE id = " + id));
                soon().until(() -> other.byId.getIfPresent(id) == null);
                soon().until(() -> "old".equals(other.byId.get(id)) && other.byId.getIfPresent(id) != null);
            } finally {
                releaseCommits();
            }
            commit.get(30, SECONDS);
        }
        drain();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void alteringATableClearsItsCachesAndCaptureGoesOn() {
        long id = cachedProduct();

        db.run("ALTER TABLE products ADD COLUMN extra int DEFAULT 1");
        soon().until(() -> other.byId.getIfPresent(id) == null);
        db.run("ALTER TABLE products DROP COLUMN extra");
        settle();

        assertThat(other.byId.get(id)).isEqualTo("old");
        rename(id);
        drain();
        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void changesWaitInTheLogWhileRedisIsAway() {
        long changed = cachedProduct();
        long untouched = cachedProduct();
        settle();
        awaitHeartbeat();

        link.refuse();
        try {
            rename(changed);
            // Nothing is held in memory once the lock has gone.
            soon().until(() ->
                    capture.stats().state() == State.STANDBY || capture.stats().state() == State.RETRYING);
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().endsWith("-engine"));
        } finally {
            link.restore();
        }
        // Retries of one batch can pass for a drain, so the position comes first.
        settle();
        drain();

        assertThat(other.byId.get(changed)).isEqualTo("new");
        assertThat(other.byId.getIfPresent(untouched)).isEqualTo("old");
    }

    @Test
    void thePositionDoesNotPassAChangeThatRedisHasNotConfirmed() {
        long id = cachedProduct();
        long earlier = refusedCommands();

        // An outage would stop the position too. Here the lock and the position work, and only entries are refused.
        redis.call("ACL", "SETUSER", "default", "resetkeys", "~seawall::*");
        try {
            rename(id);
            long renamedAt = System.nanoTime();
            soon().until(() -> hasPassed(renamedAt) || refusedCommands() - earlier >= REFUSALS_OF_SEVERAL_TRIES);
            assertThat(hasPassed(renamedAt)).as("the position has passed it").isFalse();
        } finally {
            redis.call("ACL", "SETUSER", "default", "allkeys");
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void aChangeThatIsReadAsRedisGoesAwayIsDeliveredWhenItIsBack() {
        long id = cachedProduct();
        capturing.onProduct = any -> {
            capturing.onProduct = later -> {};
            link.refuse();
        };

        try {
            rename(id);
            soon().until(() -> !capturing.seawall.stats().usingRedis());
        } finally {
            link.restore();
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void anotherNodeTakesOverFromOneKilledInTheMiddleOfATransaction() throws Exception {
        db.fill("products", 1, 6000, "NULL, 'old'");
        long untouched = cachedProduct();
        List<Long> all = LongStream.rangeClosed(1, 6000).boxed().toList();
        settle();
        capture.close();
        assertThat(other.byId.getAll(all)).hasSize(6000);

        Process doomed = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dlog.level=OFF",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Shop.class.getName(),
                        redis.uri(),
                        db.url,
                        "5000")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            BufferedReader said = doomed.inputReader(UTF_8);
            assertThat(said.readLine()).isEqualTo("capturing");
            capture = builder().start();
            db.run("UPDATE products SET name = 'new' WHERE id <= 6000");
            assertThat(said.readLine()).isEqualTo("stopped");
            soon().until(() -> "new".equals(other.byId.get(1L)));
            assertThat(other.byId.get(6000L)).isEqualTo("old");
            assertThat(capture.stats().state()).isEqualTo(State.STANDBY);
        } finally {
            doomed.destroyForcibly().waitFor();
        }
        drain();

        assertThat(Set.copyOf(other.byId.getAll(all).values())).containsExactly("new");
        assertThat(other.byId.getIfPresent(untouched)).isEqualTo("old");
        assertThat(capture.stats().resets()).isZero();
    }

    @Test
    void aLostLogClearsTheCaches() {
        assertClearedAfter(this::loseLog);
    }

    @Test
    void aPositionThatRedisLostClearsTheCaches() {
        assertClearedAfter(
                () -> other.seawall.atomic("cdc:shop", Position.class).delete());
    }

    @Test
    void aReaderThatTheServerDisconnectsResumesWithNoClear() {
        long changed = cachedProduct();
        long untouched = cachedProduct();
        settle();

        disconnectReader();
        rename(changed);
        drain();

        assertThat(other.byId.get(changed)).isEqualTo("new");
        assertThat(other.byId.getIfPresent(untouched)).isEqualTo("old");
    }

    @Test
    void missingTablesAndColumnsAreRefused() {
        assertThat(refusalOf(builder()
                        .map(TableMapping.of("nowhere").clear(other.fence))
                        .map(TableMapping.of("members").key(other.byId, "nothing", Long.class))))
                .hasMessageContainingAll("There is no table nowhere", "members has no column nothing");
    }

    /** Changes a cached row while no node captures, and expects a clear and no replay. */
    void assertClearedAfter(Runnable loss) {
        long changed = cachedProduct();
        long untouched = cachedProduct();
        settle();
        capture.close();
        rename(changed);
        loss.run();

        capture = builder().start();
        soon().until(() -> capture.stats().resets() > 0);
        drain();

        assertThat(other.byId.get(changed)).isEqualTo("new");
        assertThat(other.byId.getIfPresent(untouched)).isNull();
    }

    ChangeCapture.Builder builder() {
        return capturing.capture().database(captureUrl);
    }

    static DatabaseNotReadyException refusalOf(ChangeCapture.Builder builder) {
        return catchThrowableOfType(
                DatabaseNotReadyException.class, () -> builder.start().close());
    }

    long product() {
        long id = ids.incrementAndGet();
        db.run("INSERT INTO products VALUES (" + id + ", 'sku" + id + "', 'old')");
        drain();
        return id;
    }

    long cachedProduct() {
        long id = product();
        cache(other.byId, id, "old");
        return id;
    }

    static <K> void cache(SeawallCache<K, String> cache, K key, String expected) {
        soon().until(() -> expected.equals(cache.get(key)) && cache.getIfPresent(key) != null);
    }

    void rename(long id) {
        db.run("UPDATE products SET name = 'new' WHERE id = " + id);
    }

    /** Waits until the other node has seen every earlier change. */
    void drain() {
        // The order of invalidations within a batch is open, so a second change follows the first.
        for (int i = 0; i < 2; i++) {
            String before = db.text("SELECT n FROM fence");
            soon().until(() -> before.equals(other.fence.get("n")) && other.fence.getIfPresent("n") != null);
            db.run("UPDATE fence SET n = n + 1");
            soon().until(() -> !before.equals(other.fence.get("n")));
        }
    }

    /** Waits until the tables have been surveyed again, and a position past every earlier change is stored. */
    void settle() {
        drain();
        long since = System.nanoTime();
        soon().until(() -> hasPassed(since));
    }

    /** A node that reconnects repeats what it delivered after its last heartbeat, which may be an earlier insert or clear. */
    private void awaitHeartbeat() {
        long since = System.nanoTime();
        soon().until(() -> {
            long elapsed = System.nanoTime() - since;
            return capturing.seawall.stats().heartbeatAge().toNanos() < elapsed;
        });
    }

    private boolean hasPassed(long instant) {
        long elapsed = System.nanoTime() - instant;
        ChangeCapture.Stats stats = capture.stats();
        return stats.state() == State.CAPTURING && stats.behind().toNanos() < elapsed;
    }

    private long refusedCommands() {
        Matcher count = Pattern.compile("errorstat_NOPERM:count=(\\d+)")
                .matcher(String.valueOf(redis.call("INFO", "errorstats")));
        return count.find() ? Long.parseLong(count.group(1)) : 0;
    }

    static ConditionFactory soon() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(10))
                .atMost(ofSeconds(60));
    }
}

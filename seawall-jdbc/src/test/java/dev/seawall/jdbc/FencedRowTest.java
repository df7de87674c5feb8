package dev.seawall.jdbc;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.HeldLock;
import dev.seawall.Seawall;
import dev.seawall.jdbc.FencedRow.StaleTokenException;
import dev.seawall.testkit.MariaDbServer;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FencedRowTest {
    static final FencedRow ROW = FencedRow.of("stock", "fence", Map.of("id", 42, "shop", "north"));

    private static PostgresServer postgres;
    private static MariaDbServer mariaDb;

    enum Database {
        POSTGRES,
        MARIADB,
        MARIADB_COUNTING_CHANGED_ROWS;

        String url() {
            return switch (this) {
                case POSTGRES -> postgres.jdbcUrl();
                case MARIADB -> mariaDb.jdbcUrl();
                case MARIADB_COUNTING_CHANGED_ROWS -> mariaDb.jdbcUrl() + "&useAffectedRows=true";
            };
        }

        Connection connect() throws SQLException {
            return DriverManager.getConnection(url());
        }

        Connection withFreshTable() throws SQLException {
            Connection connection = connect();
            try (Statement sql = connection.createStatement()) {
                sql.execute("DROP TABLE IF EXISTS stock");
                sql.execute("CREATE TABLE stock (id INT, shop VARCHAR(9), quantity INT, note VARCHAR(99), fence BIGINT,"
                        + " PRIMARY KEY (id, shop))");
                sql.execute("INSERT INTO stock (id, shop, quantity) VALUES (42, 'north', 10), (42, 'south', 10)");
            }
            return connection;
        }
    }

    @BeforeAll
    static void start() {
        postgres = PostgresServer.start();
        mariaDb = MariaDbServer.start();
    }

    @AfterAll
    static void stop() {
        postgres.close();
        mariaDb.close();
    }

    @ParameterizedTest
    @EnumSource
    void anOlderTokenIsRefusedAndTheSameOrALaterOneIsNot(Database database) throws SQLException {
        try (Connection connection = database.withFreshTable()) {
            ROW.update(connection, 5, Map.of("quantity", 9, "note", "it's 9'; --"));
            ROW.update(connection, 5, Map.of("quantity", 9));
            assertThat(read(connection, "note")).isEqualTo("it's 9'; --");
            ROW.update(connection, 6, Collections.singletonMap("note", null));
            ROW.claim(connection, 7);

            assertThatThrownBy(() -> ROW.update(connection, 6, Map.of("quantity", 0)))
                    .isInstanceOf(StaleTokenException.class)
                    .hasMessageContaining("token 7");
            assertThat(read(connection, "quantity")).isEqualTo("9");
            assertThat(read(connection, "note")).isNull();

            FencedRow.of("stock", "fence", Map.of("id", 42, "shop", "south")).claim(connection, 1);
            assertThatThrownBy(() ->
                            FencedRow.of("stock", "fence", Map.of("id", 7)).claim(connection, 9))
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("02000"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWriteThatWaitedForALaterHoldersTransactionIsRefused(Database database) throws Exception {
        try (Connection later = database.withFreshTable();
                Connection former = database.connect();
                Connection observer = database.connect()) {
            ROW.claim(former, 1);
            former.setAutoCommit(false);
            assertThat(read(former, "fence")).as("its snapshot").isEqualTo("1");
            later.setAutoCommit(false);
            ROW.claim(later, 2);

            FutureTask<Void> write = new FutureTask<>(() -> {
                ROW.update(former, 1, Map.of("quantity", 0));
                return null;
            });
            new Thread(write).start();
            await().until(() -> query(
                            observer,
                            database == Database.POSTGRES
                                    ? "SELECT count(*) FROM pg_locks WHERE NOT granted"
                                    : "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'UPDATE%'")
                    .equals("1"));
            later.commit();

            assertThatThrownBy(write::get).hasCauseInstanceOf(StaleTokenException.class);
            former.commit();
            assertThat(read(observer, "quantity")).isEqualTo("10");
        }
    }

    @Test
    void namesThatAreNotIdentifiersNeverReachTheDatabase() throws SQLException {
        try (Connection connection = Database.POSTGRES.withFreshTable()) {
            Map<String, Integer> key = Map.of("id", 42);
            List<ThrowingCallable> calls = List.of(
                    () -> FencedRow.of("stock; DROP TABLE stock", "fence", key),
                    () -> FencedRow.of("stock", "\"a\" = 1, \"b\"", key),
                    () -> FencedRow.of("stock", "fence", Map.of("1 = 1 OR id", 42)),
                    () -> FencedRow.of("stock", "fence", Map.of()),
                    () -> ROW.update(connection, 1, Map.of("quantity = 0, note", "")),
                    () -> ROW.update(connection, 1, Map.of("FENCE", 0)),
                    () -> ROW.claim(connection, 0));
            calls.forEach(call -> assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class));

            FencedRow.of("public.\"stock\"", "\"fence\"", key).claim(connection, 3);
            assertThat(read(connection, "fence")).isEqualTo("3");
        }
    }

    @Test
    void aFrozenHolderIsFencedOffOnStandalone() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            freezeAndKillAHolder(redis.uri(), Database.POSTGRES);
        }
    }

    @Test
    void aFrozenHolderIsFencedOffOnSentinel() throws Exception {
        try (RedisSentinel redis = RedisSentinel.start()) {
            freezeAndKillAHolder(redis.uri(), Database.MARIADB);
        }
    }

    @Test
    void aFrozenHolderIsFencedOffOnCluster() throws Exception {
        try (RedisCluster redis = RedisCluster.start(3, 0)) {
            freezeAndKillAHolder(redis.uri(), Database.POSTGRES);
        }
    }

    private static void freezeAndKillAHolder(String redis, Database database) throws Exception {
        try (Connection connection = database.withFreshTable();
                Holder holder = new Holder(redis, database.url());
                Seawall seawall = Seawall.connect(redis)) {
            assertThat(holder.order("acquire")).isEqualTo("done");
            assertThat(holder.order("write")).isEqualTo("done");

            holder.signal("STOP");
            try (HeldLock held = seawall.lock("stock").acquire(ofSeconds(30))) {
                ROW.update(connection, held.fencingToken(), Map.of("quantity", 7));
                holder.signal("CONT");

                assertThat(holder.nextLine()).isEqualTo("lost");
                assertThat(holder.order("write")).isEqualTo("StaleTokenException");
                assertThat(holder.order("close")).isEqualTo("LostException");
                assertThat(read(connection, "quantity")).isEqualTo("7");
            }

            assertThat(holder.order("acquire")).isEqualTo("done");
            holder.close();
            long killedAt = System.nanoTime();
            try (HeldLock held = seawall.lock("stock").acquire(ofSeconds(30))) {
                Duration took = Duration.ofNanos(System.nanoTime() - killedAt);
                System.out.println("Granted " + took.toMillis() + " ms after the holder was killed");
                // The rest is for the waiter's tick and its round trip, on a busy machine.
                assertThat(took).isLessThan(Holder.LEASE.plus(ofMillis(750)));
                ROW.claim(connection, held.fencingToken());
            }
        }
    }

    private static String read(Connection connection, String column) throws SQLException {
        return query(connection, "SELECT " + column + " FROM stock WHERE shop = 'north'");
    }

    private static String query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getString(1);
        }
    }
}

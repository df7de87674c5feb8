package dev.seawall.cdc;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.AtomicValue;
import dev.seawall.testkit.CertificateAuthority;
import dev.seawall.testkit.MariaDbServer;
import dev.seawall.testkit.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbCaptureTest extends BinlogContract {
    private MariaDbServer server;

    @Override
    String startServer() {
        server = MariaDbServer.start(
                "--log-bin=binlog",
                "--server-id=1",
                "--binlog-format=MIXED",
                "--binlog-row-image=MINIMAL",
                "--log-bin-compress",
                "--rpl-semi-sync-master-wait-point=AFTER_SYNC",
                "--rpl-semi-sync-master-timeout=60000");
        return server.jdbcUrl();
    }

    @Override
    void stopServer() {
        server.close();
    }

    @Override
    String uuidType() {
        return "uuid";
    }

    @Override
    String exactCollation() {
        return "utf8mb4_nopad_bin";
    }

    @Override
    void holdCommits() {
        db.run("SET GLOBAL rpl_semi_sync_master_enabled = ON");
    }

    @Override
    void releaseCommits() {
        db.run("SET GLOBAL rpl_semi_sync_master_enabled = OFF");
    }

    @Test
    void aCompressedBinlogIsRefused() {
        assertThat(refusal.statements()).contains("SET GLOBAL log_bin_compress = 'OFF'");
    }

    @Test
    void aServerThatLogsNeitherItsOwnChangesNorThoseThatItReplicatesIsRefused() throws Exception {
        try (MariaDbServer plain = MariaDbServer.start();
                Db session = new Db(plain.jdbcUrl())) {
            // Only the other thread of a replica would connect.
            session.run(
                    "CHANGE MASTER TO master_host = '127.0.0.1', master_port = " + db.text("SELECT @@port"),
                    "START SLAVE SQL_THREAD");

            assertThat(refusalOf(capturing.capture().database(plain.jdbcUrl())))
                    .hasMessageContainingAll("The binlog is off", "log_slave_updates");
        }
    }

    @Test
    void aTableThatIsReplacedByItsLikeIsCleared() {
        Shop.Sku sku = new Shop.Sku("replaced", 1);
        db.run("INSERT INTO prices VALUES ('replaced', 1, 10)");
        drain();
        cache(other.prices, sku, "10");

        db.run(db.rows("SHOW CREATE TABLE prices").get(0).get(1).replace("CREATE", "CREATE OR REPLACE"));
        settle();

        assertThat(other.prices.get(sku)).isNull();
    }

    @Test
    void aNewFileWithTheNameOfTheOldOneCountsAsLost() {
        assertClearedAfter(() -> {
            LogOffset point =
                    other.seawall.atomic("cdc:shop", Position.class).get().point();
            long number = Long.parseLong(point.file().replace("binlog.", ""));
            // A file's time has whole seconds.
            long second =
                    BinlogConnection.createdAt(new Database(db.url, Map.of()).connectorSettings(), point.file()) / 1000;
            soon().until(() -> Long.parseLong(db.text("SELECT unix_timestamp()")) > second);
            soon().ignoreExceptions().untilAsserted(() -> db.run("RESET MASTER TO " + number));
            // The new file is made to reach the position, at the end of an event.
            AtomicValue<Position> stored = other.seawall.atomic("cdc:shop", Position.class);
            db.run("INSERT INTO unmapped (n) VALUES (1)");
            LogOffset end = new LogOffset(
                    point.file(),
                    Long.parseLong(db.rows("SHOW MASTER STATUS").get(0).get(1)));
            stored.set(new Position(stored.get().origin(), end, stored.get().fingerprints()));
        });
    }

    @Test
    void anXaCommitThatIsLoggedBeforeItIsVisibleLeavesNothingStale() throws Exception {
        long id = product();
        try (Db writer = new Db(db.url)) {
            writer.run(
                    "XA START 'held'",
                    "UPDATE products SET name = 'new' WHERE id = " + id,
                    "XA END 'held'",
                    "XA PREPARE 'held'");
            settle();
            cache(other.byId, id, "old");
            CompletableFuture<Void> commit;
            holdCommits();
            try {
                commit = CompletableFuture.runAsync(() -> writer.run("XA COMMIT 'held'"));
                soon().until(() -> other.byId.getIfPresent(id) == null);
                cache(other.byId, id, "old");
            } finally {
                releaseCommits();
            }
            commit.get(30, SECONDS);
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void theReaderOfStatementsEncryptsAndVerifiesAsItsModeSays() throws Exception {
        // Redis is started only for its certificate, which names localhost.
        try (RedisServer certified = RedisServer.startTls()) {
            CertificateAuthority authority = certified.certificateAuthority();
            Path files = authority.pemFile().getParent();
            try (MariaDbServer secure = MariaDbServer.start(
                            "--log-bin=binlog",
                            "--ssl-cert=" + files.resolve("server.crt"),
                            "--ssl-key=" + files.resolve("server.key"));
                    Db session = new Db(secure.jdbcUrl())) {
                session.run(
                        "CREATE USER tls@'127.0.0.1' IDENTIFIED BY 'tls' REQUIRE SSL",
                        "GRANT REPLICATION SLAVE ON *.* TO tls@'127.0.0.1'");
                Map<String, String> trusting = Map.of(
                        "database.ssl.truststore", authority.trustStore().toString(),
                        "database.ssl.truststore.password", authority.trustStorePassword());

                assertThat(connects(secure, "127.0.0.1", "disable", Map.of())).isFalse();
                assertThat(connects(secure, "127.0.0.1", "trust", Map.of())).isTrue();
                assertThat(connects(secure, "127.0.0.1", "verify-ca", Map.of())).isFalse();
                assertThat(connects(secure, "127.0.0.1", "verify-ca", trusting)).isTrue();
                assertThat(connects(secure, "127.0.0.1", "verify-full", trusting))
                        .isFalse();
                assertThat(connects(secure, "localhost", "verify-full", trusting))
                        .isTrue();
            }
        }
    }

    private static boolean connects(MariaDbServer server, String host, String mode, Map<String, String> stores) {
        String url = "jdbc:mariadb://" + host + ":" + server.port() + "/seawall?user=tls&password=tls&sslMode=" + mode;
        Map<String, String> settings = new Database(url, Map.of()).connectorSettings();
        settings.putAll(stores);
        try {
            return BinlogConnection.createdAt(settings, "binlog.000001") > 0;
        } catch (Reader.Failure refused) {
            return false;
        }
    }

    @Test
    void aServerThatIgnoresTheCaseOfNamesMayBeSentAnySpelling() throws Exception {
        try (MariaDbServer lenient =
                        MariaDbServer.start("--log-bin=binlog", "--binlog-format=ROW", "--lower-case-table-names=1");
                Db session = new Db(lenient.jdbcUrl())) {
            session.run("CREATE TABLE events (id bigint PRIMARY KEY)");
            ChangeCapture.Builder builder = ChangeCapture.builder(other.seawall, "lenient")
                    .database(session.url)
                    .map(TableMapping.of("Events").key(other.events, "id", Long.class));
            builder.interval = Duration.ofMillis(100);
            try (ChangeCapture second = builder.start()) {
                soon().until(() -> second.stats().state() == ChangeCapture.State.CAPTURING);
                soon().until(() ->
                        other.events.get(77L, id -> "cached") != null && other.events.getIfPresent(77L) != null);

                session.run("TRUNCATE EVENTS");

                soon().until(() -> other.events.getIfPresent(77L) == null);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "3f2504e0-4f89-41d3-9a0c-0305e82c3300",
                "002504e0-4f89-41d3-9a0c-0305e82c0000",
                "00000000-0000-0000-0000-000000000001"
            })
    void aUuidWithZerosAtAnEndReachesItsRule(String token) {
        db.run(insertTypedRow().replace("3f2504e0-4f89-41d3-9a0c-0305e82c3301", token));
        drain();

        assertThat(capturing.typedRows)
                .extracting(row -> row.token().toString())
                .contains(token);
    }
}

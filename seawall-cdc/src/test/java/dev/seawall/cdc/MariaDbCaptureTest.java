package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.MariaDbServer;
import java.time.Duration;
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

package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.MySqlServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "SEAWALL_MYSQL_SERVER", matches = ".+")
class MySqlCaptureTest extends BinlogContract {
    private MySqlServer server;

    @Override
    String startServer() {
        server = MySqlServer.start(
                "--gtid-mode=OFF",
                "--enforce-gtid-consistency=OFF",
                "--binlog-format=MIXED",
                "--binlog-row-image=MINIMAL",
                "--plugin-load-add=semisync_source.so",
                "--rpl-semi-sync-source-timeout=60000");
        return server.jdbcUrl();
    }

    @Override
    void stopServer() {
        server.close();
    }

    @Override
    String uuidType() {
        return "char(36)";
    }

    @Override
    String exactCollation() {
        return "utf8mb4_0900_bin";
    }

    @Override
    void holdCommits() {
        db.run("SET GLOBAL rpl_semi_sync_source_enabled = ON");
    }

    @Override
    void releaseCommits() {
        db.run("SET GLOBAL rpl_semi_sync_source_enabled = OFF");
    }

    @Test
    void aServerWithoutGtidsIsRefused() {
        assertThat(refusal.statements()).contains("SET PERSIST gtid_mode = ON");
    }
}

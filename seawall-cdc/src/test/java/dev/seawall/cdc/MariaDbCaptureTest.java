package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.MariaDbServer;
import org.junit.jupiter.api.Test;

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
    void aServerWithNoBinlogIsRefused() {
        try (MariaDbServer plain = MariaDbServer.start()) {
            assertThat(refusalOf(capturing.capture().database(plain.jdbcUrl())))
                    .hasMessageContaining("The binlog is off");
        }
    }
}

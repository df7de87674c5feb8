package dev.seawall.cdc;

import static dev.seawall.cdc.CaptureContract.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.PostgresServer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

class PostgresTrackedCaptureTest extends TrackedCaptureContract {
    private PostgresServer server;

    @Override
    String startServer() {
        server = PostgresServer.start("--wal_level=logical", "--autovacuum=off", "--max_slot_wal_keep_size=1GB");
        return server.jdbcUrl();
    }

    @Override
    void stopServer() {
        server.close();
    }

    @Override
    DataSource dataSource(String url) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url);
        return source;
    }

    @Override
    String schema() {
        return "public";
    }

    @Test
    void aTableOutsideThePublicationIsReportedAndItsEntriesDoNotLast() {
        String sum = "SELECT sum(n) FROM keyless";
        assertThat(capture.stats().problem()).isNull();
        cache(sum);

        // It could not be updated if the publication had taken it.
        write("INSERT INTO keyless VALUES (1)", "UPDATE keyless SET n = 2");
        soon().untilAsserted(() -> assertCurrent(sum));
        assertThat(capture.stats().problem()).contains("ALTER TABLE public.keyless REPLICA IDENTITY FULL;");

        write("ALTER TABLE keyless REPLICA IDENTITY FULL");
        assertThat(capture.stats().problem()).contains("ALTER PUBLICATION seawall_tracked ADD TABLE public.keyless;");

        write("ALTER PUBLICATION seawall_tracked ADD TABLE keyless");
        assertThat(capture.stats().problem()).isNull();
        cache(sum);
        write("UPDATE keyless SET n = 3");
        assertCurrent(sum);
    }

    @Test
    void aPartitionCountsAsItsTableEvenWhenItIsTruncated() {
        String visit = "SELECT what FROM visits WHERE id = 1";
        write(
                "CREATE TABLE visits (id int PRIMARY KEY, what text) PARTITION BY RANGE (id)",
                "CREATE TABLE visits_low PARTITION OF visits FOR VALUES FROM (0) TO (10)",
                "ALTER PUBLICATION seawall_tracked ADD TABLE visits");
        cache(visit);

        write("INSERT INTO visits_low VALUES (1, 'new')");
        assertCurrent(visit);

        cache(visit);
        write("TRUNCATE visits_low");
        assertCurrent(visit);
    }
}

package dev.seawall.cdc;

import static dev.seawall.cdc.CaptureContract.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.PostgresServer;
import java.time.Duration;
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

    @Test
    void theAdviceToPublishATableLeavesItsHeirsWritable() {
        String sum = "SELECT sum(n) FROM elder";
        write(
                "CREATE TABLE elder (id int PRIMARY KEY, n int)",
                "CREATE TABLE heir () INHERITS (elder)",
                "INSERT INTO heir VALUES (1, 1)");
        cache(sum);
        soon().until(() -> String.valueOf(capture.stats().problem()).contains("public.elder"));

        write(capture.stats()
                .problem()
                .lines()
                .filter(line -> line.startsWith("ALTER PUBLICATION"))
                .toArray(String[]::new));
        write("UPDATE elder SET n = 2");

        soon().untilAsserted(() -> assertCurrent(sum));
        write("DROP TABLE elder CASCADE");
    }

    @Test
    void trackedEntriesDoNotLastWhileTheCapturingNodeTracksNothing() {
        String owner = "SELECT name FROM owners WHERE id = 1";
        capture.close();
        ChangeCapture.Builder older = ChangeCapture.builder(seawall, "tracked")
                .database(db.url)
                .map(TableMapping.of("notes")
                        .clear(seawall.cache("notes", Long.class, String.class).build(id -> "")));
        older.interval = Duration.ofMillis(50);
        try (ChangeCapture capturing = older.start()) {
            soon().until(() -> capturing.stats().state() == ChangeCapture.State.CAPTURING);
            cache(owner);
            db.run("INSERT INTO owners VALUES (1, 'unread')");

            capture = start();

            soon().untilAsserted(() -> assertCurrent(owner));
            assertThat(capture.stats().problem()).contains("the tracked caches");
        }
    }

    @Test
    void aRenamedLabelOfAnEnumIsSeen() {
        String mood = "SELECT mood FROM moods WHERE id = 1";
        write(
                "CREATE TYPE mood AS ENUM ('sad')",
                "CREATE TABLE moods (id int PRIMARY KEY, mood mood)",
                "INSERT INTO moods VALUES (1, 'sad')",
                "ALTER PUBLICATION seawall_tracked ADD TABLE moods");
        cache(mood);

        write("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'");

        assertCurrent(mood);
    }
}

package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.cdc.ChangeCapture.State;
import dev.seawall.testkit.PostgresServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class PostgresCaptureTest extends CaptureContract {
    private static final String DROP_SLOT = "SELECT pg_drop_replication_slot('seawall_shop')";

    private PostgresServer server;

    @Override
    String startServer() {
        server = PostgresServer.start("--wal_level=logical", "--autovacuum=off");
        return server.jdbcUrl();
    }

    @Override
    void stopServer() {
        server.close();
    }

    @Override
    void createOwnTablesAndUser() {
        db.run(
                "CREATE TYPE colour AS ENUM ('red', 'green')",
                "CREATE TABLE \"Mixed Case,Types\" (\"Small\" smallint, huge numeric, amount numeric(6, 2), token uuid,"
                        + " packed bytea, flag boolean, colour colour, day date, moment timestamp, instant timestamptz)",
                "CREATE TABLE events (id bigint PRIMARY KEY, name text) PARTITION BY RANGE (id)",
                "CREATE TABLE events_low PARTITION OF events FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE events_high PARTITION OF events FOR VALUES FROM (10) TO (20)",
                "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)",
                "CREATE TABLE codes (code char(9) COLLATE loose, exact text, n int)",
                "ALTER TABLE products ALTER sku SET STORAGE EXTERNAL",
                "CREATE ROLE capture LOGIN PASSWORD '" + PASSWORD + "'");
    }

    @Override
    String insertTypedRow() {
        return "INSERT INTO \"Mixed Case,Types\" VALUES ("
                + TYPED_VALUES.formatted("'\\x00112233445566778899aabbccdd0000'", "to_timestamp(1709208000)") + ")";
    }

    @Override
    String captureUser() {
        return "capture";
    }

    @Override
    String[] maintenance() {
        return new String[] {"COMMENT ON TABLE products IS 'sold'", "ANALYZE products", "VACUUM FULL products"};
    }

    @Override
    void loseLog() {
        awaitIdleSlot();
        db.run(DROP_SLOT);
    }

    @Override
    void disconnectReader() {
        assertThat(db.text("SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots"))
                .isEqualTo("t");
    }

    @Override
    void holdCommits() {
        db.run("ALTER SYSTEM SET synchronous_standby_names = 'nobody'", "SELECT pg_reload_conf()");
        // The checkpointer tells the other processes, and has read the setting once it has done this.
        soon().until(() -> db.text("SHOW synchronous_standby_names").equals("nobody"));
        db.run("CHECKPOINT");
    }

    @Override
    void releaseCommits() {
        db.run("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()");
    }

    @Test
    void theRefusalAsksForFullIdentityOnlyWhereItIsNeededAndBeforeThePublication() {
        assertThat(refusal.statements())
                .containsExactly(
                        "ALTER SYSTEM SET max_slot_wal_keep_size = '10GB'",
                        "SELECT pg_reload_conf()",
                        "ALTER ROLE capture REPLICATION",
                        "ALTER TABLE public.products REPLICA IDENTITY FULL",
                        "ALTER TABLE public.codes REPLICA IDENTITY FULL",
                        "ALTER TABLE public.fence REPLICA IDENTITY FULL",
                        "ALTER TABLE public.\"Mixed Case,Types\" REPLICA IDENTITY FULL",
                        "CREATE PUBLICATION seawall_shop FOR TABLE public.products, public.codes, public.prices, public.members,"
                                + " public.orders, public.events, public.fence, public.\"Mixed Case,Types\""
                                + " WITH (publish_via_partition_root = true)");
    }

    @Test
    void aServerThatWouldKeepWalWithoutLimitIsRefused() {
        assertThat(refusal).hasMessageContainingAll("until the disk is full", "SET max_slot_wal_keep_size = '10GB';");
    }

    @Test
    void aRewriteThatChangesValuesAndNoTypeIsCleared() {
        db.run("INSERT INTO members VALUES (8, 'old')");
        drain();
        cache(other.filtered, 8L, "old");

        db.run("ALTER TABLE members ALTER name TYPE varchar(99) USING upper(name)");
        settle();

        assertThat(other.filtered.get(8L)).isEqualTo("OLD");
    }

    @Test
    void whatTheLogWouldLeaveOutIsRefused() {
        db.run(
                "CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY)",
                "CREATE TABLE derived (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) STORED)",
                "CREATE TABLE elder (id int PRIMARY KEY)",
                "CREATE TABLE heir () INHERITS (elder)",
                "CREATE VIEW cheap AS SELECT 1",
                "CREATE PUBLICATION seawall_partial FOR TABLE members WHERE (id > 5) WITH (publish = 'insert')");
        ChangeCapture.Builder builder = ChangeCapture.builder(other.seawall, "partial")
                .database(db.url)
                .map(TableMapping.of("derived").key(other.byId, "twice", Long.class));
        Stream.of("scratch", "elder", "cheap", "Members", "events", "events_low")
                .forEach(table -> builder.map(TableMapping.of("public." + table).clear(other.fence)));

        assertThat(refusalOf(builder))
                .hasMessageContainingAll(
                        "derived.twice is generated",
                        "ALTER TABLE public.scratch SET LOGGED;",
                        "public.elder has tables that inherit",
                        "public.cheap is not a table",
                        "public.events_low is a partition",
                        "ALTER PUBLICATION seawall_partial DROP TABLE public.members;",
                        "SET (publish = 'insert, update, delete, truncate');",
                        "SET (publish_via_partition_root = true);",
                        "ADD TABLE public.derived, public.scratch, public.members, public.events;");
    }

    @Test
    void aServerThatIsNotSetUpIsRefused() {
        try (PostgresServer plain =
                PostgresServer.start("--max_replication_slots=0", "--synchronous_standby_names=*")) {
            assertThat(refusalOf(capturing.capture().database(plain.jdbcUrl())))
                    .hasMessageContainingAll(
                            "ALTER SYSTEM SET wal_level = logical;",
                            "ALTER SYSTEM SET max_replication_slots = 10;",
                            "synchronous_standby_names has a *");
        }
    }

    @Test
    void aToastedKeyThatDidNotChangeIsInvalidated() {
        long id = product();
        String sku = "x".repeat(8000);
        db.run("UPDATE products SET sku = '" + sku + "' WHERE id = " + id);
        drain();
        cache(other.bySku, sku, "old");
        long failures = capture.stats().mappingFailures();

        rename(id);
        drain();

        assertThat(other.bySku.get(sku)).isEqualTo("new");
        assertThat(capture.stats().mappingFailures()).isEqualTo(failures);
    }

    @Test
    void partitionsCountAsTheirTableEvenWhenOneIsTruncated() {
        db.run("INSERT INTO events VALUES (1, 'moves'), (2, 'goes')");
        drain();
        long bystander = cachedProduct();
        assertThat(other.events.getAll(List.of(1L, 2L, 11L))).containsOnlyKeys(1L, 2L);

        db.run("UPDATE events SET id = 11 WHERE id = 1");
        drain();
        assertThat(other.events.getAll(List.of(1L, 2L, 11L))).containsOnlyKeys(2L, 11L);

        db.run("TRUNCATE events_low");
        settle();
        assertThat(other.events.get(2L)).isNull();
        assertThat(other.byId.getIfPresent(bystander)).isEqualTo("old");
    }

    @Test
    void theSlotKeepsUpWhileOnlyOtherTablesChange() {
        db.run("INSERT INTO unmapped SELECT generate_series(1, 1000)");
        String end = db.text("SELECT pg_current_wal_lsn()");

        soon().until(() -> db.text("SELECT confirmed_flush_lsn >= '" + end + "' FROM pg_replication_slots")
                .equals("t"));
    }

    @Test
    void aSlotThatSomeoneElseMadeAnewCountsAsLost() {
        assertClearedAfter(() -> {
            loseLog();
            db.run("SELECT pg_create_logical_replication_slot('seawall_shop', 'pgoutput')");
        });
    }

    @Test
    void aCommitJustBeforeTheNewSlotIsCleared() throws Exception {
        long id = cachedProduct();
        capture.close();
        loseLog();
        try (Db writer = new Db(db.url)) {
            writer.run("BEGIN", "UPDATE products SET name = 'new' WHERE id = " + id);
            capture = builder().start();
            soon().until(() -> db.text("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'") != null);
            cache(other.byId, id, "old");
            writer.run("COMMIT");
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void aTableThatLeftThePublicationIsReportedAndClearedOnceItsWritersHaveEnded() throws Exception {
        long id = product();
        db.run("ALTER PUBLICATION seawall_shop DROP TABLE products");
        settle();
        assertThat(capture.stats().problem()).contains("ALTER PUBLICATION seawall_shop ADD TABLE public.products;");

        try (Db writer = new Db(db.url)) {
            writer.run("BEGIN", "UPDATE products SET name = 'new' WHERE id = " + id);
            db.run("ALTER PUBLICATION seawall_shop ADD TABLE products");
            settle();
            cache(other.byId, id, "old");
            writer.run("COMMIT");
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
        assertThat(capture.stats().problem()).isNull();
    }

    @Test
    void aFormerHolderThatIsStillConnectedLosesTheSlot() throws Exception {
        long id = cachedProduct();
        settle();
        capture.close();
        awaitIdleSlot();
        try (Db former =
                new Db(captureUrl + "&replication=database&assumeMinServerVersion=9.4&preferQueryMode=simple")) {
            former.connection
                    .unwrap(PGConnection.class)
                    .getReplicationAPI()
                    .replicationStream()
                    .logical()
                    .withSlotName("seawall_shop")
                    .withSlotOption("proto_version", 1)
                    .withSlotOption("publication_names", "seawall_shop")
                    .start();
            rename(id);

            capture = builder().start();
            soon().until(() -> capture.stats().state() == State.CAPTURING
                    || capture.stats().state() == State.RETRYING);
            assertThat(capture.stats().problem()).isNull();
        }
        drain();
        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void aCacheWhoseRuleTheCapturingNodeLacksIsClearedByTheNodeThatHasIt() {
        long bystander = cachedProduct();
        settle();
        cache(other.byNumberText, "1", "cached");

        try (ChangeCapture newer = other.capture()
                .database(captureUrl)
                .map(TableMapping.of("members").clear(other.byNumberText))
                .start()) {
            soon().until(() -> newer.stats().resets() > 0);

            assertThat(newer.stats().state()).isEqualTo(State.STANDBY);
            assertThat(newer.stats().problem()).contains("[byNumberText]");
        }
        assertThat(other.byNumberText.getIfPresent("1")).isNull();
        assertThat(other.byId.getIfPresent(bystander)).isEqualTo("old");
    }

    @Test
    void aRenamedLabelOfAnEnumClearsItsTable() {
        long bystander = cachedProduct();
        cache(other.byUuidText, "any", "cached");

        db.run("ALTER TYPE colour RENAME VALUE 'red' TO 'crimson'");
        settle();

        assertThat(other.byUuidText.getIfPresent("any")).isNull();
        assertThat(other.byId.getIfPresent(bystander)).isEqualTo("old");
    }

    @Test
    void aCaptureEndsWithItsSeawall() throws Exception {
        ChangeCapture standby;
        try (Shop third = new Shop(redis.uri(), db.url)) {
            standby = third.capture().database(captureUrl).start();
        }

        soon().until(() -> standby.stats().state() == State.CLOSED);
    }

    @Test
    void aTableThatWasChangedUnderAnotherNameIsCleared() {
        long id = cachedProduct();
        settle();
        // A reader that has met the table before would know it under any name.
        capture.close();

        db.run(
                "BEGIN",
                "ALTER TABLE products RENAME TO aside",
                "UPDATE aside SET name = 'new' WHERE id = " + id,
                "ALTER TABLE aside RENAME TO products",
                "COMMIT");
        capture = builder().start();
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void aPartitionThatWasChangedWhileDetachedIsCleared() {
        db.run("INSERT INTO events VALUES (15, 'old')");
        settle();
        cache(other.events, 15L, "old");

        db.run(
                "BEGIN",
                "ALTER TABLE events DETACH PARTITION events_high",
                "UPDATE events_high SET name = 'new' WHERE id = 15",
                "ALTER TABLE events ATTACH PARTITION events_high FOR VALUES FROM (10) TO (20)",
                "COMMIT");
        settle();

        assertThat(other.events.get(15L)).isEqualTo("new");
    }

    private void awaitIdleSlot() {
        soon().until(() -> db.text("SELECT 1 FROM pg_replication_slots WHERE active") == null);
    }
}

package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.cdc.ChangeCapture.State;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What holds on MariaDB and MySQL. */
abstract class BinlogContract extends CaptureContract {
    private static final String READERS = "FROM information_schema.processlist WHERE command = 'Binlog Dump'";

    /** The type in which the server's users keep a UUID. */
    abstract String uuidType();

    abstract String exactCollation();

    @Override
    void createOwnTablesAndUser() {
        db.run(
                "SET GLOBAL time_zone = '+02:00'",
                "CREATE TABLE `Mixed Case,Types` (Small tinyint unsigned, huge bigint unsigned, amount decimal(6, 2),"
                        + " token " + uuidType() + ", packed binary(16), flag boolean, colour enum('red', 'green'),"
                        + " day date, moment datetime(6), instant timestamp NULL)",
                "CREATE TABLE events (id bigint PRIMARY KEY, name text) PARTITION BY RANGE (id)"
                        + " (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (20))",
                "CREATE TABLE codes (code varchar(9), exact varchar(9) COLLATE " + exactCollation() + ", n int)"
                        + " CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
                "CREATE USER capture@'127.0.0.1' IDENTIFIED BY '" + PASSWORD + "'",
                "GRANT SELECT ON prices TO capture@'127.0.0.1'");
    }

    @Override
    String insertTypedRow() {
        return "INSERT INTO `Mixed Case,Types` VALUES ("
                + TYPED_VALUES.formatted("0x00112233445566778899aabbccdd0000", "FROM_UNIXTIME(1709208000)") + ")";
    }

    @Override
    String captureUser() {
        return "capture@'127.0.0.1'";
    }

    @Override
    String[] maintenance() {
        return new String[] {"ALTER TABLE products COMMENT 'sold'", "ANALYZE TABLE products", "OPTIMIZE TABLE products"
        };
    }

    /** Debezium connects after the reader of statements. */
    @Override
    void disconnectReader() {
        db.run("KILL " + db.text("SELECT max(id) " + READERS));
    }

    @Override
    void loseLog() {
        db.run("FLUSH BINARY LOGS");
        // A file stays while the server still needs it, or has not noticed that its reader has gone.
        soon().until(() -> {
            List<List<String>> files = db.rows("SHOW BINARY LOGS");
            db.run("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
            return files.size() == 1;
        });
    }

    @Test
    void theRefusalAsksForTheSettingsAndPrivileges() {
        assertThat(refusal)
                .hasMessageContainingAll(
                        "binlog_format = 'ROW';",
                        "binlog_row_image = 'FULL';",
                        "GRANT REPLICATION SLAVE ON *.* TO `capture`@`127.0.0.1`;",
                        "GRANT REPLICATION CLIENT ON *.* TO `capture`@`127.0.0.1`;",
                        "GRANT SELECT ON `seawall`.`products` TO `capture`@`127.0.0.1`;");
    }

    @Test
    void aDeleteThatAForeignKeyPassesOnClearsTheChildsCache() {
        db.run("INSERT INTO owners VALUES (1, 'old')", "INSERT INTO orders VALUES (5, 1)");
        drain();
        cache(other.orders, 5L, "1");

        db.run("UPDATE owners SET name = 'new'");
        drain();
        assertThat(other.orders.getIfPresent(5L)).isEqualTo("1");

        db.run("DELETE FROM owners");
        drain();
        assertThat(other.orders.get(5L)).isNull();
    }

    @Test
    void statementsThatChangeRowsWithNoEventClearTheCaches() {
        db.run("INSERT INTO events VALUES (1, 'old')");
        drain();
        cache(other.events, 1L, "old");

        db.run("ALTER TABLE events TRUNCATE PARTITION low");
        settle();
        assertThat(other.events.get(1L)).isNull();

        db.run(
                "CREATE TABLE ghost LIKE events",
                "INSERT INTO ghost VALUES (1, 'swapped')",
                "RENAME TABLE events TO former, ghost TO events");
        settle();
        assertThat(other.events.get(1L)).isEqualTo("swapped");

        db.run("UPDATE events SET name = 'new'");
        drain();
        assertThat(other.events.get(1L)).isEqualTo("new");
    }

    @Test
    void aWriteThatIsLoggedAsAStatementClearsTheCachesEvenIfItNamesOnlyAnotherDatabase() {
        long id = cachedProduct();
        db.run(
                "CREATE DATABASE doomed",
                "DROP DATABASE doomed",
                "CREATE DATABASE tools",
                "CREATE TABLE tools.jobs (product int)",
                "CREATE TRIGGER tools.work AFTER INSERT ON tools.jobs FOR EACH ROW"
                        + " UPDATE seawall.products SET name = 'new' WHERE id = NEW.product");
        settle();
        assertThat(other.byId.getIfPresent(id)).isEqualTo("old");

        try {
            db.run("SET binlog_format = STATEMENT", "USE tools", "INSERT INTO jobs VALUES (" + id + ")");
        } finally {
            db.run("SET binlog_format = ROW", "USE seawall");
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
    }

    @Test
    void aTableThatAnotherExchangesForItsPartitionIsCleared() {
        long bystander = cachedProduct();
        db.run(
                "DELETE FROM members",
                "INSERT INTO members VALUES (9, 'old')",
                "CREATE TABLE archive LIKE members",
                "ALTER TABLE archive PARTITION BY HASH (id) (PARTITION whole)");
        settle();
        cache(other.filtered, 9L, "old");

        db.run("ALTER TABLE archive EXCHANGE PARTITION whole WITH TABLE members");
        settle();

        assertThat(other.filtered.get(9L)).isNull();
        assertThat(other.byId.getIfPresent(bystander)).isEqualTo("old");
    }

    @Test
    void whatWasLoadedBetweenAnXaPrepareAndItsCommitIsCleared() throws Exception {
        long id = cachedProduct();
        try (Db writer = new Db(db.url)) {
            writer.run(
                    "XA START 'x'",
                    "UPDATE products SET name = 'new' WHERE id = " + id,
                    "XA END 'x'",
                    "XA PREPARE 'x'");
            settle();
            cache(other.byId, id, "old");
            assertThat(other.codes.get("none", any -> "cached")).isEqualTo("cached");
            writer.run("XA COMMIT 'x'");
        }
        settle();

        assertThat(other.byId.get(id)).isEqualTo("new");
        assertThat(other.codes.getIfPresent("none")).isNotNull();
    }

    @Test
    void aReaderOfStatementsThatTheServerDisconnectsResumesWithNoClear() {
        long id = cachedProduct();
        settle();
        soon().until(() -> db.text("SELECT count(*) " + READERS).equals("2"));

        db.run("KILL " + db.text("SELECT min(id) " + READERS));
        settle();

        assertThat(other.byId.getIfPresent(id)).isEqualTo("old");
    }

    @Test
    void aNewFileAndOtherTablesStatementsClearNothing() {
        long id = cachedProduct();

        db.run("FLUSH BINARY LOGS", "ALTER TABLE unmapped ADD COLUMN extra int", "INSERT INTO unmapped VALUES (1, 1)");
        settle();

        assertThat(other.byId.getIfPresent(id)).isEqualTo("old");
    }

    @Test
    void aTableThatWasAlteredWhileNoNodeCapturedIsNotReadByItsNewDefinition() {
        assertClearedAfter(
                () -> db.run("SET sql_log_bin = 0", "ALTER TABLE members MODIFY name text", "SET sql_log_bin = 1"));
        assertThat(capture.stats().problem()).isNull();
    }

    @Test
    void anEventThatCannotBeReadIsGivenUpForAClear() {
        long id = cachedProduct();
        settle();
        capture.close();
        db.run(
                "SET binlog_row_image = MINIMAL",
                "UPDATE products SET name = '" + SECRET + "' WHERE id = " + id,
                "SET binlog_row_image = FULL");

        capture = builder().start();
        soon().until(() -> capture.stats().state() == State.RETRYING);
        settle();

        assertThat(other.byId.get(id)).isEqualTo(SECRET);
    }
}

package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.MariaDbServer;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.mariadb.jdbc.MariaDbDataSource;

class MariaDbTrackedCaptureTest extends TrackedCaptureContract {
    private MariaDbServer server;

    @Override
    String startServer() {
        server = MariaDbServer.start("--log-bin=binlog", "--server-id=1", "--binlog-format=ROW");
        return server.jdbcUrl();
    }

    @Override
    void stopServer() {
        server.close();
    }

    @Override
    DataSource dataSource(String url) throws SQLException {
        return new MariaDbDataSource(url);
    }

    @Override
    String schema() {
        return "seawall";
    }

    @Test
    void aWriteToATableWhoseRowsAreNotReadInvalidatesThatTableAlone() {
        String[] unread = {
            "SELECT address FROM hosts WHERE id = 1",
            "SELECT url FROM links WHERE id = 1",
            "SELECT id FROM stays WHERE id = 1",
            "SELECT n FROM elsewhere.counts WHERE id = 1"
        };
        String owner = "SELECT name FROM owners WHERE id = 1";
        write(
                "CREATE TABLE hosts (id int PRIMARY KEY, address inet6)",
                "CREATE TABLE links (id int PRIMARY KEY, url text UNIQUE)",
                // Debezium's parser lacks this syntax.
                "CREATE TABLE stays (id int, since date, till date, PERIOD FOR stay (since, till),"
                        + " UNIQUE (id, stay WITHOUT OVERLAPS))",
                "CREATE DATABASE elsewhere",
                "CREATE TABLE elsewhere.counts (id int PRIMARY KEY, n int)");
        cache(unread);
        cache(owner);

        write(
                "INSERT INTO hosts VALUES (1, '::1')",
                "INSERT INTO links VALUES (1, 'a')",
                "INSERT INTO stays VALUES (1, '2024-01-01', '2024-02-01')",
                "INSERT INTO elsewhere.counts VALUES (1, 5)");

        assertCurrent(unread);
        assertThat(answers.getIfPresent(owner)).isNotNull();
    }

    @Test
    void aNewKeyInATableWhoseRowsAreNotReadReachesItsChildren() {
        String child = "SELECT router FROM ports WHERE id = 1";
        write(
                "CREATE TABLE routers (id int PRIMARY KEY, address inet6)",
                "CREATE TABLE ports (id int PRIMARY KEY, router int REFERENCES routers (id) ON UPDATE CASCADE)",
                "INSERT INTO routers VALUES (1, '::1')",
                "INSERT INTO ports VALUES (1, 1)");
        cache(child);

        write("UPDATE routers SET id = 2");

        assertCurrent(child);
    }

    @Test
    void aWriteThatIsLoggedAsAStatementIsSeen() {
        String owner = "SELECT name FROM owners WHERE id = 1";
        cache(owner);

        write("SET binlog_format = STATEMENT", "INSERT INTO owners VALUES (1, 'new')", "SET binlog_format = ROW");

        assertCurrent(owner);
    }
}

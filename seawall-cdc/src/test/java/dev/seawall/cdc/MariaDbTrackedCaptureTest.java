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
        String[] unread = {"SELECT address FROM hosts WHERE id = 1", "SELECT n FROM elsewhere.counts WHERE id = 1"};
        String owner = "SELECT name FROM owners WHERE id = 1";
        write(
                "CREATE TABLE hosts (id int PRIMARY KEY, address inet6)",
                "CREATE DATABASE elsewhere",
                "CREATE TABLE elsewhere.counts (id int PRIMARY KEY, n int)");
        cache(unread);
        cache(owner);

        write("INSERT INTO hosts VALUES (1, '::1')", "INSERT INTO elsewhere.counts VALUES (1, 5)");

        assertCurrent(unread);
        assertThat(answers.getIfPresent(owner)).isNotNull();
    }

    @Test
    void aWriteThatIsLoggedAsAStatementIsSeen() {
        String owner = "SELECT name FROM owners WHERE id = 1";
        cache(owner);

        write("SET binlog_format = STATEMENT", "INSERT INTO owners VALUES (1, 'new')", "SET binlog_format = ROW");

        assertCurrent(owner);
    }
}

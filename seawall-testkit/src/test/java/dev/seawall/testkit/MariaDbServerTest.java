package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class MariaDbServerTest {
    @Test
    void servesOnLoopbackToItsOwnUserUntilClosed() throws SQLException {
        String url;
        try (MariaDbServer server = MariaDbServer.start("--max-connections=77")) {
            url = server.jdbcUrl();
            try (Connection connection = DriverManager.getConnection(url);
                    ResultSet row = connection
                            .createStatement()
                            .executeQuery("SELECT @@max_connections, @@bind_address, @@tmpdir, @@datadir")) {
                assertThat(row.next()).isTrue();
                assertThat(row.getInt(1)).isEqualTo(77);
                assertThat(row.getString(2)).isEqualTo("127.0.0.1");
                assertThat(Path.of(row.getString(4)).resolve(row.getString(3)))
                        .as("a folder for temporary tables that no other server has")
                        .startsWith(Path.of(row.getString(4)).getParent());
            }
            assertThatThrownBy(() -> DriverManager.getConnection(url.replace(server.password(), "wrong")))
                    .hasMessageContaining("Access denied");
        }
        assertThatThrownBy(() -> DriverManager.getConnection(url)).isInstanceOf(SQLException.class);
    }
}

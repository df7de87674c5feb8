package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class PostgresServerTest {
    @Test
    void servesItsOwnerUntilClosedAndLeavesNothing() throws SQLException {
        PostgresServer postgres = PostgresServer.start("--max_connections=17");
        try (postgres;
                Connection connection = DriverManager.getConnection(postgres.jdbcUrl())) {
            assertThat(show(connection, "max_connections")).isEqualTo("17");
            assertThat(show(connection, "fsync")).isEqualTo("off");
            assertThatThrownBy(() -> DriverManager.getConnection(postgres.jdbcUrl() + "-wrong"))
                    .hasMessageContaining("password authentication failed");
            Path data = Path.of(show(connection, "data_directory"));
            assertThat(data).exists();

            postgres.close();
            assertThat(connection.isValid(5)).isFalse();
            assertThat(data.getParent()).doesNotExist();
        }
    }

    private static String show(Connection connection, String setting) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SHOW " + setting)) {
            assertThat(row.next()).isTrue();
            return row.getString(1);
        }
    }
}

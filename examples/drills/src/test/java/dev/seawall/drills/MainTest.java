package dev.seawall.drills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private static final String PASSWORD = "hunter2";

    private final StringWriter output = new StringWriter();

    private int demo(String... args) {
        return Main.run(new PrintWriter(output), new PrintWriter(output), args);
    }

    @Test
    void leavesTheUsersServersAsItFoundThem() throws Exception {
        try (RedisServer redis = RedisServer.start("--requirepass", PASSWORD);
                PostgresServer postgres = PostgresServer.start();
                Connection connection = DriverManager.getConnection(postgres.jdbcUrl());
                Statement sql = connection.createStatement()) {
            redis.call("SET", "seawall_drills_theirs", "kept");
            sql.execute("CREATE TABLE theirs (id INT)");

            int status = demo(
                    "--redis",
                    uriOf(redis, PASSWORD),
                    "--jdbc",
                    postgres.jdbcUrl(),
                    "overtaken",
                    "cold-start",
                    "outage");

            assertThat(status).as(output.toString()).isZero();
            assertThat(output.toString())
                    .containsPattern("overtaken: .*\\R +cache-aside +80 .*\\R +Seawall +80 ")
                    .doesNotContain("stampede", PASSWORD, postgres.password());
            assertThat(redis.call("KEYS", "*")).isEqualTo(List.of("seawall_drills_theirs"));
            try (ResultSet tables =
                    sql.executeQuery("SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname = 'public'")) {
                assertThat(tables.next()).isTrue();
                assertThat(tables.getString(1)).isEqualTo("theirs");
            }
        }
    }

    @Test
    void playsOnAClusterAndCleansEveryShard() {
        try (RedisCluster cluster = RedisCluster.start(3, 0)) {
            assertThat(demo("--redis", cluster.uri(), "random-keys", "cold-start", "outage"))
                    .as(output.toString())
                    .isZero();
            assertThat(cluster.primaries())
                    .allSatisfy(shard -> assertThat(shard.call("DBSIZE")).isEqualTo(0L));
        }
    }

    @Test
    void reportsAWrongRedisPasswordWithoutPrintingIt() {
        try (RedisServer redis = RedisServer.start("--requirepass", "another")) {
            assertThat(demo("--redis", uriOf(redis, PASSWORD))).isOne();
            assertThat(output.toString()).contains("--redis", "WRONGPASS").doesNotContain(PASSWORD);
        }
    }

    @Test
    void hidesThePasswordInAUrlThatADriverQuotes() {
        assertThat(demo("--jdbc", "jdbc:h2:relative;PASSWORD=" + PASSWORD)).isOne();
        assertThat(output.toString()).contains("--jdbc", "PASSWORD=***").doesNotContain(PASSWORD);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --redis http://:hunter2@host              | Bad Redis URI
            --redis redis://:hunter2@host:port        | Bad Redis URI
            --redis                                   | URI is missing
            --redis --jdbc=jdbc:h2:;password=hunter2  | URI is missing
            --jdbc=a --jdbc=hunter2                   | given twice
            --reddis=redis://:hunter2@host            | no option --reddis
            -phunter2                                 | unknown
            redis://:hunter2@host                     | Put --redis before
            --jdbc jdbc:oracle:thin:me/hunter2@host   | jdbc:postgresql:
            --jdbc jdbc:mariadb://me:hunter2@host/db  | credentials at the end
            --jdbc jdbc:postgresql://host:x/hunter2   | cannot parse
            hunter2                                   | The drills are stampede
            """)
    void refusesBadArgumentsWithoutRepeatingThem(String args, String message) {
        assertThat(demo(args.split(" "))).isEqualTo(2);
        assertThat(output.toString()).contains(message).doesNotContain(PASSWORD);
    }

    private static String uriOf(RedisServer redis, String password) {
        return redis.uri().replace("//", "//:" + password + "@");
    }
}

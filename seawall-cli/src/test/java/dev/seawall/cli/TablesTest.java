package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.sql.TrackedDataSource;
import dev.seawall.testkit.RedisServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The commands on a tracked cache. Its tags come from seawall-sql itself, so that the two cannot drift apart. */
class TablesTest {
    private static final String LONG_NAME = "a_table_whose_name_is_too_long_for_a_tag";
    private static final Map<String, String> QUERIES = Map.of(
            "by-id", "SELECT MAX(name) FROM pet WHERE id IN (7, 12)",
            "by-owner", "SELECT name FROM pet WHERE owner_id = 3",
            "all", "SELECT MAX(name) FROM pet",
            "owner", "SELECT name FROM owner WHERE id = 3",
            "join", "SELECT MAX(o.name) FROM owner o, " + LONG_NAME + " WHERE o.id = 3");

    private static final JdbcDataSource byHand = new JdbcDataSource();
    private static RedisServer redis;
    private static Seawall node;
    private static SeawallCache<String, String> cache;

    @BeforeAll
    static void start() throws SQLException {
        byHand.setURL("jdbc:h2:mem:clinic;DB_CLOSE_DELAY=-1");
        execute("CREATE TABLE owner (id INT PRIMARY KEY, name VARCHAR(9)); INSERT INTO owner VALUES (3, 'old');"
                + "CREATE TABLE pet (id INT PRIMARY KEY, owner_id INT, name VARCHAR(9));"
                + "CREATE INDEX ON pet (owner_id); INSERT INTO pet VALUES (7, 3, 'old');"
                + "CREATE TABLE " + LONG_NAME + " AS SELECT 1 AS id");
        redis = RedisServer.start();
        Manual.addUser(redis, "ops", "secret", Manual.acl("reference/cli.md"));
        node = Run.node(redis.uri());
        DataSource tracked = TrackedDataSource.wrap(byHand, node);
        cache = node.cache("answers", String.class, String.class)
                .consistency(Consistency.STRONG)
                .trackSql()
                .build(name -> query(tracked, QUERIES.get(name)));
    }

    @AfterAll
    static void stop() {
        node.close();
        redis.close();
    }

    @Test
    void inspectNamesTheTablesColumnsAndValues() {
        fill();

        assertThat(run("inspect", "answers", "by-id").words())
                .contains("Depends on public.pet, rows where id in (7, 12)")
                .doesNotContain("sql/", "sql:", "Tags");
        assertThat(run("inspect", "answers", "join").words())
                .contains("public.owner, rows where id = 3")
                .containsPattern("public.a_table_whose_name_is_to~\\w+, every row");
        assertThat(run("inspect", "--json", "answers", "by-owner").json().at("/entries/0/values/0/dependsOn"))
                .hasToString(
                        "[{\"database\":\"CLINIC\",\"table\":\"public.pet\",\"column\":\"owner_id\",\"values\":[\"3\"]}]");
    }

    @Test
    void whatDependsOnATableThatWasChangedByHandIsInvalidatedAndNothingElse() throws SQLException {
        fill();
        execute("UPDATE pet SET name = 'new'; UPDATE owner SET name = 'new'");
        assertThat(cache.get("by-id")).isEqualTo("old");

        assertThat(run("invalidate", "--table", "PET").ended(0).words()).contains("depends on public.pet.");

        assertThat(cache.getAll(QUERIES.keySet()))
                .isEqualTo(Map.of("by-id", "new", "by-owner", "new", "all", "new", "owner", "old", "join", "old"));

        run("invalidate", "--table", "public." + LONG_NAME).ended(0);

        assertThat(cache.get("join")).isEqualTo("new");
        assertThat(cache.get("owner")).isEqualTo("old");
    }

    @Test
    void anUnknownTableIsAnErrorThatListsTheKnownOnes() {
        fill();

        assertThat(run("invalidate", "--table", "pet", "--table", "pets")
                        .ended(4)
                        .words())
                .contains("'pets'", "public.owner, public.pet");
        assertThat(isCached("all")).isTrue();
    }

    /** The first loads by a table or a column are not stored. */
    private static void fill() {
        await().until(() -> {
            QUERIES.keySet().forEach(cache::get);
            return QUERIES.keySet().stream().allMatch(TablesTest::isCached);
        });
    }

    private static boolean isCached(String key) {
        return run("inspect", "answers", key).words().contains("State value.");
    }

    private static Run run(String... arguments) {
        return Run.on(redis.uri().replace("://", "://ops:secret@"), arguments);
    }

    private static void execute(String sql) throws SQLException {
        try (Connection connection = byHand.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static String query(DataSource source, String sql) throws SQLException {
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return rows.next() ? rows.getString(1) : null;
        }
    }
}

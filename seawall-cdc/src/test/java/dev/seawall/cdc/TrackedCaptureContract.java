package dev.seawall.cdc;

import static dev.seawall.cdc.CaptureContract.soon;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.cdc.ChangeCapture.State;
import dev.seawall.sql.TrackedDataSource;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Another service writes, and entries follow with no mapping. Each entry's key is its query. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TrackedCaptureContract {
    RedisServer redis;
    Db db;
    Seawall seawall;
    TrackedDataSource tracked;
    SeawallCache<String, String> answers;
    ChangeCapture capture;

    /** Starts the server, and returns its administrator's URL. */
    abstract String startServer();

    abstract void stopServer();

    abstract DataSource dataSource(String url) throws SQLException;

    abstract String schema();

    @BeforeAll
    void setUpByTheStatementsOfTheRefusal() throws Exception {
        redis = RedisServer.start();
        db = new Db(startServer());
        db.run(
                "CREATE TABLE owners (id bigint PRIMARY KEY, name varchar(99))",
                "CREATE TABLE pets (id bigint PRIMARY KEY, owner bigint, name varchar(99),"
                        + " FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE notes (id bigint PRIMARY KEY, body varchar(99))",
                "CREATE TABLE keyless (n int)");
        seawall =
                Seawall.builder().redis(redis.uri()).redisTimeout(ofSeconds(5)).build();
        tracked = TrackedDataSource.wrap(dataSource(db.url), seawall);
        answers = seawall.cache("answers", String.class, String.class)
                .ttl(ofHours(1))
                .trackSql()
                .build(this::query);
        try {
            capture = start();
        } catch (DatabaseNotReadyException notReady) {
            notReady.statements().forEach(db::run);
            capture = start();
        }
    }

    @BeforeEach
    void emptyTheTables() {
        db.run("DELETE FROM owners", "DELETE FROM notes");
        settle();
    }

    @AfterAll
    void close() throws Exception {
        try (RedisServer server = redis;
                Db session = db;
                Seawall node = seawall) {
            capture.close();
        } finally {
            stopServer();
        }
    }

    @Test
    void aWriteByKeyInvalidatesItsRowAndTheWholeTablesReadersAndNoOtherRow() {
        String first = "SELECT name FROM owners WHERE id = 1";
        String second = "SELECT name FROM owners WHERE id = 2";
        String absent = "SELECT name FROM owners WHERE id = 3";
        String count = "SELECT count(*) FROM owners";
        write("INSERT INTO owners VALUES (1, 'old'), (2, 'old')");
        cache(first, second, absent, count);

        write("UPDATE owners SET name = 'new' WHERE id = 1", "INSERT INTO owners VALUES (3, 'new')");

        assertCurrent(first, absent, count);
        assertThat(answers.getIfPresent(second)).isEqualTo("[[old]]");
    }

    @Test
    void aRowLeavesTheListOfItsOldValueWhetherTheLogHasThatOrNot() {
        String[] lists = {"SELECT name FROM pets WHERE owner = 1", "SELECT name FROM pets WHERE owner = 2"};
        write("INSERT INTO owners VALUES (1, 'a'), (2, 'b')", "INSERT INTO pets VALUES (1, 1, 'rex')");
        cache(lists);

        write("UPDATE pets SET owner = 2");
        assertCurrent(lists);

        cache(lists);
        write("DELETE FROM pets");
        assertCurrent(lists);
    }

    @Test
    void whatForeignKeysPassOnIsInvalidated() {
        String[] children = {"SELECT owner FROM pets WHERE id = 1", "SELECT name FROM pets WHERE owner = 9"};
        write("INSERT INTO owners VALUES (1, 'a')", "INSERT INTO pets VALUES (1, 1, 'rex')");
        cache(children);

        write("UPDATE owners SET id = 9");
        assertCurrent(children);

        cache(children);
        write("DELETE FROM owners");
        assertCurrent(children);
    }

    @Test
    void truncateInvalidatesItsTableAndAnIndexNothing() {
        String note = "SELECT body FROM notes WHERE id = 1";
        String owner = "SELECT name FROM owners WHERE id = 1";
        write("INSERT INTO notes VALUES (1, 'old')");
        cache(note, owner);

        write("CREATE INDEX by_body ON notes (body)", "TRUNCATE notes");

        assertCurrent(note);
        assertThat(answers.getIfPresent(owner)).isNotNull();
    }

    @Test
    void aNewColumnIsSeenAndFollowed() {
        String whole = "SELECT * FROM notes WHERE id = 1";
        write("INSERT INTO notes VALUES (1, 'old')");
        cache(whole);

        write("ALTER TABLE notes ADD COLUMN stars int DEFAULT 3");
        assertCurrent(whole);

        String byStars = "SELECT body FROM notes WHERE stars = 4";
        cache(byStars);
        write("UPDATE notes SET stars = 4");
        assertCurrent(byStars);
        write("ALTER TABLE notes DROP COLUMN stars");
    }

    @Test
    void aLostPositionInvalidatesEveryEntry() {
        String owner = "SELECT name FROM owners WHERE id = 1";
        cache(owner);
        capture.close();
        db.run("INSERT INTO owners VALUES (1, 'unread')");
        seawall.atomic("cdc:tracked", Position.class).delete();

        capture = start();
        settle();

        assertCurrent(owner);
    }

    @Test
    void randomWritesLeaveNoAnswerStale() {
        Random random = new Random(18);
        List<String> queries = new ArrayList<>(List.of("SELECT count(*) FROM pets"));
        for (int id = 0; id < 4; id++) {
            queries.add("SELECT owner, name FROM pets WHERE id = " + id);
            queries.add("SELECT id FROM pets WHERE owner = " + id + " ORDER BY id");
            queries.add("SELECT o.name FROM pets p JOIN owners o ON o.id = p.owner WHERE p.id = " + id);
        }
        List<String> writes = List.of(
                "INSERT INTO owners VALUES (%d, 'o%d')",
                "INSERT INTO pets VALUES (%d, %d, 'p')",
                "INSERT INTO pets VALUES (%d, %d, 'q')",
                "UPDATE pets SET owner = %d WHERE id = %d",
                "UPDATE pets SET id = %d WHERE id = %d",
                "UPDATE owners SET id = %d WHERE id = %d",
                "UPDATE owners SET name = 'n%d' WHERE id = %d",
                "DELETE FROM owners WHERE id = %d AND id > %d");
        String[] all = queries.toArray(String[]::new);
        write(
                "INSERT INTO owners VALUES (0, 'a'), (1, 'b'), (2, 'c')",
                "INSERT INTO pets VALUES (0, 0, 'x'), (1, 1, 'y')");
        for (int changed = 0; changed < 12; ) {
            cache(all);
            String sql = writes.get(random.nextInt(writes.size())).formatted(random.nextInt(4), random.nextInt(4));
            if (changesRows(sql)) {
                changed++;
                settle();
                assertCurrent(all);
            }
        }
    }

    @Test
    void eventsFromKafkaInvalidateTheSameDependencies() {
        DebeziumEvents events = DebeziumEvents.of(seawall, tracked).withRepeatAfter(Duration.ZERO);
        String topic = "shop." + schema() + ".notes";
        String source = "\"source\": {\"db\": \"%s\", \"table\": \"notes\"}".formatted(schema());
        String first = "SELECT body FROM notes WHERE id = 1";
        String second = "SELECT body FROM notes WHERE id = 2";
        String third = "SELECT body FROM notes WHERE id = 3";
        cache(first, second, third);

        events.apply(topic, "{\"id\": 1}", "{" + source + ", \"op\": \"u\", \"after\": {\"id\": 1, \"body\": \"x\"}}");
        events.apply(topic, "{\"id\": 2}", null);
        events.apply("__debezium-heartbeat.shop", null, "{\"ts_ms\": 1}");
        events.apply("shop", null, "{" + source + ", \"ddl\": \"CREATE INDEX i ON notes (body)\"}");
        assertThat(List.of(first, second, third))
                .filteredOn(query -> answers.getIfPresent(query) != null)
                .containsExactly(third);

        events.apply(topic, null, "{" + source + ", \"op\": \"t\"}");
        assertThat(answers.getIfPresent(third)).isNull();
        assertThatIllegalArgumentException().isThrownBy(() -> events.apply(topic, null, "{\"id\": 1}"));
    }

    @Test
    void metersFollowACaptureUntilItIsClosed() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        new CaptureMetrics(capture).bindTo(registry);
        double before =
                registry.get("seawall.capture.changes").functionCounter().count();

        write("INSERT INTO notes VALUES (1, 'a'), (2, 'b')");

        assertThat(registry.get("seawall.capture.changes").functionCounter().count())
                .isEqualTo(before + 2);
        assertThat(registry.get("seawall.capture.running")
                        .tag("capture", "tracked")
                        .gauge()
                        .value())
                .isOne();
        assertThat(registry.get("seawall.capture.lag").timeGauge().value()).isPositive();
        assertThat(registry.get("seawall.capture.clears")
                        .tag("cause", "gap")
                        .functionCounter()
                        .count())
                .isEqualTo((double) capture.stats().resets());
        capture.close();
        assertThat(registry.getMeters()).isEmpty();
        capture = start();
    }

    ChangeCapture start() {
        ChangeCapture.Builder builder =
                ChangeCapture.builder(seawall, "tracked").database(db.url).track(tracked);
        builder.interval = ofMillis(50);
        return builder.start();
    }

    /** Writes past the tracked data source, and waits until capture has delivered it. */
    void write(String... statements) {
        db.run(statements);
        settle();
    }

    void settle() {
        long since = System.nanoTime();
        soon().until(() -> {
            long elapsed = System.nanoTime() - since;
            ChangeCapture.Stats stats = capture.stats();
            return stats.state() == State.CAPTURING && stats.behind().toNanos() < elapsed;
        });
    }

    void cache(String... queries) {
        soon().until(() -> {
            List.of(queries).forEach(answers::get);
            return List.of(queries).stream().allMatch(query -> answers.getIfPresent(query) != null);
        });
    }

    void assertCurrent(String... queries) {
        for (String query : queries) {
            assertThat(answers.get(query)).as(query).isEqualTo(db.rows(query).toString());
        }
    }

    private boolean changesRows(String sql) {
        try (Statement statement = db.connection.createStatement()) {
            return statement.executeUpdate(sql) > 0;
        } catch (SQLException e) {
            assertThat(e.getSQLState()).as("a broken constraint").startsWith("23");
            return false;
        }
    }

    private String query(String sql) throws SQLException {
        try (Connection connection = tracked.getConnection();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            return Db.rowsOf(result).toString();
        }
    }
}

package dev.seawall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.sql.internal.Database;
import dev.seawall.sql.internal.Sql;
import dev.seawall.testkit.RedisServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.awaitility.core.ConditionFactory;

/** An empty database, a Redis, and nodes whose tracked cache holds the answers to queries. */
final class Shop implements AutoCloseable {
    static final Duration W = Duration.ofMillis(200);

    /** How long a stale answer may last before a test fails. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    final Database database;
    final RedisServer redis;

    /** It is not tracked. */
    final Connection direct;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    Shop(Database database, String... schema) throws SQLException {
        this.database = database;
        redis = closing(RedisServer.start());
        direct = closing(database.fresh());
        Database.run(direct, schema);
    }

    static ConditionFactory soon() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    HikariDataSource pool() throws SQLException {
        HikariDataSource pool = closing(new HikariDataSource());
        pool.setJdbcUrl(database == Database.H2 ? direct.getMetaData().getURL() : database.url());
        pool.setCatalog(database == Database.MARIADB ? "shop" : null);
        pool.setMinimumIdle(0);
        pool.setMaximumPoolSize(4);
        return pool;
    }

    Seawall.Builder builder() {
        return Seawall.builder().redis(redis.uri()).redisTimeout(Duration.ofSeconds(5));
    }

    Node node() throws SQLException {
        return node(builder(), TrackedDataSource.wrap(pool()));
    }

    Node node(Seawall.Builder builder, TrackedDataSource source) {
        Seawall seawall = closing(builder.build());
        source.attach(seawall);
        // Dates the first report back, which spares the wait that follows a new members hash.
        redis.call("HSET", "seawall::members", "s", "1 1 0 ");
        return new Node(seawall, source);
    }

    String truth(Sql query) throws SQLException {
        return query.answer(direct).toString();
    }

    @Override
    public void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    final class Node {
        final Seawall seawall;
        final TrackedDataSource source;
        final SeawallCache<String, String> answers;
        final AtomicLong loads = new AtomicLong();

        private Node(Seawall seawall, TrackedDataSource source) {
            this.seawall = seawall;
            this.source = source;
            answers = cache("answers").build();
        }

        SeawallCache.Builder<String, String> cache(String name) {
            return seawall.cache(name, String.class, String.class)
                    .trackSql()
                    .noGate()
                    .ttl(Duration.ofHours(1))
                    .maxStaleness(W);
        }

        String get(Sql query) {
            return answers.get(query.toString(), key -> load(query, source));
        }

        /** Loads through a connection that the caller holds. */
        String get(Sql query, Connection connection) {
            return answers.get(query.toString(), key -> {
                loads.incrementAndGet();
                return query.answer(connection).toString();
            });
        }

        String load(Sql query, DataSource from) throws SQLException {
            loads.incrementAndGet();
            try (Connection connection = from.getConnection()) {
                return query.answer(connection).toString();
            }
        }

        void run(String... statements) throws SQLException {
            try (Connection connection = source.getConnection()) {
                Database.run(connection, statements);
            }
        }

        boolean isInRedis(Sql query) {
            return answers.lookupLatest(query.toString()) != null;
        }

        /** Reads until the database's answers are in Redis. */
        void awaitCached(Sql... queries) {
            soon().until(() -> {
                boolean all = true;
                for (Sql query : queries) {
                    all &= get(query).equals(truth(query)) && isInRedis(query);
                }
                return all;
            });
        }

        void assertFollows(Sql query, String expected) {
            soon().atMost(PATIENCE).untilAsserted(() -> assertThat(get(query)).isEqualTo(expected));
        }
    }
}

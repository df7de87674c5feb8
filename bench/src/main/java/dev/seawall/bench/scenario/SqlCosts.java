package dev.seawall.bench.scenario;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.bench.contender.SeawallNode;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.RedisInfo;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Rounds;
import dev.seawall.bench.measure.Wait;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.sql.TrackedDataSource;
import dev.seawall.testkit.RedisServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import javax.sql.DataSource;

/**
 * Times each kind of work with SQL tracking and without, from one thread. The database is H2 in memory, since a round trip
 * to another would vary by more than the cost that is looked for.
 */
final class SqlCosts {
    private static final String READ = "Query outside a loader";
    private static final String UNWATCHED_WRITE = "Update that nothing depends on";
    private static final String HIT = "Local hit, 1,000 a time";
    private static final String MISS = "Miss";
    private static final String WRITE = "Update that entries depend on";

    private static final int ROWS = 1_000;

    private static final int CALLS_A_CLOCK_READ = 100;

    /** Heartbeats and the like. A script for each call would be thousands. */
    private static final int IDLE_SCRIPTS_A_SECOND = 50;

    private final Plan plan;
    private final RedisServer redis;
    private final Seawall seawall;
    private long loads;
    private long nextNewKey = ROWS;

    /** One way to do all the work. */
    private record Way(DataSource database, SeawallCache<Long, Long> cache, LongConsumer write) {}

    private SqlCosts(Plan plan, Resources resources) {
        this.plan = plan.withShorterRounds();
        redis = resources.add(RedisServer.start());
        seawall = resources
                .add(new SeawallNode<>(new Setup<>(redis.uri(), Source.products())))
                .seawall();
    }

    static Result run(Plan plan) {
        try (Resources resources = new Resources()) {
            Table table = new SqlCosts(plan, resources).measure(resources.add(pool()));
            return new Result(
                    table,
                    Target.atMost(2, "µs more for a query", addedMicros(table, READ)),
                    Target.atMost(2, "µs more for an unwatched update", addedMicros(table, UNWATCHED_WRITE)),
                    Target.atMost(
                            1.1,
                            "Hit: time ÷ a tagged hit's",
                            table.median(HIT, Metric.TRACKED) / table.median(HIT, Metric.UNTRACKED)));
        }
    }

    private static double addedMicros(Table table, String row) {
        return table.median(row, Metric.TRACKED) - table.median(row, Metric.UNTRACKED);
    }

    private Table measure(DataSource pool) {
        Way tracked = tracked(TrackedDataSource.wrap(pool, seawall));
        Way byHand = byHand(pool);
        Map<String, Rounds.Trial> trials = new LinkedHashMap<>();
        for (String row : List.of(READ, UNWATCHED_WRITE, HIT, MISS, WRITE)) {
            trials.put(row, () -> Map.of(Metric.UNTRACKED, micros(row, byHand), Metric.TRACKED, micros(row, tracked)));
        }
        return Rounds.measureAfterAFullWarmUp(plan, trials);
    }

    private Way tracked(DataSource database) {
        SeawallCache<Long, Long> cache =
                seawall.cache("tracked", Long.class, Long.class).trackSql().build(key -> load(database, key));
        // Nothing is stored until every writer knows of the table.
        Wait.until("tracked entries are stored", () -> cache.get(0L) != null && cache.getIfPresent(0L) != null);
        return new Way(database, cache, id -> update(database, "products", id));
    }

    private Way byHand(DataSource database) {
        SeawallCache<Long, Long> cache = seawall.cache("tagged", Long.class, Long.class)
                .tags(key -> List.of("product:" + key % ROWS))
                .build(key -> load(database, key));
        return new Way(database, cache, id -> {
            try (var write = seawall.beginWrite()) {
                write.addTag("product:" + id);
                update(database, "products", id);
            }
        });
    }

    private double micros(String row, Way way) {
        return switch (row) {
            case READ -> withoutRedis(id -> select(way.database(), id));
            case UNWATCHED_WRITE -> withoutRedis(id -> update(way.database(), "visits", id));
            case HIT -> hits(way.cache());
            case MISS -> misses(way.cache());
            default -> time(way.write());
        };
    }

    private double withoutRedis(LongConsumer work) {
        return checked(
                "Scripts in Redis",
                () -> RedisInfo.of(redis).scriptCalls(),
                IDLE_SCRIPTS_A_SECOND * (1 + plan.round().toSeconds()),
                work);
    }

    private double hits(SeawallCache<Long, Long> cache) {
        Wait.until("every row is cached", () -> {
            long before = loads;
            readAll(cache);
            SeawallNode.drain(seawall);
            return loads == before;
        });
        return checked("Loads", () -> loads, 0, any -> readAll(cache));
    }

    private double misses(SeawallCache<Long, Long> cache) {
        long firstKey = nextNewKey;
        long loadsBefore = loads;
        double micros = time(any -> cache.get(nextNewKey++));
        InvalidRound.unlessEqual("Loads", loads - loadsBefore, nextNewKey - firstKey);
        cache.clear();
        return micros;
    }

    private double checked(String what, LongSupplier count, long most, LongConsumer work) {
        long before = count.getAsLong();
        double micros = time(work);
        InvalidRound.unlessAtMost(what, count.getAsLong() - before, most);
        return micros;
    }

    private double time(LongConsumer work) {
        long start = System.nanoTime();
        long calls = 0;
        do {
            for (int i = 0; i < CALLS_A_CLOCK_READ; i++) {
                work.accept(calls++ % ROWS);
            }
        } while (System.nanoTime() - start < plan.round().toNanos());
        SeawallNode.drain(seawall);
        return (System.nanoTime() - start) / 1e3 / calls;
    }

    private static void readAll(SeawallCache<Long, Long> cache) {
        for (long key = 0; key < ROWS; key++) {
            cache.get(key);
        }
    }

    private long load(DataSource database, long key) {
        loads++;
        return select(database, key % ROWS);
    }

    private static HikariDataSource pool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:costs");
        for (String table : List.of("products", "visits")) {
            execute(
                    pool,
                    "CREATE TABLE %s (id BIGINT PRIMARY KEY, version BIGINT) AS SELECT x, 0 FROM SYSTEM_RANGE(0, %d)"
                            .formatted(table, ROWS),
                    PreparedStatement::executeUpdate);
        }
        return pool;
    }

    private static long select(DataSource database, long id) {
        return execute(database, "SELECT version FROM products WHERE id = ?", statement -> {
            statement.setLong(1, id);
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return row.getLong(1);
            }
        });
    }

    private static void update(DataSource database, String table, long id) {
        execute(database, "UPDATE " + table + " SET version = version + 1 WHERE id = ?", statement -> {
            statement.setLong(1, id);
            return statement.executeUpdate();
        });
    }

    private static long execute(DataSource database, String sql, Work work) {
        try (Connection connection = database.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            return work.on(statement);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot run " + sql, e);
        }
    }

    private interface Work {
        long on(PreparedStatement statement) throws SQLException;
    }
}

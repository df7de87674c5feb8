package dev.seawall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.sql.internal.Database;
import dev.seawall.sql.internal.Sql;
import dev.seawall.sql.internal.SqlGenerator;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs generated schemas, queries and transactions on two nodes. After each transaction, every cached answer must be the database's
 * within W. {@code -Dseawall.sql.statements=N} sets how many generated statements go through the wrapper, on each database.
 */
class DifferentialTest {
    private static final int STATEMENTS = Integer.getInteger("seawall.sql.statements", 2000);
    private static final int FIRST_SEED = Integer.getInteger("seawall.sql.seed", 1);
    private static final int QUERIES = 40;
    private static final int TRANSACTIONS_PER_SCHEMA = 120;
    private static final int TRANSACTIONS_PER_REFILL = 8;

    private enum Style {
        AUTO_COMMIT,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        BATCH,
        AUTO_COMMIT_ON,
        AS_TEXT,
        BESIDE_SNAPSHOT,
        INDIRECT
    }

    private final List<Sql> queries = new ArrayList<>();
    private final Map<Sql, String> answers = new HashMap<>();
    private final List<Object> recent = new ArrayList<>();
    private Shop shop;
    private List<Shop.Node> nodes;
    private Shop.Node writer;
    private SqlGenerator generator;
    private Random random;
    private long writes;
    private long compared;
    private long hits;
    private long changed;

    static Stream<Database> databases() {
        return Stream.of(System.getProperty("seawall.sql.databases", "POSTGRESQL,MARIADB")
                        .split(","))
                .map(Database::valueOf);
    }

    @ParameterizedTest
    @MethodSource("databases")
    void noCachedAnswerDiffersFromTheDatabasesAfterW(Database database) throws Exception {
        int seed = FIRST_SEED;
        try (Shop opened = new Shop(database, routines(database))) {
            shop = opened;
            nodes = List.of(shop.node(), shop.node());
            while (statements() < STATEMENTS) {
                run(seed++);
            }
        }
        System.out.printf(
                "%s: %d schemas, %d statements (%d writes), %d answers compared, %d of them hits, %d changed by a write%n",
                database, seed - FIRST_SEED, statements(), writes, compared, hits, changed);
        // A cache that stored nothing would pass too, as would writes that changed nothing.
        assertThat(hits).isGreaterThan(compared / 3);
        assertThat(changed).isGreaterThan(STATEMENTS / 50);
    }

    /** A table that only a trigger and a function write. */
    private static String[] routines(Database database) {
        String count = "update counter set n = n + 1";
        return new String[] {
            "create table counter (n int)",
            "insert into counter values (0)",
            "create table event (n int)",
            database == Database.POSTGRESQL
                    ? "create function bump() returns int language sql as '" + count + " returning n';"
                            + " create function on_event() returns trigger language plpgsql as 'begin " + count
                            + "; return new; end'"
                    : "create function bump() returns int modifies sql data begin " + count + "; return 1; end",
            "create trigger counts after insert on event for each row "
                    + (database == Database.POSTGRESQL ? "execute function on_event()" : count)
        };
    }

    private long statements() {
        return writes + nodes.get(0).loads.get() + nodes.get(1).loads.get();
    }

    private void run(int seed) throws Exception {
        generator = new SqlGenerator(shop.database, seed);
        random = new Random(seed);
        Shop.Node migrator = anyNode();
        migrator.run("drop view if exists v");
        for (int table = 3; table >= 0; table--) {
            migrator.run("drop table if exists t" + table);
        }
        migrator.run(generator.schema().toArray(String[]::new));
        migrator.run(generator.indexes().toArray(String[]::new));
        queries.clear();
        answers.clear();
        Stream.generate(generator::query).limit(QUERIES).forEach(queries::add);
        queries.add(Sql.of("select n from counter"));
        for (Shop.Node node : nodes) {
            node.source.refreshCatalog();
        }
        long loadsBefore = nodes.get(0).loads.get();
        nodes.get(0).awaitCached(queries.toArray(Sql[]::new));
        // How long the watches take to come into use must not shorten the run.
        nodes.get(0).loads.set(loadsBefore);

        for (int i = 0; i < TRANSACTIONS_PER_SCHEMA && statements() < STATEMENTS; i++) {
            recent.clear();
            recent.add("seed " + seed + ", transaction " + i);
            writer = anyNode();
            try (Connection connection = writer.source.getConnection()) {
                if (i % TRANSACTIONS_PER_REFILL == 0) {
                    refill(connection);
                } else {
                    transact(connection);
                }
                // Before the close, which would make up for a commit that went unnoticed.
                compare();
            }
        }
    }

    private void refill(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        for (Sql row : generator.rows()) {
            row.execute(connection, null);
        }
        connection.commit();
    }

    private void transact(Connection connection) throws Exception {
        Style style =
                random.nextInt(3) == 0 ? Style.AUTO_COMMIT : Style.values()[random.nextInt(Style.values().length)];
        recent.add(style);
        switch (style) {
            case AUTO_COMMIT -> write(connection);
            case INDIRECT -> writeIndirectly(connection);
            case BATCH -> writeBatch(connection);
            case BESIDE_SNAPSHOT -> writeBesideSnapshot(connection);
            case AS_TEXT -> {
                Database.run(connection, "begin");
                boolean succeeded = write(connection);
                readElsewhere();
                Database.run(connection, succeeded ? "commit" : "rollback");
            }
            default -> writeInTransaction(connection, style);
        }
    }

    private void writeInTransaction(Connection connection, Style style) throws Exception {
        connection.setAutoCommit(false);
        boolean succeeded = write(connection);
        if (succeeded && style == Style.SAVEPOINT) {
            Savepoint savepoint = connection.setSavepoint();
            write(connection);
            connection.rollback(savepoint);
        }
        if (succeeded) {
            readThrough(connection);
        }
        readElsewhere();
        if (!succeeded || style == Style.ROLLBACK) {
            connection.rollback();
        } else if (style == Style.AUTO_COMMIT_ON) {
            connection.setAutoCommit(true);
        } else {
            connection.commit();
        }
    }

    private void writeIndirectly(Connection connection) throws SQLException {
        String truncate = shop.database == Database.POSTGRESQL ? "truncate t2 cascade" : "truncate t3";
        String sql = List.of("select bump()", "insert into event values (1)", truncate)
                .get(random.nextInt(3));
        recent.add(sql);
        writes++;
        Database.run(connection, sql);
    }

    private void writeBesideSnapshot(Connection connection) throws Exception {
        Shop.Node reader = anyNode();
        try (Connection snapshot = reader.source.getConnection()) {
            snapshot.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            snapshot.setAutoCommit(false);
            Sql.of("select count(*) from t0, t1, t2, t3").answer(snapshot);
            write(connection);
            queries.forEach(query -> reader.get(query, snapshot));
            snapshot.rollback();
        }
    }

    /** Misses in the writer's transaction, on a thread that knows nothing of it. */
    private void readThrough(Connection connection) {
        List<Sql> some = queries.subList(0, QUERIES / 4);
        writer.answers.invalidateAll(some.stream().map(Sql::toString).toList());
        onAnotherThread(() -> some.forEach(query -> writer.get(query, connection)));
    }

    /** Stores the old answers again, if they have been invalidated too early. */
    private void readElsewhere() {
        Shop.Node node = anyNode();
        onAnotherThread(() -> queries.forEach(node::get));
    }

    private boolean write(Connection connection) {
        Sql write = generator.write();
        recent.add(write);
        writes++;
        boolean asksForKeys = write.text().contains("(p, s)") && random.nextBoolean();
        try {
            List<Object> keys = write.execute(connection, asksForKeys ? "id" : null);
            assertThat(keys).hasSize(asksForKeys ? 1 : 0);
            return true;
        } catch (SQLException e) {
            assertBrokeConstraint(e);
            return false;
        }
    }

    /** Each row has the first one's parameters, with other numbers. */
    private void writeBatch(Connection connection) throws SQLException {
        Sql write = Stream.generate(generator::write)
                .filter(sql -> !sql.text().contains("returning"))
                // MariaDB's driver sends a batch of inserts in a form that its server refuses for a SELECT.
                .filter(sql -> shop.database != Database.MARIADB || !sql.text().matches("insert .*select .*"))
                .findFirst()
                .orElseThrow();
        recent.add(write);
        try (PreparedStatement statement = connection.prepareStatement(write.text())) {
            for (int row = 0; row < 3; row++) {
                for (int i = 0; i < write.parameters().size(); i++) {
                    Object value = write.parameters().get(i);
                    statement.setObject(
                            i + 1, value instanceof Integer number ? (Object) (1 + (number + row) % 7) : value);
                }
                statement.addBatch();
                writes++;
            }
            statement.executeBatch();
        } catch (SQLException e) {
            assertBrokeConstraint(e);
        }
    }

    private void assertBrokeConstraint(SQLException e) {
        assertThat(e.getSQLState()).as("%s: %s", recent, e).matches("2[123].*");
    }

    private void compare() throws Exception {
        long committedAt = System.nanoTime();
        for (Sql query : queries) {
            String truth = shop.truth(query);
            String before = answers.put(query, truth);
            changed += before == null || before.equals(truth) ? 0 : 1;
            int first = random.nextInt(nodes.size());
            for (Shop.Node node : List.of(nodes.get(first), nodes.get(1 - first))) {
                long loads = node.loads.get();
                if (!node.get(query).equals(truth)) {
                    Thread.sleep(Math.max(
                            0,
                            Shop.W.minusNanos(System.nanoTime() - committedAt).toMillis() + 1));
                    assertThat(node.get(query))
                            .as("STALE: %s after %s", query, recent)
                            .isEqualTo(truth);
                }
                compared++;
                hits += node.loads.get() == loads ? 1 : 0;
            }
        }
    }

    private Shop.Node anyNode() {
        return nodes.get(random.nextInt(nodes.size()));
    }

    private static void onAnotherThread(Runnable task) {
        CompletableFuture.runAsync(task, each -> new Thread(each).start()).join();
    }
}

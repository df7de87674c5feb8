package dev.seawall.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;

/** One node of an application that keeps products' names, with the outbox on. */
final class Shop implements AutoCloseable {
    static final Duration INTERVAL = Duration.ofMillis(100);

    /** With it, a node's rows never fall due within a test, and its relay looks only as it starts. */
    static final Duration NEVER = Duration.ofMinutes(10);

    final DataSource pool;
    final JdbcTransactions transactions;
    final Seawall seawall;

    Shop(DataSource pool, Seawall.Builder node, UnaryOperator<JdbcOutbox.Builder> outbox) {
        this.pool = pool;
        transactions = new JdbcTransactions(pool);
        seawall = node.transactions(transactions)
                .outbox(outbox.apply(JdbcOutbox.builder(transactions).interval(INTERVAL))
                        .build())
                .build();
    }

    static HikariDataSource pool(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(0);
        return pool;
    }

    /** A busy machine must not pass for an outage. */
    static Seawall.Builder node(String redis, String namespace) {
        return Seawall.builder().redis(redis).namespace(namespace).redisTimeout(Duration.ofSeconds(5));
    }

    SeawallCache.Builder<Long, String> cache(String name) {
        // Wide, so that only an invalidation can explain a new value.
        return seawall.cache(name, Long.class, String.class).maxStaleness(Duration.ofMinutes(1));
    }

    String load(long id) {
        return query(pool, "SELECT name FROM product WHERE id = ?", id).stream()
                .findFirst()
                .orElse(null);
    }

    /** Runs in the thread's transaction, or else commits at once. */
    void rename(long id, String name) throws SQLException {
        Connection joined = transactions.connection();
        if (joined != null) {
            update(joined, "UPDATE product SET name = ? WHERE id = ?", name, id);
        } else {
            update(pool, "UPDATE product SET name = ? WHERE id = ?", name, id);
        }
    }

    @Override
    public void close() {
        seawall.close();
    }

    static void update(DataSource pool, String sql, Object... parameters) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            update(connection, sql, parameters);
        }
    }

    static void update(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, parameters)) {
            statement.execute();
        }
    }

    static List<String> query(DataSource pool, String sql, Object... parameters) {
        try (Connection connection = pool.getConnection()) {
            return query(connection, sql, parameters);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static List<String> query(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, parameters);
                ResultSet rows = statement.executeQuery()) {
            List<String> column = new ArrayList<>();
            while (rows.next()) {
                column.add(rows.getString(1));
            }
            return column;
        }
    }

    private static PreparedStatement prepare(Connection connection, String sql, Object... parameters)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }
}

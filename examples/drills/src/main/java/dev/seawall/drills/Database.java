package dev.seawall.drills;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Outbox;
import dev.seawall.jdbc.JdbcOutbox;
import dev.seawall.jdbc.JdbcTransactions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The SQL database, and the tables that the demo creates and drops. A change adds a version of a row, with the time
 * at which the simulated replica receives it.
 */
final class Database implements AutoCloseable {
    static final int CONNECTIONS = 32;

    private static final int TIMEOUT_SECONDS = 10;

    private final HikariDataSource pool;
    private final DataSource source;
    private final String table;
    private final JdbcTransactions transactions;

    /** The table's name goes into SQL as it is. */
    Database(String jdbcUrl, String table) {
        this.table = table;
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(jdbcUrl);
        config.setMaximumPoolSize(CONNECTIONS);
        config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(TIMEOUT_SECONDS));
        try {
            pool = new HikariDataSource(config);
        } catch (RuntimeException e) {
            throw new DemoException("Cannot use the database that --jdbc names", e);
        }
        source = pool;
        transactions = new JdbcTransactions(pool);
        try {
            execute("CREATE TABLE " + table
                    + " (id BIGINT, version BIGINT, replicated_at BIGINT NOT NULL, PRIMARY KEY (id, version))");
        } catch (DemoException e) {
            pool.close();
            throw e;
        }
    }

    private Database(Database same, DataSource source) {
        this.source = source;
        pool = same.pool;
        table = same.table;
        transactions = same.transactions;
    }

    /** Returns a view whose statements go through a wrapper of the pool. It needs no closing. */
    Database through(UnaryOperator<DataSource> wrapper) {
        return new Database(this, wrapper.apply(pool));
    }

    JdbcTransactions transactions() {
        return transactions;
    }

    /** Returns an outbox for one node, in a second table. */
    Outbox newOutbox(boolean coverOutages) {
        JdbcOutbox.Builder outbox =
                JdbcOutbox.builder(transactions).table(outboxTable()).createSchema();
        return (coverOutages ? outbox.coverOutages() : outbox).build();
    }

    private String outboxTable() {
        return table + "_outbox";
    }

    /** Leaves the ids from 0 to one below {@code rows}, at version 0. */
    void reset(int rows) {
        execute("TRUNCATE TABLE " + table);
        run("INSERT INTO " + table + " VALUES (?, 0, 0)", insert -> {
            insert.getConnection().setAutoCommit(false);
            for (int id = 0; id < rows; id++) {
                insert.setLong(1, id);
                insert.addBatch();
            }
            insert.executeBatch();
            insert.getConnection().commit();
            return null;
        });
    }

    void addVersion(long id, long version, long replicatedAt) {
        execute("INSERT INTO " + table + " VALUES (?, ?, ?)", id, version, replicatedAt);
    }

    /** Returns the row's latest version among those replicated by that time, and keeps the connection a while longer. */
    @Nullable
    Long latestVersion(long id, long replicatedBy, Duration extraTime) {
        return run("SELECT MAX(version) FROM " + table + " WHERE id = ? AND replicated_at <= ?", select -> {
            bind(select, id, replicatedBy);
            try (ResultSet rows = select.executeQuery()) {
                Long version = rows.next() ? rows.getObject(1, Long.class) : null;
                Waits.sleep(extraTime);
                return version;
            }
        });
    }

    /** Like {@link #latestVersion}, for many rows of the primary. */
    Map<Long, Long> latestVersions(Collection<Long> ids, Duration extraTime) {
        return versionsWhere(
                "id IN (" + ids.stream().map(String::valueOf).collect(Collectors.joining(", ")) + ")", extraTime);
    }

    Set<Long> ids() {
        return versionsWhere("TRUE", Duration.ZERO).keySet();
    }

    private Map<Long, Long> versionsWhere(String condition, Duration extraTime) {
        Map<Long, Long> versions = new HashMap<>();
        run("SELECT id, MAX(version) FROM " + table + " WHERE " + condition + " GROUP BY id", select -> {
            try (ResultSet rows = select.executeQuery()) {
                while (rows.next()) {
                    versions.put(rows.getLong(1), rows.getLong(2));
                }
                Waits.sleep(extraTime);
                return null;
            }
        });
        return versions;
    }

    private void execute(String sql, long... parameters) {
        run(sql, statement -> {
            bind(statement, parameters);
            statement.execute();
            return null;
        });
    }

    private static void bind(PreparedStatement statement, long... parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setLong(i + 1, parameters[i]);
        }
    }

    private @Nullable Long run(String sql, Query query) {
        Connection joined = transactions.connection();
        try (Connection own = joined == null ? source.getConnection() : null;
                PreparedStatement statement = requireNonNullElse(joined, own).prepareStatement(sql)) {
            statement.setQueryTimeout(TIMEOUT_SECONDS);
            return query.run(statement);
        } catch (SQLException e) {
            throw new DemoException("The database failed on \"" + sql + "\"", e);
        }
    }

    @Override
    public void close() {
        try (pool) {
            execute("DROP TABLE IF EXISTS " + table + ", " + outboxTable());
        }
    }

    private interface Query {
        @Nullable
        Long run(PreparedStatement statement) throws SQLException;
    }
}

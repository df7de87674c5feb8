package dev.seawall.sql;

import static java.util.Objects.requireNonNull;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Tags;
import dev.seawall.sql.internal.jdbc.TrackedDatabase;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.concurrent.Executor;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A data source whose queries become the dependencies of {@linkplain SeawallCache.Builder#trackSql tracked} entries, and whose
 * commits invalidate them on every node.
 *
 * <pre>{@code
 * DataSource tracked = TrackedDataSource.wrap(pool, seawall);
 * }</pre>
 *
 * <p>All the application's SQL must go through it. It needs no closing: its background work ends with the node, and the pool
 * stays the application's to close. A commit can throw what {@link Seawall#beginWrite a write} can. It is thread-safe.
 */
public final class TrackedDataSource implements DataSource {
    private final DataSource pool;
    private final TrackedDatabase database;

    private TrackedDataSource(DataSource pool) {
        this.pool = pool;
        database = new TrackedDatabase(pool);
    }

    /** Wraps a pool, and {@linkplain #attach(Seawall) attaches} a node. */
    public static TrackedDataSource wrap(DataSource pool, Seawall node) {
        TrackedDataSource tracked = wrap(pool);
        tracked.attach(node);
        return tracked;
    }

    /**
     * Wraps a pool before its node exists, as when the node's outbox needs it. What is committed meanwhile is invalidated by
     * {@link #attach(Seawall)}. A pool that is tracked already is returned as it is.
     */
    public static TrackedDataSource wrap(DataSource pool) {
        return requireNonNull(pool, "The DataSource is null") instanceof TrackedDataSource tracked
                ? tracked
                : new TrackedDataSource(pool);
    }

    /**
     * Tells the other nodes that this one will report its SQL, and returns its hook. Call it right after the node is built, unless
     * a data source is attached then: a node that has not reported for two seconds clears all tracked caches.
     */
    public static SqlTracking declare(Seawall node) {
        return requireNonNull(node, "The node is null").trackSql(Tags.SCHEME);
    }

    /**
     * Starts to report to a node. It waits up to 10 seconds for the database's catalog, and throws nothing if that cannot be read:
     * until it can, loads are not cached and writes invalidate every tracked entry.
     *
     * @throws IllegalStateException if another node is attached, or this one is closed
     */
    public void attach(Seawall node) {
        database.attach(declare(node), null);
    }

    /**
     * Like {@link #attach(Seawall)}, with a name for the database. All data sources that reach the same tables must have the same
     * name, and others should not, or each one's writes invalidate the other's entries. The default is the database's own name, and
     * {@code mysql} for any MySQL or MariaDB server.
     */
    public void attach(Seawall node, String databaseName) {
        if (requireNonNull(databaseName, "The database's name is null").isBlank()) {
            throw new IllegalArgumentException("The database's name is blank. Leave it out to use the default.");
        }
        database.attach(declare(node), databaseName);
    }

    /** Wraps a connection that came from the pool by another way. It sends nothing on it before its first statement. */
    public Connection track(Connection connection) {
        return database.track(requireNonNull(connection, "The connection is null"));
    }

    /**
     * Wraps an executor, so that each task counts only for the load that submitted it, if any. Otherwise an entry also depends on
     * what the executor's threads read during its load, since its loader may have handed work to them.
     */
    public Executor track(Executor executor) {
        requireNonNull(executor, "The executor is null");
        return task -> executor.execute(database.decorate(task));
    }

    /**
     * Reads the catalog now, after DDL that went past this data source. Otherwise that is noticed within 30 seconds. Entries are
     * invalidated only if more than a plain index has changed.
     *
     * @throws IllegalStateException if no node is attached
     */
    public void refreshCatalog() throws SQLException {
        database.refreshCatalog();
    }

    /** Returns whether an entry on any node may depend on a table, without asking Redis. In MySQL, the schema is the database. */
    public boolean isWatched(String schema, String table) {
        return database.isWatched(schema, table);
    }

    /**
     * Begins a batch of changes that were committed past this data source, as change capture reports them.
     *
     * @throws IllegalStateException if no node is attached
     */
    public CapturedChanges newCapturedChanges() {
        return new CapturedChanges(database);
    }

    @Override
    public Connection getConnection() throws SQLException {
        return track(pool.getConnection());
    }

    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        return track(pool.getConnection(username, password));
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        return type.isInstance(pool) ? type.cast(pool) : pool.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || type.isInstance(pool) || pool.isWrapperFor(type);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() throws SQLException {
        return pool.getLogWriter();
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) throws SQLException {
        pool.setLogWriter(writer);
    }

    @Override
    public int getLoginTimeout() throws SQLException {
        return pool.getLoginTimeout();
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        pool.setLoginTimeout(seconds);
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        return pool.getParentLogger();
    }
}

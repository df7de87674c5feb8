package dev.seawall.sql.internal.jdbc;

import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Dependencies;
import dev.seawall.sql.internal.Dialect;
import dev.seawall.sql.internal.Effect;
import dev.seawall.sql.internal.Plan;
import dev.seawall.sql.internal.SqlTracker;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One use of a connection, from the pool and back. It finds what a text means there, and tells a load what it has read. */
final class Session {
    private static final String UNCOMMITTED = "it was loaded in a transaction that had changed rows";

    final TrackedDatabase database;
    final Connection connection;
    final Commits commits;
    final Isolation isolation;

    private @Nullable Origin origin;
    private @Nullable String schema;
    private int schemaVersion;

    /** In PostgreSQL, the end of a transaction can undo such a change, so the schema is then asked for each time. */
    private boolean schemaSetBySql;

    /** The presumed loads that may have read the open transaction's changes. If those commit, they overtake the loads. */
    private SqlTracking.@Nullable Load sawChanges;

    Session(TrackedDatabase database, Connection connection) {
        this.database = database;
        this.connection = connection;
        commits = new Commits(database, connection);
        isolation = new Isolation(database, connection);
    }

    Origin origin() throws SQLException {
        if (origin == null) {
            origin = Origin.of(connection);
        }
        return origin;
    }

    /** In PostgreSQL, the end of a transaction can undo a change of the schema. */
    void forgetSchema() {
        schema = null;
    }

    void noteCommit() {
        sawChanges = null;
    }

    /** Is called wherever changes may be undone. */
    void noteRollback() {
        if (sawChanges != null) {
            sawChanges.untrackable(UNCOMMITTED);
            sawChanges = null;
        }
    }

    void noteNewSchema() {
        schema = null;
        schemaVersion++;
    }

    /** Returns a number that grows whenever the application may have chosen another schema. */
    int schemaVersion() {
        return schemaVersion;
    }

    /** Returns whether a text needs no attention outside a load. This is the path of most statements. */
    boolean isHarmless(@Nullable String sql) {
        SqlTracker tracker = database.ownTracker();
        return tracker != null
                && sql != null
                && (database.requireNode().isOutboxStatement(sql) || tracker.isPlainQuery(sql));
    }

    /**
     * Returns null where no entry can depend on what the text changes.
     *
     * @param createdAt the {@link #schemaVersion} when its statement was created. Some drivers keep to the schema of that time.
     */
    @Nullable
    Plan plan(String sql, int createdAt) throws SQLException {
        Dialect dialect = origin().dialect();
        SqlTracking node = database.nodeForWrites();
        if (dialect == null || (node != null && node.isOutboxStatement(sql))) {
            return null;
        }
        SqlTracker tracker = database.trackerOf(origin());
        if (tracker == null) {
            return database.withoutCatalog(dialect).plan(sql, null);
        }
        Plan plan = tracker.plan(sql, null);
        if (!plan.needsSchema() || createdAt != schemaVersion) {
            return plan;
        }
        if (schema == null || schemaSetBySql) {
            commits.noteStatement();
            schema = SqlTracker.currentSchema(connection);
        }
        return tracker.plan(sql, schema);
    }

    /** Returns the plan of a write that has no text, or null where no entry can depend on it. */
    @Nullable
    Plan anything(String reason) throws SQLException {
        Dialect dialect = origin().dialect();
        if (dialect == null) {
            return null;
        }
        SqlTracker tracker = database.trackerOf(origin());
        return (tracker != null ? tracker : database.withoutCatalog(dialect)).anything(reason);
    }

    /** Notes what a statement may change about the connection. */
    void noteSettings(String sql, Plan plan) {
        if (plan.effects().contains(Effect.SCHEMA)) {
            schemaSetBySql = true;
            noteNewSchema();
        }
        if (!plan.onlyReads() && !plan.effects().contains(Effect.WRITE)) {
            forgetSchema(); // It may be a rollback.
            noteRollback();
            isolation.noteSetting(sql);
        }
    }

    /** Notes that the application has one of the driver's own objects, whose statements are not seen. */
    void noteUnwrapped(Class<?> type) throws SQLException {
        String reason = "its connection was unwrapped to " + type.getName();
        Plan plan = anything(reason);
        if (plan != null) {
            commits.noteUnseenWrites(plan);
        }
        SqlTracking.Load load = database.currentLoad();
        if (load != null) {
            load.untrackable(reason);
        }
    }

    /** PostgreSQL's large objects change in place, with no write of the row that refers to them. */
    void noteLargeObject() throws SQLException {
        SqlTracking.Load load = database.currentLoad();
        if (load != null && origin().dialect() == Dialect.POSTGRESQL) {
            load.untrackable("it reads a large object, which can change without a write of its row");
        }
    }

    /** Tells a load of a statement that is about to run. */
    void report(SqlTracking.Load load, String sql, @Nullable Plan plan, List<@Nullable Object> parameters)
            throws SQLException {
        if (load.isPresumed()) {
            if (isNoQuery(sql, plan)) {
                return;
            }
            sawChanges = commits.hasChanges() ? load : sawChanges;
        }
        String obstacle = obstacle(load);
        if (obstacle != null || plan == null) {
            load.untrackable(obstacle != null ? obstacle : "it writes");
            return;
        }
        Dependencies dependencies = new Dependencies();
        dependencies.add(plan, parameters);
        String reason = dependencies.untracked();
        if (reason != null) {
            load.untrackable(plan.explain(reason));
            return;
        }
        Duration age = commits.age();
        if (age != null && isolation.keepsSnapshot()) {
            load.readsFromSnapshot(age);
        }
        load.dependOn(dependencies.tags());
    }

    /** A loader's own write keeps it out of the cache. That of a thread which is presumed to work for it does only if it returns rows. */
    private boolean isNoQuery(String sql, @Nullable Plan plan) {
        if (plan == null) {
            return database.requireNode().isOutboxStatement(sql);
        }
        return !plan.effects().contains(Effect.READ)
                && !sql.toLowerCase(Locale.ROOT).contains("returning");
    }

    private @Nullable String obstacle(SqlTracking.Load load) throws SQLException {
        if (origin().dialect() == null) {
            return "its database is not PostgreSQL, MariaDB, MySQL or H2";
        }
        if (database.reading() == null) {
            return "its database's catalog has yet to be read";
        }
        if (database.trackerOf(origin()) == null) {
            return "its data source leads to several databases. Wrap the pool of each instead, or in Spring make each a bean";
        }
        if (commits.hasChanges() && !load.isPresumed()) {
            return UNCOMMITTED;
        }
        return isolation.isUndatable() ? "it reads at READ UNCOMMITTED, or from an imported snapshot" : null;
    }
}

package dev.seawall.sql.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the SQL of one database into tags. Thread-safe.
 *
 * <pre>{@code
 * Plan plan = tracker.plan(sql, currentSchema);   // on every execution: a lookup
 * dependencies.add(plan, parameters);             // inside a tracked loader
 * changes.add(plan, parameters);                  // always
 * changes.tags(watches);                          // what to invalidate
 * }</pre>
 *
 * <p>If a write changes a query's answer, their tags intersect, provided that the writer's {@link Watches} hold the
 * reader's {@link Dependencies#watches()}. Writers never choose columns by their own indexes, so nodes may disagree
 * on those. For the rest of the catalog, every entry holds the {@link #catalogTag()} of the view that it was read
 * under, and every write touches the watched catalog tags that differ from its own.
 *
 * <p>Call {@link #refresh} after DDL has committed, and publish a {@link #newCatalogNotice}. Other nodes call it
 * when a watch first appears that {@link #hintsAtNewCatalog}. Call it on a timer too, for DDL from outside the application.
 */
public final class SqlTracker {
    private static final int MAX_CACHED_CHARACTERS = 4_000_000;
    private static final int CHARACTERS_PER_PLAN = 400;

    private record Key(String sql, @Nullable String schema, boolean parsed) {}

    private record State(Catalog catalog, AtomicInteger temporaryTables, Cache<Key, Plan> plans) {
        State(Catalog catalog) {
            this(
                    catalog,
                    new AtomicInteger(),
                    Caffeine.newBuilder()
                            .maximumWeight(MAX_CACHED_CHARACTERS)
                            .<Key, Plan>weigher((key, plan) ->
                                    CHARACTERS_PER_PLAN + key.sql().length())
                            .executor(Runnable::run)
                            .build());
        }
    }

    private final String database;
    private final TemporaryTables temporary;
    private final ReentrantLock refreshing = new ReentrantLock();
    private volatile State state;

    private SqlTracker(String database, Catalog catalog, TemporaryTables temporary) {
        this.database = database;
        this.temporary = temporary;
        this.state = new State(catalog);
    }

    /**
     * Reads the catalog through a connection that is not tracked and has no transaction open.
     *
     * @param database the name in the tags. Data sources that reach the same tables must agree on it. Others should
     *     differ, or each one's writes invalidate all the other's entries.
     * @throws SQLException also for a database other than PostgreSQL, MariaDB, MySQL and H2
     */
    public static SqlTracker open(String database, Connection connection) throws SQLException {
        return open(database, connection, new TemporaryTables());
    }

    /** Like {@link #open(String, Connection)}, with the temporary tables that other trackers of the data source have seen. */
    public static SqlTracker open(String database, Connection connection, TemporaryTables temporary)
            throws SQLException {
        return new SqlTracker(database, CatalogReader.read(database, connection), temporary);
    }

    /** Returns a tracker that knows no table. It tells reads from writes, and its writes touch every database's entries. */
    public static SqlTracker withoutCatalog(Dialect dialect, TemporaryTables temporary) {
        return new SqlTracker("", Catalog.unread(dialect), temporary);
    }

    /** Returns a name for {@link #open}. One MySQL connection reaches all of a server's databases, so they share it. */
    public static String defaultName(Connection connection) throws SQLException {
        return Dialect.of(connection) == Dialect.MYSQL ? "mysql" : connection.getCatalog();
    }

    /** Asks for the schema that {@link #plan} needs. Ask only if {@link Plan#needsSchema}: it is a round trip. */
    public static @Nullable String currentSchema(Connection connection) throws SQLException {
        return Dialect.of(connection).currentSchema(connection);
    }

    /** Returns what a text does. Bad SQL gives a plan that is broad, never an exception. */
    public Plan plan(String sql, @Nullable String currentSchema) {
        return plan(new Key(sql, currentSchema, true));
    }

    /** Returns true if a text's words show that it only reads. That spares most queries outside a load their parse. */
    public boolean isPlainQuery(String sql) {
        return plan(new Key(sql, null, false)).onlyReads();
    }

    private Plan plan(Key key) {
        State now = state;
        int known = temporary.count();
        if (now.temporaryTables().get() != known) {
            now.plans().invalidateAll();
            now.temporaryTables().set(known);
        }
        Plan plan = now.plans().getIfPresent(key);
        if (plan == null) {
            // Outside the cache's lock, since a parse can be slow.
            plan = Planner.plan(now.catalog(), temporary, key.sql(), key.schema(), key.parsed());
            if (temporary.count() == known) {
                now.plans().put(key, plan);
            }
        }
        return plan;
    }

    /** Returns the plan of a write that has no text, and may touch anything. */
    public Plan anything(String reason) {
        Findings found = new Findings(state.catalog());
        found.anything(reason);
        return new Plan(found);
    }

    /** Returns a new watch that tells other nodes to read the catalog again. No write touches it. */
    public String newCatalogNotice() {
        return Tags.catalogNotices(database) + UUID.randomUUID();
    }

    /** Returns whether a watch is such a notice, or another version of this database's catalog. */
    public boolean hintsAtNewCatalog(String watch) {
        Catalog own = state.catalog();
        return watch.startsWith(Tags.catalogNotices(database)) || (own.isVersion(watch) && !watch.equals(own.tag()));
    }

    /** Returns a schema that is watched under this database's name, and is not in it: most likely, two databases share the name. */
    public Optional<String> foreignSchemaAmong(Set<String> watches) {
        Set<String> own = schemasOf(state.catalog().tables().stream().map(TableInfo::tag));
        // An empty database awaits its migrations.
        return schemasOf(watches.stream()).stream()
                .filter(schema -> !own.isEmpty() && !own.contains(schema))
                .findFirst();
    }

    private Set<String> schemasOf(Stream<String> tags) {
        return tags.flatMap(tag -> Stream.ofNullable(Tags.schemaOf(tag, database)))
                .collect(Collectors.toSet());
    }

    /** Returns the name in the tags. */
    public String database() {
        return database;
    }

    /**
     * Returns the plan of one captured row, to add to {@link Changes} with no parameters.
     *
     * @param before the old values by column, or null for an insert. Leave out those that the log does not give.
     * @param after the new values, or null for a delete. For a truncation, pass an empty {@code before}.
     */
    public Plan row(String schema, String table, @Nullable Map<String, ?> before, @Nullable Map<String, ?> after) {
        return CapturedRow.plan(state.catalog(), schema, table, before, after);
    }

    /** Returns a table's tag, or null if the catalog lacks it. */
    public @Nullable String tableTag(String schema, String table) {
        TableInfo found = state.catalog().table(Catalog.key(schema, table));
        return found == null ? null : found.tag();
    }

    /** Returns the tag that every entry read under the present catalog holds. */
    public String catalogTag() {
        return state.catalog().tag();
    }

    /** Reads the catalog again. Returns the former catalog tag if it changed, which the caller must invalidate. */
    public Optional<String> refresh(Connection connection) throws SQLException {
        refreshing.lock();
        try {
            Catalog old = state.catalog();
            Catalog fresh = CatalogReader.read(database, connection);
            if (!fresh.equals(old)) {
                state = new State(fresh);
            }
            return fresh.tag().equals(old.tag()) ? Optional.empty() : Optional.of(old.tag());
        } finally {
            refreshing.unlock();
        }
    }
}

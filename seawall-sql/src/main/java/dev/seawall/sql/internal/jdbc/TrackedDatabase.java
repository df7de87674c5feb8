package dev.seawall.sql.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.seawall.SqlTracking;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.sql.internal.Changes;
import dev.seawall.sql.internal.Dialect;
import dev.seawall.sql.internal.Effect;
import dev.seawall.sql.internal.Plan;
import dev.seawall.sql.internal.SqlTracker;
import dev.seawall.sql.internal.TemporaryTables;
import dev.seawall.sql.internal.Watches;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the connections of one data source share: the node, the catalog, and what has been logged. */
public final class TrackedDatabase {
    private static final Logger log = LoggerFactory.getLogger(TrackedDatabase.class);
    private static final int MAX_REASONS_LOGGED = 64;
    private static final int MAX_UNKNOWN_TABLES = 1000;

    /** For this long, the log puts a gap in the catalog down to the last DDL. */
    private static final Duration AFTER_DDL = Duration.ofSeconds(30);

    private static final String WITHOUT_CATALOG =
            "the catalog has yet to be read, or the data source leads to several databases";

    private record Attached(SqlTracking tracking, CatalogRefresher catalog) {}

    private record ParsedWatches(Set<String> names, Watches watches) {}

    final LeftTransactions leftTransactions = new LeftTransactions();

    private final OwnConnections connections;
    private final BusySessions sessions;
    private final TemporaryTables temporary = new TemporaryTables();
    private final Map<Dialect, SqlTracker> withoutCatalog = new EnumMap<>(Dialect.class);
    private final Set<String> reasonsLogged = ConcurrentHashMap.newKeySet();
    private final Set<String> unknownTables = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Attached attached;
    private volatile ParsedWatches parsed = new ParsedWatches(Set.of(), new Watches(Set.of()));
    private volatile boolean isolationVaries;
    private volatile long afterDdlUntil = System.nanoTime();

    /** Null once writes go to the node. It changes under this object's lock. */
    private volatile @Nullable EarlyWrites early = new EarlyWrites();

    /** Touches nothing until a node is attached. */
    public TrackedDatabase(DataSource pool) {
        connections = new OwnConnections(pool, this);
        sessions = new BusySessions(connections);
        for (Dialect dialect : Dialect.values()) {
            withoutCatalog.put(dialect, SqlTracker.withoutCatalog(dialect, temporary));
        }
    }

    /** Blocks for the first read of the catalog, and then invalidates what has been committed so far. */
    @SuppressWarnings("ReferenceEquality") // A node has one hook.
    public void attach(SqlTracking tracking, @Nullable String name) {
        CatalogRefresher catalog = new CatalogRefresher(connections, tracking, name, temporary);
        synchronized (this) {
            Attached before = attached;
            if (before != null) {
                if (before.tracking() != tracking) {
                    throw new IllegalStateException(
                            "This data source belongs to another node. Wrap the pool for each.");
                }
                return;
            }
            attached = new Attached(tracking, catalog);
        }
        catalog.start();
        EarlyWrites committed;
        synchronized (this) {
            committed = early;
            early = null;
        }
        if (committed != null) {
            invalidate(committed);
        }
    }

    /** Returns a proxy that reports the connection's SQL. */
    public Connection track(Connection connection) {
        return ConnectionProxy.of(open(connection));
    }

    Session open(Connection connection) {
        Session session = new Session(this, connection);
        leftTransactions.noteCheckout(session);
        return session;
    }

    /** As {@link SqlTracking#decorate}. Before there is a node, no load can have submitted the task, and it is left as it is. */
    public Runnable decorate(Runnable task) {
        Attached node = attached;
        return node == null ? task : node.tracking().decorate(task);
    }

    /** Returns the node's hook, or throws if there is none yet. */
    public SqlTracking requireNode() {
        return requireAttached().tracking();
    }

    /** Returns the tracker of the pool's own database, or one with no catalog. */
    public SqlTracker tracker() {
        SqlTracker own = ownTracker();
        return own != null ? own : withoutCatalog(Dialect.POSTGRESQL);
    }

    /** Adds one execution to some changes, and says once if it is broad. */
    public void add(Changes changes, Plan plan, List<? extends @Nullable Object> parameters, @Nullable List<?> keys) {
        changes.add(plan, parameters, keys);
        boolean isDdl = plan.effects().contains(Effect.DDL);
        if (isDdl) {
            afterDdlUntil = System.nanoTime() + AFTER_DDL.toNanos();
        }
        String reason = plan.touchesAnything();
        if (reason != null) {
            // A migration would use up the log's room with its statements, and blame the tables that it has just made.
            String explained = isDdl || (plan.lacksTable() && System.nanoTime() - afterDdlUntil < 0)
                    ? "it is DDL, or follows DDL as in a migration"
                    : plan.hasCatalog() ? plan.explain(reason) : WITHOUT_CATALOG;
            if (reasonsLogged.size() < MAX_REASONS_LOGGED && reasonsLogged.add(explained)) {
                log.warn("A write invalidates every tracked entry of its database, because {}.", explained);
            }
        }
    }

    /** Returns what to invalidate, given the node's watches. */
    public Set<String> tagsOf(Changes changes, Set<String> watches) {
        return changes.tags(parse(watches));
    }

    /** Returns whether an entry may depend on a table, as far as this node knows. */
    public boolean isWatched(String schema, String table) {
        String tag = tracker().tableTag(schema, table);
        return tag != null && parse(requireNode().knownWatches()).has(tag);
    }

    /** Returns whether a write's values would make its tags narrower, as far as this node knows. */
    boolean needsValues(Plan plan) {
        return parse(requireNode().knownWatches()).hasColumnChangedBy(plan);
    }

    /** Reads the catalog on the calling thread. */
    public void refreshCatalog() throws SQLException {
        requireAttached().catalog().refresh();
    }

    /** Has the catalog read soon, once for each name. The table may be a new partition of one that is known. */
    public void noteUnknownTable(String name) {
        if (unknownTables.size() < MAX_UNKNOWN_TABLES && unknownTables.add(name)) {
            requireAttached().catalog().refreshSoon();
        }
    }

    @SuppressWarnings("ReferenceEquality") // It is the same set until the watches change.
    private Watches parse(Set<String> watches) {
        ParsedWatches known = parsed;
        if (known.names() != watches) {
            known = new ParsedWatches(watches, new Watches(watches));
            parsed = known;
        }
        return known.watches();
    }

    /** Has the catalog read again. One that is outdated, and not just incomplete, is out of use until then. */
    public void noteDdl(boolean outdatesCatalog) {
        CatalogRefresher catalog = requireAttached().catalog();
        if (outdatesCatalog) {
            catalog.noteDdl();
        } else {
            catalog.refreshSoon();
        }
    }

    /** Returns the node that takes writes, or null if they are still kept as {@link EarlyWrites}. */
    @Nullable
    SqlTracking nodeForWrites() {
        return early == null ? requireNode() : null;
    }

    SqlTracking.@Nullable Load currentLoad() {
        Attached node = attached;
        return node == null ? null : node.tracking().currentLoad();
    }

    boolean mayBeInLoad() {
        Attached node = attached;
        return node != null && node.tracking().mayBeInLoad();
    }

    SqlTracking.Sessions sessions() {
        return sessions;
    }

    CatalogRefresher.@Nullable Reading reading() {
        Attached node = attached;
        return node == null ? null : node.catalog().current();
    }

    @Nullable
    SqlTracker ownTracker() {
        CatalogRefresher.Reading reading = reading();
        return reading == null ? null : reading.tracker();
    }

    /** Returns the tracker whose catalog is that of the origin, or null. */
    @Nullable
    SqlTracker trackerOf(Origin origin) {
        CatalogRefresher.Reading reading = reading();
        return reading != null && reading.origin().equals(origin) ? reading.tracker() : null;
    }

    SqlTracker withoutCatalog(Dialect dialect) {
        return requireNonNull(withoutCatalog.get(dialect));
    }

    /** Returns the isolation level of a connection that is fresh from the pool, or null if each must be asked. */
    @Nullable
    Integer usualIsolation() {
        CatalogRefresher.Reading reading = reading();
        return reading == null || isolationVaries ? null : reading.isolation();
    }

    void noteThatIsolationVaries() {
        isolationVaries = true;
    }

    /** Takes early writes that may have been committed. */
    void committed(EarlyWrites writes) {
        synchronized (this) {
            EarlyWrites kept = early;
            if (kept != null) {
                kept.addAll(writes);
                return;
            }
        }
        invalidate(writes);
    }

    private void invalidate(EarlyWrites writes) {
        Attached node = requireAttached();
        Changes changes = new Changes();
        boolean hasDdl = !writes.isComplete();
        if (!writes.isComplete()) {
            add(changes, tracker().anything("too much was written before the node started"), List.of(), null);
        }
        for (EarlyWrites.Text text : writes.texts()) {
            Dialect dialect = text.origin().dialect();
            if (dialect != null && !node.tracking().isOutboxStatement(text.sql())) {
                SqlTracker tracker = trackerOf(text.origin());
                Plan plan = (tracker != null ? tracker : withoutCatalog(dialect)).plan(text.sql(), null);
                changes.add(plan, List.of());
                hasDdl |= plan.effects().contains(Effect.DDL);
            }
        }
        if (hasDdl) {
            node.catalog().tellOthers();
        }
        if (!changes.isEmpty()) {
            try {
                node.tracking().beginWrite(watches -> tagsOf(changes, watches)).end(/* mayHaveCommitted= */ true);
            } catch (WriteNotConfirmedException e) {
                log.warn("What was written before the node started is invalidated once Redis answers.");
            }
        }
    }

    private Attached requireAttached() {
        Attached node = attached;
        if (node == null) {
            throw new IllegalStateException("This data source has no node. Call attach first.");
        }
        return node;
    }
}

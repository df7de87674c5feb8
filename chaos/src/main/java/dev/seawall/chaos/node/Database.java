package dev.seawall.chaos.node;

import static java.util.stream.Collectors.toMap;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.Transaction;
import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.Event.Committed;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Version;
import dev.seawall.chaos.history.OutboxUse;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.jdbc.JdbcOutbox;
import dev.seawall.sql.TrackedDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versioned rows in PostgreSQL. Each change also lists itself, so the database knows what a dead writer committed. */
public final class Database implements AutoCloseable {
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final String SELECT = "select key, version, origin from rows where key = any (?)";
    private static final String UPDATE = """
            with changed as (update rows set version = version + 1, origin = ? where key = ? returning *)
            insert into versions select * from changed returning version""";

    private final HikariDataSource pool = new HikariDataSource();
    // Apart from the pool, or a node that is cut off could change no row at all.
    private final TrackedDataSource tracked = TrackedDataSource.wrap(pool);
    private final NodeRecorder history;
    private volatile int extraMillis;

    @SuppressWarnings("ThreadLocalUsage") // There is one instance in a JVM.
    private final ThreadLocal<@Nullable Change> open = new ThreadLocal<>();

    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<Long> outsideWrites = ThreadLocal.withInitial(() -> Event.NO_WRITE);

    /** A row was locked for too long, as by a writer that is frozen. */
    static final class BusyException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Database(String url, int connections, NodeRecorder history) {
        this.history = history;
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(connections);
        pool.setConnectionInitSql("set lock_timeout = 300");
    }

    /** Creates the tables anew, with version 0 of every row. A filtered cache's rows exist while they are in {@code present}. */
    public static void create(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement schema = connection.createStatement();
                PreparedStatement insert = connection.prepareStatement("insert into rows select unnest(?), 0, 0")) {
            schema.execute("""
                    drop table if exists rows, tracked, versions, present, seawall_outbox;
                    create table rows (key int primary key, version int not null, origin bigint not null);
                    create table versions (like rows);
                    create table tracked (id int primary key, code int not null unique, version int not null, origin bigint not null);
                    create table present (key int primary key)""");
            insert.setObject(1, TestCache.allKeys().toArray());
            insert.execute();
            schema.execute("with moved as (delete from rows where key >= " + TestCache.BOUNDED_TRACKED.key(0)
                    + " returning *) insert into tracked select key, key, version, origin from moved");
        }
    }

    public static void forEachVersion(String url, Consumer<Version> action) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement select = connection.createStatement();
                ResultSet rows = select.executeQuery("select key, version, origin from versions")) {
            while (rows.next()) {
                action.accept(new Version(rows.getInt(1), rows.getInt(2), rows.getLong(3)));
            }
        }
    }

    void trackFor(Seawall seawall) {
        tracked.attach(seawall);
    }

    void slowLoadsBy(int millis) {
        extraMillis = millis;
    }

    /** Marks the loads of a background reload. No cache here refreshes, so it is the auditor's. */
    Runnable asAudit(Runnable reload) {
        return () -> {
            outsideWrites.set(Event.AUDIT);
            try {
                reload.run();
            } finally {
                outsideWrites.remove();
            }
        };
    }

    /** The loader. It runs in the calling thread's change, if there is one. */
    Map<Integer, Row> load(Set<Integer> keys) throws SQLException {
        long start = history.now();
        Change change = open.get();
        List<Row> rows;
        if (change != null) {
            rows = select(change.connection, keys);
        } else {
            try (Connection connection = (isTracked(keys) ? tracked : pool).getConnection()) {
                rows = select(connection, keys);
            }
        }
        // Lingering over what was read gives writes time to overtake it, and keeps an outage from using up the CPU.
        ThreadLocalRandom random = ThreadLocalRandom.current();
        RunClock.sleep(extraMillis + (random.nextInt(30) == 0 ? random.nextInt(20, 150) : 5));

        long call = history.nextId();
        long inside = change == null ? outsideWrites.get() : change.write;
        long end = history.now();
        for (Row row : rows) {
            history.record(new Load(
                    history.node, row.load(), call, row.key(), row.version(), row.origin(), inside, start, end));
        }
        return rows.stream()
                .filter(row -> !TestCache.isAbsent(row.key(), row.version()))
                .collect(toMap(Row::key, row -> row));
    }

    /** A key filter's source. */
    Stream<Integer> scan(TestCache testCache) {
        List<Integer> keys = new ArrayList<>();
        try (Connection connection = pool.getConnection();
                PreparedStatement select =
                        connection.prepareStatement("select key from present where key between ? and ?")) {
            select.setInt(1, testCache.key(0));
            select.setInt(2, testCache.key(testCache.size() - 1));
            try (ResultSet found = select.executeQuery()) {
                while (found.next()) {
                    keys.add(found.getInt(1));
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        // Gives inserts time to overtake the scan.
        RunClock.sleep(ThreadLocalRandom.current().nextInt(300));
        return keys.stream();
    }

    private List<Row> select(Connection connection, Set<Integer> keys) throws SQLException {
        try (PreparedStatement select =
                isTracked(keys) ? TrackedRows.select(connection, keys) : selectRows(connection, keys)) {
            List<Row> rows = new ArrayList<>();
            try (ResultSet found = select.executeQuery()) {
                while (found.next()) {
                    rows.add(new Row(found.getInt(1), found.getInt(2), found.getLong(3), history.nextId()));
                }
            }
            return rows;
        }
    }

    private static PreparedStatement selectRows(Connection connection, Set<Integer> keys) throws SQLException {
        PreparedStatement select = connection.prepareStatement(SELECT);
        select.setObject(1, keys.stream().mapToInt(key -> key).toArray());
        return select;
    }

    private static boolean isTracked(Set<Integer> keys) {
        return TestCache.of(keys.iterator().next()).isTracked();
    }

    /** Returns the row's new version. */
    private static int update(Connection connection, long write, int key) throws SQLException {
        try (PreparedStatement update =
                connection.prepareStatement(TestCache.of(key).isTracked() ? TrackedRows.UPDATE : UPDATE)) {
            update.setLong(1, write);
            update.setInt(2, key);
            try (ResultSet version = update.executeQuery()) {
                version.next();
                return version.getInt(1);
            }
        }
    }

    /** Changes a tracked row in auto-commit mode. */
    void updateTracked(long write, int key) {
        var unused = sql(() -> {
            try (Connection connection = tracked.getConnection()) {
                return update(connection, write, key);
            }
        });
    }

    /** Begins a transaction of the tracked data source. {@code aroundCommit} is given the driver's own commit to run. */
    Change beginTracked(long write, Consumer<Runnable> aroundCommit) {
        return sql(() -> {
            Connection own = pool.getConnection();
            Connection connection =
                    tracked.track(TrackedRows.committingBy(() -> aroundCommit.accept(() -> commit(own, write)), own));
            return begin(new Change(
                    connection,
                    write,
                    /* ambient= */ false,
                    () -> sql(() -> {
                        connection.commit();
                        return true;
                    })));
        });
    }

    private Change begin(Change change) throws SQLException {
        change.connection.setAutoCommit(false);
        open.set(change);
        return change;
    }

    private void commit(Connection connection, long write) {
        long start = history.now();
        var unused = sql(() -> {
            connection.commit();
            return true;
        });
        history.record(new Committed(write, start, history.now()));
    }

    /** Begins a transaction on the calling thread. Seawall is told of it only if it is {@code ambient}. */
    Change begin(long write, boolean ambient) {
        return sql(() -> {
            Connection connection = pool.getConnection();
            return begin(new Change(connection, write, ambient, () -> commit(connection, write)));
        });
    }

    @Nullable
    Transaction ambientTransaction() {
        Change change = open.get();
        return change != null && change.ambient ? change : null;
    }

    Outbox outbox(OutboxUse use) {
        JdbcOutbox.Builder outbox = JdbcOutbox.builder(pool)
                .connections(() -> ambientTransaction() instanceof Change change ? change.connection : null)
                .interval(Duration.of(TestCache.OUTBOX_INTERVAL, ChronoUnit.MICROS))
                .createSchema();
        return (use == OutboxUse.COVER_OUTAGES ? outbox.coverOutages() : outbox).build();
    }

    @Override
    public void close() {
        pool.close();
    }

    private interface Sql<T> {
        T run() throws SQLException;
    }

    private static <T> T sql(Sql<T> step) {
        try {
            return step.run();
        } catch (SQLException e) {
            throw LOCK_NOT_AVAILABLE.equals(e.getSQLState()) ? new BusyException() : new IllegalStateException(e);
        }
    }

    /** A transaction, which rolls back unless it is committed. */
    final class Change implements Transaction, AutoCloseable {
        private final Connection connection;
        private final long write;
        private final boolean ambient;
        private final Runnable commit;
        private final Queue<Completion> callbacks = new ArrayDeque<>();
        private boolean committed;

        private Change(Connection connection, long write, boolean ambient, Runnable commit) {
            this.commit = commit;
            this.connection = connection;
            this.write = write;
            this.ambient = ambient;
        }

        /** Returns the row's new version. */
        int update(int key) {
            return sql(() -> {
                int version = Database.update(connection, write, key);
                if (TestCache.of(key).isFiltered()) {
                    setPresent(key, !TestCache.isAbsent(key, version));
                }
                return version;
            });
        }

        private void setPresent(int key, boolean present) throws SQLException {
            try (PreparedStatement change = connection.prepareStatement(
                    present ? "insert into present values (?)" : "delete from present where key = ?")) {
                change.setInt(1, key);
                change.execute();
            }
        }

        void commit() {
            commit.run();
            committed = true;
        }

        @Override
        public boolean isReadOnly() {
            return false;
        }

        @Override
        public Duration viewAge() {
            return Duration.ZERO;
        }

        @Override
        public void afterCompletion(Completion callback) {
            callbacks.add(callback);
        }

        @Override
        public void close() {
            open.remove();
            try (connection) {
                connection.rollback();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            runCallbacks();
        }

        private void runCallbacks() {
            Completion next = callbacks.poll();
            if (next != null) {
                try {
                    next.completed(committed);
                } finally {
                    runCallbacks();
                }
            }
        }
    }
}

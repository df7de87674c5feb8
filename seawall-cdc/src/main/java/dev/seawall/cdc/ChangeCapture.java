package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;

import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import dev.seawall.sql.TrackedDataSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads PostgreSQL's WAL or the binlog of MariaDB or MySQL, and invalidates what has changed, whoever changed it. Start
 * it on every node: one runs it under a lock, and another takes over. Close it before its {@link Seawall}.
 *
 * <pre>{@code
 * ChangeCapture capture = ChangeCapture.builder(seawall, "shop")
 *         .database("jdbc:postgresql://db/shop", user, password)
 *         .track(trackedDataSource)
 *         .map(TableMapping.of("products").key(products, "id", Long.class))
 *         .start();
 * }</pre>
 */
public final class ChangeCapture implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeCapture.class);
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(30);

    private final Progress progress = new Progress();
    private final Queue<Runnable> onClose = new ConcurrentLinkedQueue<>();
    private final String name;
    private final LeaderElection election;
    private final Thread thread;

    private ChangeCapture(CaptureSettings plan) {
        name = plan.name();
        election = new LeaderElection(plan, progress);
        thread = new Thread(election, "seawall-cdc-" + plan.name());
        thread.setDaemon(true);
        thread.start();
    }

    /**
     * Returns a builder, which needs a {@linkplain Builder#database database}, and a {@linkplain Builder#track tracked
     * data source} or a {@linkplain Builder#map mapping}.
     *
     * @param name the same on all nodes, and different from that of any other fleet on the same database server.
     *     PostgreSQL's slot and publication are {@code seawall_<name>}.
     * @throws IllegalArgumentException unless the name is 1 to 50 lower-case letters, digits and underscores
     */
    public static Builder builder(Seawall seawall, String name) {
        return new Builder(seawall, name);
    }

    /** Returns what this node is doing, with no I/O. */
    public Stats stats() {
        return progress.stats();
    }

    /**
     * Stops reading and lets another node take over, for which it waits up to 30 seconds. The position stays, and so does
     * PostgreSQL's slot.
     */
    @Override
    public void close() {
        election.close();
        try {
            thread.join(CLOSE_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        for (Runnable action = onClose.poll(); action != null; action = onClose.poll()) {
            action.run();
        }
    }

    String name() {
        return name;
    }

    Progress progress() {
        return progress;
    }

    void onClose(Runnable action) {
        onClose.add(action);
    }

    /** What a node is doing. */
    public enum State {
        /** It waits for the lock. */
        STANDBY,
        /** It has the lock, and is connecting or catching up. */
        STARTING,
        /** It has the lock, and has caught up with the log since it took it. */
        CAPTURING,
        /** It has failed and given up the lock, and will try again. */
        RETRYING,
        /** It has ended. */
        CLOSED
    }

    /**
     * The state and counts of one node.
     *
     * @param state what it is doing
     * @param behind the longest that a logged change can have waited; a second or two when all is well, and zero on
     *     standby
     * @param changes the row changes and truncations that it has read
     * @param mappingFailures the times that a rule failed, and its cache was cleared
     * @param resets the times that it cleared caches for a lost position, a changed definition, a change
     *     whose rows the log does not show, or rules that the capturing node lacks
     * @param problem what is wrong, or null
     */
    public record Stats(
            State state,
            Duration behind,
            long changes,
            long mappingFailures,
            long resets,
            @Nullable String problem) {}

    /** The settings of a capture. A bad one is refused at once with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private static final Pattern CONNECTION_SETTING = Pattern.compile("(database\\.ssl|driver\\.).*");

        private final Seawall seawall;
        private final String name;
        private final List<TableMapping> mappings = new ArrayList<>();
        private final Map<String, String> debezium = new HashMap<>();
        private @Nullable Database database;
        private @Nullable TrackedDataSource tracked;
        private Duration lease = Duration.ofSeconds(5);

        // For tests.
        Duration interval = Duration.ofSeconds(1);

        private Builder(Seawall seawall, String name) {
            if (!requireNonNull(name, "The name is null").matches("[a-z0-9_]{1,50}")) {
                throw new IllegalArgumentException(
                        "The name is '" + name + "'. Use 1 to 50 lower-case letters, digits and underscores.");
            }
            this.seawall = requireNonNull(seawall, "The Seawall is null");
            this.name = name;
        }

        /**
         * Says where the primary is: {@code jdbc:postgresql://host[:port]/database[?options]}, or the same with {@code
         * mariadb} or {@code mysql}. No pool or proxy may stand in between.
         */
        public Builder database(String jdbcUrl, String user, String password) {
            database = new Database(
                    jdbcUrl,
                    Map.of(
                            "user", requireNonNull(user, "The user is null"),
                            "password", requireNonNull(password, "The password is null")));
            return this;
        }

        /** Says where the primary is, with a URL that has the options {@code user} and {@code password}. */
        public Builder database(String jdbcUrl) {
            database = new Database(jdbcUrl, Map.of());
            return this;
        }

        /**
         * Invalidates the entries of tracked caches whose SQL, through this data source, read what has changed. That needs
         * no mapping.
         *
         * @param dataSource one that reaches the same database, and is attached to the same {@link Seawall}
         */
        public Builder track(TrackedDataSource dataSource) {
            tracked = requireNonNull(dataSource, "The data source is null");
            return this;
        }

        /** Adds the mappings of tables. */
        public Builder map(TableMapping... tables) {
            mappings.addAll(TableMapping.checked(List.of(tables)));
            return this;
        }

        /** Sets how long the other nodes wait for a capturing node that has died. The default is 5 seconds. */
        public Builder lease(Duration lease) {
            var unused = seawall.lock(name).withLease(lease);
            this.lease = lease;
            return this;
        }

        /**
         * Sets one of Debezium's connection settings, whose names begin with {@code database.ssl} or {@code driver.}, such
         * as the binlog's {@code database.ssl.truststore}. The others are Seawall's, since its guarantees rest on them.
         */
        public Builder connectionSetting(String setting, String value) {
            if (!CONNECTION_SETTING.matcher(setting).matches()) {
                throw new IllegalArgumentException(
                        "'" + setting + "' is no connection setting. Those begin with database.ssl or driver.");
            }
            debezium.put(setting, requireNonNull(value, "The value is null"));
            return this;
        }

        /**
         * Checks the database, and then captures in the background whenever this node has the lock. Redis may be down.
         *
         * @throws DatabaseNotReadyException if the database is not set up for it
         * @throws SeawallException if the database cannot be reached
         * @throws IllegalStateException if Debezium's connector for the database is not on the class path
         */
        public ChangeCapture start() {
            if (database == null) {
                throw new IllegalArgumentException("No database is set. Call database(url, user, password).");
            }
            if (tracked == null && mappings.isEmpty()) {
                throw new IllegalArgumentException(
                        "No table is mapped, and no data source is tracked. Call map or track.");
            }
            CaptureSettings plan = new CaptureSettings(
                    seawall, name, database, List.copyOf(mappings), tracked, Map.copyOf(debezium), lease, interval);
            database.checkConnector();
            CatalogSnapshot catalog;
            try (Sql sql = new Sql(database)) {
                catalog = DatabaseLog.of(plan, sql).catalog();
            } catch (SQLException e) {
                throw new SeawallException("Cannot check " + database.url() + ": " + e.getMessage(), e);
            }
            List<Problem> problems = new ArrayList<>(catalog.hazards());
            problems.addAll(catalog.problems());
            if (!problems.isEmpty()) {
                throw new DatabaseNotReadyException(problems);
            }
            catalog.warnings().forEach(LOG::warn);
            return new ChangeCapture(plan);
        }
    }
}

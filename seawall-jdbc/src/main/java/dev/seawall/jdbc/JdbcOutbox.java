package dev.seawall.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import dev.seawall.jdbc.OutboxTable.NewRow;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * An outbox in a table of PostgreSQL, MySQL, MariaDB or H2. Each write stores its keys, tags and clears there, in its own
 * transaction, and they are deleted once Redis has confirmed them. Every node delivers what another has left behind.
 *
 * <pre>{@code
 * JdbcTransactions transactions = new JdbcTransactions(dataSource);
 * Seawall seawall = Seawall.builder()
 *         .redis(uri)
 *         .transactions(transactions)
 *         .outbox(JdbcOutbox.builder(transactions).build())
 *         .build();
 * }</pre>
 *
 * <p>An instance serves one node, which starts and closes it. A write that cannot be stored is refused with a
 * {@link SeawallException}, and its transaction must roll back.
 */
public final class JdbcOutbox implements Outbox {
    private static final Duration LONGEST_BETWEEN_DELETES = Duration.ofMillis(50);
    private static final Duration BETWEEN_LOG_PASSES = Duration.ofMillis(200);

    private final DataSource dataSource;
    private final Supplier<@Nullable Connection> held;
    private final @Nullable JdbcTransactions transactions;
    private final String tableName;
    private final boolean createSchema;
    private final boolean coverOutages;

    private final List<String> ownStatements;

    /** Set during {@link #recordOn}. */
    @SuppressWarnings("ThreadLocalUsage") // Outboxes in one JVM are independent.
    private final ThreadLocal<@Nullable Connection> committing = new ThreadLocal<>();

    /** Half the interval. A writer has one tick to delete its rows, and relays poll once per tick. */
    private final Duration tick;

    private final AtomicReference<@Nullable Parts> parts = new AtomicReference<>();

    private final CompletableFuture<Relay> startedRelay = new CompletableFuture<>();

    /** Each of them calls {@link #close} as it fails to start, which must not stop the owner's outbox. */
    private final AtomicInteger refusedNodes = new AtomicInteger();

    private record Parts(
            OutboxTable table,
            BatchWriter writer,
            WriteAheadRows writeAhead,
            Relay relay,
            @Nullable JdbcWriteLog log) {}

    private JdbcOutbox(Builder builder) {
        dataSource = builder.dataSource;
        Supplier<@Nullable Connection> ofThread = builder.held;
        held = () -> committing.get() != null ? committing.get() : ofThread.get();
        ownStatements = Stream.of("INSERT INTO %s (", "DELETE FROM %s WHERE ", "DELETE %s FROM ")
                .map(start -> start.replace("%s", builder.table))
                .toList();
        transactions = builder.transactions;
        tableName = builder.table;
        createSchema = builder.createSchema;
        coverOutages = builder.coverOutages;
        tick = builder.interval.dividedBy(2);
    }

    /** Begins an outbox that joins these transactions, which the node must be given too. */
    public static Builder builder(JdbcTransactions transactions) {
        Builder builder = builder(
                requireNonNull(transactions, "The transactions are null").dataSource());
        builder.transactions = transactions;
        return builder.connections(transactions::connection);
    }

    /**
     * Begins an outbox in the database of a pool, which must lead to the primary. Without {@link Builder#connections}, each
     * write's rows are committed by themselves, ahead of its change.
     */
    public static Builder builder(DataSource dataSource) {
        return new Builder(requireNonNull(dataSource, "The DataSource is null"));
    }

    @Override
    public void start(Seawall node, String namespace) {
        if (parts.get() != null) {
            throw refuseAnotherNode();
        }
        if (transactions != null && !transactions.isHookOf(node)) {
            throw new IllegalArgumentException(
                    "The outbox joins transactions that its node does not follow. Pass the same"
                            + " JdbcTransactions to Seawall.builder().transactions().");
        }
        OutboxTable table = OutboxTable.open(dataSource, tableName, namespace, createSchema);
        JdbcWriteLog log = coverOutages ? new JdbcWriteLog(table) : null;
        RowRemover remover = log == null ? table::remove : log::replace;
        BatchWriter writer = new BatchWriter(table, remover);
        WriteAheadRows writeAhead = new WriteAheadRows(table, writer, this::store, this::storeEnded, tick);
        Parts own = new Parts(table, writer, writeAhead, new Relay(table, remover, node), log);
        if (!parts.compareAndSet(null, own)) {
            throw refuseAnotherNode();
        }
        writer.start(Collections.min(List.of(LONGEST_BETWEEN_DELETES, tick.dividedBy(4))));
        own.writeAhead().start();
        own.relay().start(tick);
        startedRelay.complete(own.relay());
        if (log != null) {
            log.start(BETWEEN_LOG_PASSES);
        }
    }

    private IllegalStateException refuseAnotherNode() {
        refusedNodes.incrementAndGet();
        return new IllegalStateException("This outbox belongs to another node. Build one for each.");
    }

    @Override
    public Receipt record(List<Invalidation> invalidations) {
        Parts own = parts();
        Connection connection = held.get();
        try {
            if (connection == null || connection.getAutoCommit() || connection.isReadOnly()) {
                return await(announce(invalidations));
            }
            List<NewRow> rows = own.table().rowsFor(invalidations, tick);
            own.table().insert(connection, rows);
            return (committed, confirmed) -> {
                // A transaction whose outcome is unknown may yet commit, after the invalidation. A relay then delivers
                // its rows.
                if (committed && confirmed) {
                    own.writer().discard(rows);
                } else if (!committed && own.log() != null) {
                    // The rows may be gone, though the write changed something that no rollback undoes.
                    own.log().appendSoon(invalidations);
                }
                return completedFuture(null);
            };
        } catch (SQLException e) {
            SeawallException refusal = own.writer().failureToStore(e);
            if (transactions != null) {
                transactions.forbidCommit(refusal);
            }
            throw refusal;
        }
    }

    @Override
    public @Nullable Receipt recordOn(AutoCloseable connection, List<Invalidation> invalidations) {
        if (!(connection instanceof Connection jdbc) || !parts().table().isReachedBy(jdbc)) {
            return null;
        }
        committing.set(jdbc);
        try {
            return record(invalidations);
        } finally {
            committing.remove();
        }
    }

    @Override
    public boolean isOwnStatement(String sql) {
        for (String start : ownStatements) {
            if (sql.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public CompletableFuture<Receipt> announce(List<Invalidation> invalidations) {
        return parts().writeAhead().announce(invalidations, storeWait());
    }

    @Override
    public Receipt keep(List<Invalidation> invalidations) {
        StoreWait storeWait = storeWait();
        return (committed, confirmed) -> storeWait.with(storeEnded(invalidations, confirmed));
    }

    @Override
    public @Nullable WriteLog writeLog() {
        return coverOutages ? new StartedLog() : null;
    }

    @Override
    public CompletableFuture<Void> catchUp() {
        return startedRelay.thenCompose(Relay::catchUp);
    }

    @Override
    public long backlog() {
        return lastBacklog().rows();
    }

    @Override
    public Duration backlogAge() {
        return lastBacklog().age();
    }

    @Override
    public void close() {
        Parts own = parts.get();
        if (own != null && refusedNodes.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
            own.relay().stop();
            own.writeAhead().stop();
            own.writer().stop();
            if (own.log() != null) {
                own.log().stop();
            }
        }
    }

    /** Stores what others must learn of a write that has ended, and has no rows. */
    private CompletableFuture<Void> storeEnded(List<Invalidation> invalidations, boolean confirmed) {
        if (invalidations.isEmpty()) {
            return completedFuture(null);
        }
        Parts own = parts();
        JdbcWriteLog log = own.log();
        if (confirmed) {
            return log == null ? completedFuture(null) : log.append(invalidations, this::store);
        }
        List<NewRow> rows = own.table().rowsFor(LargeWrites.shorten(invalidations), tick);
        return store(rows).whenComplete((stored, failure) -> {
            // Nodes that poll the table take a key with no row for unchanged.
            if (failure != null && log != null) {
                log.retry(rows);
            }
        });
    }

    /** A caller that holds a connection uses it if it can, since waiting for a second could deadlock a small pool. */
    private CompletableFuture<Void> store(List<NewRow> rows) {
        Parts own = parts();
        Connection connection = held.get();
        try {
            if (connection == null || !connection.getAutoCommit() || connection.isReadOnly()) {
                return own.writer().insert(rows);
            }
            own.table().insert(connection, rows);
            return completedFuture(null);
        } catch (SQLException e) {
            return failedFuture(own.writer().failureToStore(e));
        }
    }

    private StoreWait storeWait() {
        return held.get() == null ? StoreWait.FULL : StoreWait.BRIEF;
    }

    private OutboxTable.Backlog lastBacklog() {
        Parts own = parts.get();
        return own == null ? OutboxTable.Backlog.NONE : own.relay().backlog();
    }

    private Parts parts() {
        return requireNonNull(parts.get(), "The outbox has not started. Pass it to Seawall.builder().outbox().");
    }

    private static Receipt await(CompletableFuture<Receipt> stored) {
        try {
            return stored.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** The node asks for its log before it starts the outbox. */
    private final class StartedLog implements WriteLog {
        @Override
        public CompletableFuture<List<Row>> poll() {
            return requireNonNull(parts().log()).poll();
        }

        @Override
        public void suspend(@Nullable String cache) {
            Parts own = parts.get();
            if (own != null) {
                requireNonNull(own.log()).suspend(cache);
            }
        }
    }

    /** The settings of an outbox. A bad one is refused at once with an {@link IllegalArgumentException}. */
    public static final class Builder {
        private static final Pattern TABLE = Pattern.compile("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,58}");
        private static final Duration SHORTEST = Duration.ofMillis(100);
        private static final Duration LONGEST = Duration.ofMinutes(10);

        private final DataSource dataSource;
        private Supplier<@Nullable Connection> held = () -> null;
        private @Nullable JdbcTransactions transactions;
        private String table = Dialect.DEFAULT_TABLE;
        private Duration interval = Duration.ofSeconds(1);
        private boolean createSchema;
        private boolean coverOutages;

        private Builder(DataSource dataSource) {
            this.dataSource = dataSource;
        }

        /**
         * Tells the outbox how to join the application's transactions. The function returns the connection to the outbox's
         * database that the calling thread holds, or null. It is called on any thread, and must not open a connection.
         */
        public Builder connections(Supplier<@Nullable Connection> ofThisThread) {
            held = requireNonNull(ofThisThread, "The function for connections is null");
            return this;
        }

        /** Names the table, with its schema if need be. The default is {@code seawall_outbox}. */
        public Builder table(String name) {
            if (name == null || !TABLE.matcher(name).matches()) {
                throw new IllegalArgumentException("The outbox's table is '" + name
                        + "'. Use up to 59 letters, digits and underscores, after a schema and a dot if need be.");
            }
            table = name;
            return this;
        }

        /**
         * Sets how soon after its commit a row that its writer did not deliver is taken up by another node. Each node reads
         * the table twice in that time. The default is 1 second.
         */
        public Builder interval(Duration interval) {
            if (interval == null || interval.compareTo(SHORTEST) < 0 || interval.compareTo(LONGEST) > 0) {
                throw new IllegalArgumentException(
                        "The outbox's interval is " + interval + ". Set it between 100 ms and 10 minutes.");
            }
            this.interval = interval;
            return this;
        }

        /** Creates the table as the node starts, if it is missing. By default a missing table stops the start. */
        public Builder createSchema() {
            createSchema = true;
            return this;
        }

        /**
         * Keeps the local entries of BOUNDED caches current while Redis is away, by polling the table for the writes of other
         * nodes. It takes effect once every live node of the namespace has it. Each write then stays in the table for five
         * seconds, and an {@code invalidate} outside a transaction waits for a commit of its own.
         */
        public Builder coverOutages() {
            coverOutages = true;
            return this;
        }

        /** Returns the outbox. It touches the database only when its node starts. */
        public JdbcOutbox build() {
            return new JdbcOutbox(this);
        }
    }
}

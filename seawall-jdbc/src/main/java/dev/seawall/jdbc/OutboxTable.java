package dev.seawall.jdbc;

import static java.util.Collections.nCopies;

import dev.seawall.Invalidation;
import dev.seawall.Outbox.WriteLog;
import dev.seawall.SeawallException;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One namespace's rows of the outbox. Rows never change, and an id says nothing of their order. The outbox's own statements
 * each commit by themselves, so a node that is paused holds no lock.
 */
final class OutboxTable {
    /** Rows in one statement. */
    static final int PAGE = 500;

    private static final String COLUMNS = "id, format, namespace, kind, name, key_text, stored_at, due_at";

    private final OwnConnections connections;
    private final Dialect dialect;
    private final String name;
    private final String namespace;
    private final String due;
    private final List<@Nullable String> login;

    /** Counts from a random point, so that the ids of nodes do not collide and an insert needs no reply. */
    private final AtomicLong ids = new AtomicLong(new SecureRandom().nextLong() >>> 2);

    /** What a row is for. Relays, those of 0.1.0 too, take only pending rows. */
    enum Format {
        /** An invalidation that Redis has yet to confirm. */
        PENDING(1),
        /** One that Redis has, for the nodes that cannot reach it. */
        LOGGED(2),
        /** Until it is due, the table vouches for no entry of its cache. */
        SUSPENSION(3);

        final int number;

        Format(int number) {
            this.number = number;
        }
    }

    /** A row to store, which relays leave alone for a while. With no invalidation, it stands for every cache. */
    record NewRow(long id, Format format, @Nullable Invalidation invalidation, Duration dueIn) {}

    /** A row of any format, with its time on the database's clock. */
    record Listed(WriteLog.Row row, boolean pending, long dueAt) {}

    /** Some rows, and how many others were only counted. */
    record Listing(List<Listed> rows, long omitted) {}

    /** A row that was read. Its invalidation is null if Seawall cannot have written it. */
    record Row(long id, @Nullable Invalidation invalidation) {}

    record Backlog(long rows, Duration age) {
        static final Backlog NONE = new Backlog(0, Duration.ZERO);
    }

    private OutboxTable(
            OwnConnections connections, Dialect dialect, String name, String namespace, List<@Nullable String> login) {
        this.login = login;
        this.connections = connections;
        this.dialect = dialect;
        this.name = name;
        this.namespace = namespace;
        due = " FROM %s WHERE namespace = ? AND due_at <= %s AND format = %s"
                .formatted(name, dialect.now, Format.PENDING.number);
    }

    /** Throws {@link SeawallException} unless the table is there or may be created, and can be changed. */
    static OutboxTable open(DataSource dataSource, String name, String namespace, boolean create) {
        OwnConnections connections = new OwnConnections(dataSource);
        try {
            return connections.autoCommitted(connection -> {
                OutboxTable table =
                        new OutboxTable(connections, Dialect.of(connection), name, namespace, loginOf(connection));
                table.ensureExists(connection, create);
                table.ensureWritable(connection);
                return table;
            });
        } catch (SQLException e) {
            throw new SeawallException("The outbox cannot reach its database: " + e.getMessage(), e);
        }
    }

    /** Returns whether a connection has the URL and the user of the outbox's own. */
    boolean isReachedBy(Connection connection) {
        try {
            return login.equals(loginOf(connection));
        } catch (SQLException broken) {
            return false;
        }
    }

    private static List<@Nullable String> loginOf(Connection connection) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        return Arrays.asList(about.getURL(), about.getUserName());
    }

    private void ensureExists(Connection connection, boolean create) {
        String probe = "SELECT " + COLUMNS + " FROM " + name + " WHERE 1 = 0";
        // Not IF NOT EXISTS alone: PostgreSQL would still lock the table against writers, to look for the index.
        SQLException missing = attempt(connection, List.of(probe));
        if (missing == null) {
            return;
        }
        if (!create) {
            throw new SeawallException(
                    "The outbox cannot read the table " + name + ". Create it from " + dialect.schemaResource()
                            + " in seawall-jdbc, or turn on createSchema (in Spring, seawall.outbox.create-schema). "
                            + missing.getMessage(),
                    missing);
        }
        // This can fail because another node is creating it too.
        SQLException refused = attempt(connection, dialect.schema(name));
        SQLException stillMissing = attempt(connection, List.of(probe));
        if (stillMissing != null) {
            SQLException cause = refused != null ? refused : stillMissing;
            throw new SeawallException("The outbox cannot create the table " + name + ". " + cause.getMessage(), cause);
        }
    }

    /** A relay that cannot delete would deliver the newest rows for ever, and never reach the others. */
    private void ensureWritable(Connection connection) {
        String nothing = " FROM " + name + " WHERE 1 = 0";
        String insert = "INSERT INTO " + name + " (" + COLUMNS + ") SELECT " + COLUMNS + nothing;
        SQLException refused = attempt(connection, List.of(insert, "DELETE" + nothing));
        if (refused != null) {
            throw new SeawallException(
                    "The outbox cannot change the table " + name + ". Grant INSERT and DELETE on it, and connect to the"
                            + " primary. " + refused.getMessage(),
                    refused);
        }
    }

    private @Nullable SQLException attempt(Connection connection, List<String> statements) {
        try (Statement statement = connection.createStatement()) {
            dialect.setDeadline(statement);
            for (String sql : statements) {
                statement.execute(sql);
            }
            return null;
        } catch (SQLException failure) {
            return failure;
        }
    }

    List<NewRow> rowsFor(List<Invalidation> invalidations, Duration dueIn) {
        return rowsFor(Format.PENDING, invalidations, dueIn);
    }

    List<NewRow> rowsFor(Format format, List<? extends @Nullable Invalidation> invalidations, Duration dueIn) {
        return invalidations.stream()
                .map(invalidation -> new NewRow(ids.incrementAndGet(), format, invalidation, dueIn))
                .toList();
    }

    NewRow withNewId(NewRow row) {
        return new NewRow(ids.incrementAndGet(), row.format(), row.invalidation(), row.dueIn());
    }

    /** Inserts through the application's connection, inside its transaction and under its time-outs. */
    void insert(Connection connection, List<NewRow> rows) throws SQLException {
        insert(connection, rows, false);
    }

    void insert(List<NewRow> rows) throws SQLException {
        connections.autoCommitted(connection -> insert(connection, rows, true));
    }

    private int insert(Connection connection, List<NewRow> rows, boolean own) throws SQLException {
        String values = "(?, ?, ?, ?, ?, ?, %1$s, %1$s + ?)".formatted(dialect.now);
        int inserted = 0;
        for (List<NewRow> page : pagesOf(rows)) {
            String sql = "INSERT INTO " + name + " (" + COLUMNS + ") VALUES "
                    + String.join(", ", nCopies(page.size(), values));
            try (PreparedStatement insert = connection.prepareStatement(sql)) {
                if (own) {
                    dialect.setDeadline(insert);
                }
                int parameter = 0;
                for (NewRow row : page) {
                    Invalidation stale = row.invalidation();
                    insert.setLong(++parameter, row.id());
                    insert.setInt(++parameter, row.format().number);
                    insert.setString(++parameter, namespace);
                    insert.setString(++parameter, (stale == null ? Invalidation.Kind.CACHE : stale.kind()).name());
                    insert.setString(++parameter, stale == null ? "" : stale.name());
                    insert.setString(++parameter, stale == null ? null : stale.keyText());
                    insert.setLong(++parameter, row.dueIn().toMillis());
                }
                inserted += insert.executeUpdate();
            }
        }
        return inserted;
    }

    void remove(List<Row> rows) throws SQLException {
        delete(rows.stream().map(Row::id).toList());
    }

    void delete(List<Long> rowIds) throws SQLException {
        // In one order on every node, so that two deletes do not deadlock.
        for (List<Long> page : pagesOf(rowIds.stream().sorted().toList())) {
            String sql = dialect.delete(name, page.size());
            connections.readCommitted(connection -> {
                try (PreparedStatement delete = connection.prepareStatement(sql)) {
                    dialect.setDeadline(delete);
                    for (int i = 0; i < page.size(); i++) {
                        delete.setLong(i + 1, page.get(i));
                    }
                    return delete.executeUpdate();
                }
            });
        }
    }

    /** Returns a page of the committed rows that are due. The newest come first, so that a backlog does not delay them. */
    List<Row> due(int skipped) throws SQLException {
        String sql =
                "SELECT id, kind, name, key_text" + due + " ORDER BY due_at DESC LIMIT " + PAGE + " OFFSET " + skipped;
        return query(sql, found -> {
            List<Row> rows = new ArrayList<>();
            while (found.next()) {
                rows.add(new Row(found.getLong(1), invalidationIn(found)));
            }
            return rows;
        });
    }

    Backlog backlog() throws SQLException {
        return query("SELECT COUNT(*), " + dialect.now + " - MIN(stored_at)" + due, found -> {
            found.next();
            return new Backlog(found.getLong(1), Duration.ofMillis(Math.max(0, found.getLong(2))));
        });
    }

    /** Lists the committed rows in one snapshot. Pending ones that were due by the cut are only counted. */
    Listing list(long cut, int limit) throws SQLException {
        String sql = """
                SELECT id, kind, name, key_text, format, due_at, %2$s FROM %1$s
                WHERE namespace = ? AND format <= %4$s AND (format <> %3$s OR due_at > ?)
                UNION ALL
                SELECT COUNT(*), NULL, NULL, NULL, 0, 0, 0 FROM %1$s WHERE namespace = ? AND format = %3$s AND due_at <= ?
                LIMIT %5$s""".formatted(name, dialect.now, Format.PENDING.number, Format.SUSPENSION.number, limit);
        return query(sql, List.of(namespace, cut, namespace, cut), found -> {
            List<Listed> rows = new ArrayList<>();
            long omitted = -1;
            while (found.next()) {
                int format = found.getInt(5);
                long dueAt = found.getLong(6);
                if (found.getString(2) == null) {
                    omitted = found.getLong(1);
                } else {
                    // A pending row may have been committed ahead of its change, which then comes before the row is
                    // due.
                    boolean open = format != Format.LOGGED.number && dueAt > found.getLong(7);
                    WriteLog.Row row = new WriteLog.Row(found.getLong(1), invalidationIn(found), open);
                    rows.add(new Listed(row, format == Format.PENDING.number, dueAt));
                }
            }
            return new Listing(rows, omitted);
        });
    }

    /** Returns the ids of logged rows and suspensions that are due, and that their node has not deleted. */
    List<Long> abandoned(int limit) throws SQLException {
        String sql = "SELECT id FROM %s WHERE namespace = ? AND due_at <= %s AND format IN (%s, %s) LIMIT %s"
                .formatted(name, dialect.now, Format.LOGGED.number, Format.SUSPENSION.number, limit);
        return query(sql, found -> {
            List<Long> rowIds = new ArrayList<>();
            while (found.next()) {
                rowIds.add(found.getLong(1));
            }
            return rowIds;
        });
    }

    @Override
    public String toString() {
        return name;
    }

    private static @Nullable Invalidation invalidationIn(ResultSet row) throws SQLException {
        try {
            return new Invalidation(Invalidation.Kind.valueOf(row.getString(2)), row.getString(3), row.getString(4));
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    private interface Reader<T> {
        T read(ResultSet rows) throws SQLException;
    }

    private <T> T query(String sql, Reader<T> reader) throws SQLException {
        return query(sql, List.of(namespace), reader);
    }

    private <T> T query(String sql, List<?> parameters, Reader<T> reader) throws SQLException {
        return connections.readCommitted(connection -> {
            try (PreparedStatement select = connection.prepareStatement(sql)) {
                dialect.setDeadline(select);
                for (int i = 0; i < parameters.size(); i++) {
                    select.setObject(i + 1, parameters.get(i));
                }
                try (ResultSet rows = select.executeQuery()) {
                    return reader.read(rows);
                }
            }
        });
    }

    private static <T> List<List<T>> pagesOf(List<T> items) {
        List<List<T>> pages = new ArrayList<>();
        for (int first = 0; first < items.size(); first += PAGE) {
            pages.add(items.subList(first, Math.min(items.size(), first + PAGE)));
        }
        return pages;
    }
}

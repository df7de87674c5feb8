package dev.seawall.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.seawall.HeldLock;
import dev.seawall.SeawallException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row that remembers the largest {@linkplain HeldLock#fencingToken() fencing token} that has touched it, in a
 * {@code BIGINT} column, so that the database refuses a former holder of the lock. It is immutable.
 *
 * <pre>{@code
 * FencedRow row = FencedRow.of("stock", "fence", Map.of("id", 42));
 * row.claim(connection, held.fencingToken());
 * int quantity = readQuantity(connection);
 * row.update(connection, held.fencingToken(), Map.of("quantity", quantity - 1));
 * }</pre>
 *
 * <p>Guard each row with one lock: the tokens of different locks do not compare. Statements run on the given connection,
 * inside its transaction if it has one.
 */
public final class FencedRow {
    private static final String PART = "(?:[\\p{L}_][\\p{L}\\p{N}_$]*|\"[\\p{L}\\p{N}_$ -]+\"|`[\\p{L}\\p{N}_$ -]+`)";
    private static final Pattern COLUMN = Pattern.compile(PART);
    private static final Pattern TABLE = Pattern.compile(PART + "(?:\\." + PART + "){0,2}");
    private static final String NO_DATA = "02000";

    private final String table;
    private final String tokenColumn;
    private final Map<String, Object> key;
    private final String keyCondition;

    private FencedRow(String table, String tokenColumn, Map<String, Object> key) {
        this.table = table;
        this.tokenColumn = tokenColumn;
        this.key = key;
        keyCondition = key.keySet().stream().map(column -> column + " = ?").collect(joining(" AND "));
    }

    /**
     * Names a row. Names are written as in SQL, with the database's own quotes where it needs them.
     *
     * @param tokenColumn a {@code BIGINT} column, null or 0 in a row that no holder has touched
     * @param key the columns and values of the row's primary key, or of another unique one
     * @throws IllegalArgumentException if a name is not an SQL identifier, or the key is empty or has a null
     */
    public static FencedRow of(String table, String tokenColumn, Map<String, ?> key) {
        if (requireNonNull(key, "The key is null").isEmpty()) {
            throw new IllegalArgumentException("The key is empty. Name the row, as in Map.of(\"id\", 42).");
        }
        Map<String, Object> ordered = new TreeMap<>();
        key.forEach((column, value) -> {
            if (value == null) {
                throw new IllegalArgumentException("The key's " + column + " is null, which matches no row.");
            }
            ordered.put(checked(COLUMN, column), value);
        });
        return new FencedRow(checked(TABLE, table), checked(COLUMN, tokenColumn), ordered);
    }

    /**
     * Shuts out former holders. Call it before reading what an update will depend on, or a former holder's write can
     * land between the two. Inside a transaction it also locks the row, so that the statements after it are fenced too.
     *
     * @throws StaleTokenException if a later holder has touched the row
     * @throws SQLException with SQLState {@code 02000} if there is no such row
     */
    public void claim(Connection connection, long token) throws SQLException {
        update(connection, token, Map.of());
    }

    /**
     * Sets columns of the row, and its token, in one statement.
     *
     * @throws StaleTokenException if a later holder has touched the row; nothing has changed
     * @throws SQLException with SQLState {@code 02000} if there is no such row
     */
    public void update(Connection connection, long token, Map<String, ? extends @Nullable Object> values)
            throws SQLException {
        requireNonNull(connection, "The connection is null");
        if (token <= 0) {
            throw new IllegalArgumentException("The token is " + token + ". Pass HeldLock.fencingToken().");
        }
        StringBuilder sql = new StringBuilder("UPDATE " + table + " SET ");
        List<@Nullable Object> parameters = new ArrayList<>();
        requireNonNull(values, "The values are null").forEach((column, value) -> {
            if (checked(COLUMN, column).equalsIgnoreCase(tokenColumn)) {
                throw new IllegalArgumentException("The values include " + column + ", which is set to the token.");
            }
            sql.append(column).append(" = ?, ");
            parameters.add(value);
        });
        sql.append("%s = ? WHERE %s AND COALESCE(%s, 0) <= ?".formatted(tokenColumn, keyCondition, tokenColumn));
        parameters.add(token);
        parameters.addAll(key.values());
        parameters.add(token);
        try (PreparedStatement update = connection.prepareStatement(sql.toString())) {
            bind(update, parameters);
            if (update.executeUpdate() == 0) {
                explainNoChange(connection, token);
            }
        }
    }

    /** Returns if the row had these values already, which MariaDB can be set to count as no row. */
    private void explainNoChange(Connection connection, long token) throws SQLException {
        // A locking read, because a plain one could come from a snapshot older than the later holder's write.
        String sql = "SELECT %s FROM %s WHERE %s FOR UPDATE".formatted(tokenColumn, table, keyCondition);
        try (PreparedStatement select = connection.prepareStatement(sql)) {
            bind(select, new ArrayList<>(key.values()));
            try (ResultSet row = select.executeQuery()) {
                long stored = row.next() ? row.getLong(1) : 0;
                if (stored > token) {
                    throw new StaleTokenException("A row of " + table + " has seen the token " + stored
                            + ", so the lock with the token " + token + " has passed to another holder");
                }
                // A smaller token is that of a row which was inserted after the update looked for it.
                if (stored < token) {
                    throw new SQLException(table + " has no row with the given " + key.keySet(), NO_DATA);
                }
            }
        }
    }

    private static void bind(PreparedStatement statement, List<@Nullable Object> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
    }

    private static String checked(Pattern form, @Nullable String name) {
        if (name == null || !form.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is not the name of a table or a column. Use letters,"
                    + " digits and underscores, inside the database's quotes if it needs them.");
        }
        return name;
    }

    /** The database refused a write, because a later holder of the lock has touched the row. */
    public static final class StaleTokenException extends SeawallException {
        private static final long serialVersionUID = 1L;

        /** Creates an exception whose message gives both tokens. */
        public StaleTokenException(String message) {
            super(message);
        }
    }
}

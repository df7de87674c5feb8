package dev.seawall.chaos.node;

import static java.util.Collections.nCopies;

import dev.seawall.chaos.history.TestCache;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Set;

/** The SQL of the tracked caches. Nothing but these statements tells Seawall what was read and what has changed. */
final class TrackedRows {
    static final String UPDATE = """
            with changed as (
              update tracked set version = version + 1, origin = ? where id = ? returning id, version, origin)
            insert into versions select id, version, origin from changed returning version""";

    private TrackedRows() {}

    /** Most rows are read by their primary key, some by a column that no write names, and some in a way that bounds no rows. */
    static PreparedStatement select(Connection connection, Set<Integer> keys) throws SQLException {
        int first = keys.iterator().next();
        String column = switch ((first - TestCache.of(first).key(0)) % 8) {
            case 2 -> "code";
            case 3 -> "id + 0";
            default -> "id";
        };
        PreparedStatement select = connection.prepareStatement("select id, version, origin from tracked where " + column
                + " in (" + String.join(", ", nCopies(keys.size(), "?")) + ")");
        int parameter = 0;
        for (int key : keys) {
            select.setInt(++parameter, key);
        }
        return select;
    }

    /** Lets a write stand still between its marks and its invalidation, which both happen within the tracked commit. */
    static Connection committingBy(Runnable commit, Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                TrackedRows.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("commit")) {
                        commit.run();
                        return null;
                    }
                    try {
                        return method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}

package dev.seawall.sql.internal.jdbc;

import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Dialect;
import dev.seawall.sql.internal.Plan;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Learns the keys that an insert generated. Without them, it would invalidate every entry that was read by that key column. */
final class GeneratedKeys {
    /** Who asked the driver for the keys. */
    enum Asker {
        NOBODY,
        APPLICATION,
        TRACKING;

        /** Takes the arguments of a call that prepares or executes a text. */
        static Asker of(Object[] arguments) {
            boolean asks =
                    arguments.length == 2 && arguments[1] != null && !arguments[1].equals(Statement.NO_GENERATED_KEYS);
            return asks ? APPLICATION : NOBODY;
        }
    }

    private @Nullable ResultSet advanced;

    /** Returns the column to ask for on behalf of an application that does not, or null. */
    static @Nullable String columnToAskFor(Session session, String sql, Plan plan) {
        // PostgreSQL's driver would take the statement's own result for the keys.
        return areNeeded(session, plan) && !sql.toLowerCase(Locale.ROOT).contains("returning")
                ? plan.generatedKeyColumn()
                : null;
    }

    static boolean areNeeded(Session session, Plan plan) {
        SqlTracking node = plan.generatedKeyColumn() == null ? null : session.database.nodeForWrites();
        return node != null && plan.needsGeneratedKeys(node.knownWatches());
    }

    /** Returns the keys, or null. Of those that the application asked for it reads only the first, which it can give back. */
    @Nullable
    List<Object> read(Session session, Statement statement, Asker asker, String column) {
        try {
            ResultSet rows = statement.getGeneratedKeys();
            // MySQL has only one, under a name of its own.
            int index = session.origin().dialect() == Dialect.MYSQL ? 1 : rows.findColumn(column);
            List<Object> keys = new ArrayList<>();
            while ((keys.isEmpty() || asker == Asker.TRACKING) && rows.next()) {
                advanced = asker == Asker.APPLICATION ? rows : null;
                keys.add(rows.getObject(index));
            }
            return keys;
        } catch (SQLException | RuntimeException notAmongThem) {
            return null;
        }
    }

    /** Returns, once, whether the driver has handed out again the result set whose first row was read. */
    @SuppressWarnings("ReferenceEquality") // Some drivers make a new one for each call.
    boolean takeAdvance(ResultSet rows) {
        boolean isSame = rows == advanced;
        if (isSame) {
            advanced = null;
        }
        return isSame;
    }
}

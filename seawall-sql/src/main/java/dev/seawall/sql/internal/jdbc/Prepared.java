package dev.seawall.sql.internal.jdbc;

import dev.seawall.sql.internal.Plan;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What was known of a text when it was prepared. It only saves work: a value that was not recorded counts as any value.
 *
 * @param isHarmless whether it was a plain query
 * @param needsValues whether to record its parameters outside a load too
 * @param keyColumn the generated column that the driver should report, or null
 */
record Prepared(
        String sql,
        boolean isHarmless,
        boolean needsValues,
        @Nullable String keyColumn) {
    static Prepared of(Session session, String sql) throws SQLException {
        if (session.isHarmless(sql)) {
            return new Prepared(sql, true, false, null);
        }
        // The driver has its own error for a text that is null.
        Plan plan = sql == null || session.database.ownTracker() == null
                ? null
                : session.plan(sql, session.schemaVersion());
        return plan == null
                ? unknown(sql)
                : new Prepared(
                        sql,
                        false,
                        session.database.needsValues(plan),
                        GeneratedKeys.columnToAskFor(session, sql, plan));
    }

    static Prepared unknown(String sql) {
        return new Prepared(sql, false, true, null);
    }
}

package dev.seawall.sql.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Dialect;
import dev.seawall.sql.internal.Effect;
import dev.seawall.sql.internal.Plan;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import net.ttddyy.dsproxy.QueryInfo;
import net.ttddyy.dsproxy.proxy.ParameterSetOperation;
import org.jspecify.annotations.Nullable;

/** One call that executes a text or a batch, and does more than read outside a load. */
final class Execution {
    private final Session session;
    private final Commits commits;
    private final Statement statement;
    private final GeneratedKeys.Asker asker;
    private final int schemaVersion;
    private final List<Plan> plans = new ArrayList<>(1);

    /** An insert whose rows are added once their keys are known. */
    private record Insert(EarlyWrites.Text text, Plan plan, List<List<@Nullable Object>> rows) {}

    private @Nullable Insert insert;
    private boolean hasOwnTransaction;
    private boolean mayCommit;

    Execution(Session session, Statement statement, GeneratedKeys.Asker asker, int schemaVersion) {
        this.session = session;
        this.statement = statement;
        this.asker = asker;
        this.schemaVersion = schemaVersion;
        commits = session.commits;
    }

    /** An exception keeps the statement from running. */
    void before(List<QueryInfo> queries, boolean isBatch, SqlTracking.@Nullable Load load) throws SQLException {
        commits.ensureOpen();
        for (QueryInfo query : queries) {
            String sql = query.getQuery();
            Plan plan = planAfterOthers(sql);
            List<List<@Nullable Object>> rows = rowsOf(query);
            if (load != null) {
                session.report(load, sql, plan, rows.get(0));
            }
            if (plan == null) {
                continue;
            }
            plans.add(plan);
            session.noteSettings(sql, plan);
            if (plan.effects().contains(Effect.WRITE)) {
                EarlyWrites.Text text = new EarlyWrites.Text(session.origin(), sql);
                if (queries.size() == 1 && canAwaitKeys(plan, isBatch)) {
                    insert = new Insert(text, plan, rows);
                } else {
                    rows.forEach(row -> commits.add(text, plan, row, null));
                }
            }
        }
        commits.noteStatement();
        if (insert != null && commits.autoCommits()) {
            // The marks need the key, and must come before the commit.
            session.connection.setAutoCommit(false);
            hasOwnTransaction = true;
        } else if (!plans.isEmpty()) {
            mayCommit = commits.beforeStatements(plans);
        }
    }

    void after(@Nullable Throwable failure, GeneratedKeys keys) throws Throwable {
        boolean succeeded = failure == null;
        if (insert != null) {
            add(insert, succeeded ? keys.read(session, statement, asker, keyColumn(insert)) : null);
        }
        if (hasOwnTransaction) {
            endOwnTransaction(succeeded);
        } else if (!plans.isEmpty()) {
            commits.afterStatements(plans, mayCommit, failure, !succeeded || !mayCommit || !mayBeStreaming());
        }
    }

    /** A batch is planned before any of it has run, so it cannot follow its own change of the schema. */
    private @Nullable Plan planAfterOthers(String sql) throws SQLException {
        Plan plan = session.plan(sql, schemaVersion);
        if (plan != null
                && !plans.isEmpty()
                && plans.get(plans.size() - 1).effects().contains(Effect.SCHEMA)) {
            commits.add(null, requireNonNull(session.anything("its batch changes the schema")), List.of(), null);
        }
        return plan;
    }

    private boolean canAwaitKeys(Plan plan, boolean isBatch) throws SQLException {
        if (asker == GeneratedKeys.Asker.NOBODY
                || plan.touchesAnything() != null
                || !GeneratedKeys.areNeeded(session, plan)) {
            return false;
        }
        // A transaction of our own would make a batch atomic.
        return commits.autoCommits() ? !isBatch : commits.awaitsCommit();
    }

    private void add(Insert insert, @Nullable List<Object> keys) {
        int count = insert.rows().size();
        for (int i = 0; i < count; i++) {
            List<Object> own = keys == null || count == 1 ? keys : keys.size() == count ? keys.subList(i, i + 1) : null;
            commits.add(insert.text(), insert.plan(), insert.rows().get(i), own);
        }
    }

    @SuppressWarnings("try") // The resource keeps a second failure from hiding the first.
    private void endOwnTransaction(boolean succeeded) throws Throwable {
        try (AutoCloseable restored = this::restoreAutoCommit) {
            if (succeeded) {
                commits.commit(() -> {
                    session.connection.commit();
                    return null;
                });
            }
        }
    }

    private void restoreAutoCommit() throws SQLException {
        if (commits.hasOpenWrite()) {
            commits.rollback();
        }
        session.connection.setAutoCommit(true);
    }

    /** MySQL's drivers can return the first rows while a procedure or a query that writes goes on. */
    private boolean mayBeStreaming() {
        try {
            return plans.get(0).effects().contains(Effect.READ)
                    && session.origin().dialect() == Dialect.MYSQL
                    && statement.getFetchSize() != 0;
        } catch (SQLException closed) {
            return true;
        }
    }

    private static String keyColumn(Insert insert) {
        return requireNonNull(insert.plan().generatedKeyColumn());
    }

    private static List<List<@Nullable Object>> rowsOf(QueryInfo query) {
        List<List<@Nullable Object>> rows = new ArrayList<>(1);
        for (List<ParameterSetOperation> calls : query.getParametersList()) {
            rows.add(Parameters.of(calls));
        }
        if (rows.isEmpty()) {
            rows.add(List.of());
        }
        return rows;
    }
}

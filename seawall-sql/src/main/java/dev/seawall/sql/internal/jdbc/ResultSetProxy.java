package dev.seawall.sql.internal.jdbc;

import dev.seawall.sql.internal.Plan;
import java.lang.reflect.Method;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sees the writes of an updatable result set, and keeps the driver's statement from leaking. */
final class ResultSetProxy extends JdbcProxy<ResultSet> {
    private final Connection connection;
    private final @Nullable Statement statement;

    /** Whether {@link GeneratedKeys} has moved to the first row already. */
    private boolean isOneRowAhead;

    private ResultSetProxy(
            Session session,
            Connection connection,
            @Nullable Statement statement,
            ResultSet target,
            boolean isOneRowAhead) {
        super(session, target);
        this.connection = connection;
        this.statement = statement;
        this.isOneRowAhead = isOneRowAhead;
    }

    static ResultSet of(
            Session session,
            Connection connection,
            @Nullable Statement statement,
            ResultSet target,
            boolean isOneRowAhead) {
        return new ResultSetProxy(session, connection, statement, target, isOneRowAhead).as(ResultSet.class);
    }

    @Override
    @Nullable
    Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "next" -> {
                boolean isThere = isOneRowAhead;
                isOneRowAhead = false;
                yield isThere || target.next();
            }
            case "isBeforeFirst" -> isOneRowAhead || target.isBeforeFirst();
            case "first", "last", "absolute", "beforeFirst", "afterLast" -> {
                isOneRowAhead = false;
                yield proceed(method, arguments);
            }
            case "getStatement" -> {
                Statement own = target.getStatement();
                yield statement != null || own == null ? statement : StatementProxy.plain(session, connection, own);
            }
            case "insertRow", "updateRow", "deleteRow" -> write(method, arguments);
            case "getBlob", "getClob", "getObject" -> {
                Object value = proceed(method, arguments);
                if (value instanceof Blob || value instanceof Clob) {
                    session.noteLargeObject();
                }
                yield value;
            }
            default -> proceed(method, arguments);
        };
    }

    private @Nullable Object write(Method method, Object[] arguments) throws Throwable {
        Plan plan = session.anything("it goes through an updatable result set");
        if (plan == null) {
            return proceed(method, arguments);
        }
        Throwable failure = null;
        session.commits.ensureOpen();
        session.commits.add(null, plan, List.of(), null);
        boolean mayCommit = session.commits.beforeStatements(List.of(plan));
        try {
            return proceed(method, arguments);
        } catch (Throwable thrown) {
            failure = thrown;
            throw thrown;
        } finally {
            session.commits.afterStatements(List.of(plan), mayCommit, failure, /* isOver= */ true);
        }
    }
}

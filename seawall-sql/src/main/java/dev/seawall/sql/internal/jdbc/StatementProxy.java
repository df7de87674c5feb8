package dev.seawall.sql.internal.jdbc;

import dev.seawall.SqlTracking;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import net.ttddyy.dsproxy.ConnectionInfo;
import net.ttddyy.dsproxy.ExecutionInfo;
import net.ttddyy.dsproxy.QueryInfo;
import net.ttddyy.dsproxy.StatementType;
import net.ttddyy.dsproxy.listener.QueryExecutionListener;
import net.ttddyy.dsproxy.proxy.ProxyConfig;
import net.ttddyy.dsproxy.proxy.StatementProxyLogic;
import net.ttddyy.dsproxy.proxy.Stopwatch;
import net.ttddyy.dsproxy.proxy.StopwatchFactory;
import org.jspecify.annotations.Nullable;

/** Puts an {@link Execution} around each of a statement's executions. datasource-proxy records their texts, parameters and batches. */
final class StatementProxy extends JdbcProxy<Statement> implements QueryExecutionListener {
    private static final ConnectionInfo NO_INFO = new ConnectionInfo();
    private static final StopwatchFactory NO_TIMING = new NoTiming();

    private final Connection connection;
    private final StatementProxyLogic recorder;
    private final boolean isPrepared;
    private final GeneratedKeys.Asker asker;
    private final GeneratedKeys keys = new GeneratedKeys();

    /** Some drivers take texts on a prepared statement too, which the recorder overlooks. */
    private final List<QueryInfo> textsInBatch = new ArrayList<>(0);

    private @Nullable Execution execution;
    private @Nullable ResultSet lastRows;
    private @Nullable ResultSet lastProxy;

    private StatementProxy(
            Session session,
            Connection connection,
            Statement target,
            StatementType type,
            @Nullable String sql,
            GeneratedKeys.Asker asker) {
        super(session, target);
        this.connection = connection;
        this.asker = asker;
        isPrepared = type != StatementType.STATEMENT;
        recorder = StatementProxyLogic.Builder.create()
                .statement(target, type)
                .query(sql)
                .connectionInfo(NO_INFO)
                .proxyConnection(connection)
                .proxyConfig(ProxyConfig.Builder.create()
                        .queryListener(this)
                        .stopwatchFactory(NO_TIMING)
                        .build())
                .build();
    }

    static Statement plain(Session session, Connection connection, Statement target) {
        return new StatementProxy(
                        session, connection, target, StatementType.STATEMENT, null, GeneratedKeys.Asker.NOBODY)
                .as(Statement.class);
    }

    static PreparedStatement prepared(
            Session session, Connection connection, PreparedStatement target, String sql, GeneratedKeys.Asker asker) {
        return new StatementProxy(session, connection, target, StatementType.PREPARED, sql, asker)
                .as(PreparedStatement.class);
    }

    static CallableStatement callable(Session session, Connection connection, CallableStatement target, String sql) {
        return new StatementProxy(session, connection, target, StatementType.CALLABLE, sql, GeneratedKeys.Asker.NOBODY)
                .as(CallableStatement.class);
    }

    @Override
    @Nullable
    Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        Object result;
        if (name.startsWith("execute")) {
            result = execute(proxy, method, arguments);
        } else if (name.equals("close")) {
            result = proceed(method, arguments);
        } else {
            result = recorder.invoke(proxy, method, arguments);
            if (isPrepared && arguments.length == 1 && name.equals("addBatch")) {
                textsInBatch.add(new QueryInfo((String) arguments[0]));
            } else if (name.equals("clearBatch")) {
                textsInBatch.clear();
            }
        }
        return result instanceof ResultSet rows && method.getReturnType() == ResultSet.class
                ? proxyOf(rows, (Statement) proxy)
                : result;
    }

    @Override
    public void beforeQuery(ExecutionInfo info, List<QueryInfo> recorded) {
        Object[] arguments = info.getMethodArgs();
        List<QueryInfo> queries = recorded;
        if (isPrepared && arguments.length > 0) {
            queries = List.of(new QueryInfo((String) arguments[0]));
        } else if (info.isBatch() && !textsInBatch.isEmpty()) {
            queries = new ArrayList<>(recorded);
            queries.addAll(textsInBatch);
            textsInBatch.clear();
        }
        if (info.isBatch() && info.getBatchSize() == 0) {
            return;
        }
        // The driver has its own error for a text that is null.
        if (queries.isEmpty() || queries.get(0).getQuery() == null) {
            return;
        }
        SqlTracking.Load load = session.database.currentLoad();
        if (load == null
                && queries.size() == 1
                && session.isHarmless(queries.get(0).getQuery())) {
            session.commits.noteStatement();
            return;
        }
        Execution next =
                new Execution(session, target, arguments.length > 0 ? GeneratedKeys.Asker.of(arguments) : asker);
        try {
            next.before(queries, info.isBatch(), load);
        } catch (SQLException e) {
            throw new ListenerException(e);
        }
        execution = next;
    }

    @Override
    public void afterQuery(ExecutionInfo info, List<QueryInfo> recorded) {}

    private @Nullable Object execute(Object proxy, Method method, Object[] arguments) throws Throwable {
        Object result;
        try {
            result = recorder.invoke(proxy, method, arguments);
        } catch (ListenerException e) {
            throw e.failure;
        } catch (Throwable failure) {
            try {
                finish(/* succeeded= */ false);
            } catch (SQLException | RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        finish(/* succeeded= */ true);
        return result;
    }

    private void finish(boolean succeeded) throws Throwable {
        Execution ended = execution;
        if (ended != null) {
            execution = null;
            ended.after(succeeded, keys);
        }
    }

    @SuppressWarnings("ReferenceEquality") // One proxy for each of the driver's objects.
    private ResultSet proxyOf(ResultSet rows, Statement proxy) {
        boolean isOneRowAhead = keys.takeAdvance(rows);
        if (lastProxy == null || rows != lastRows || isOneRowAhead) {
            lastRows = rows;
            lastProxy = ResultSetProxy.of(session, connection, proxy, rows, isOneRowAhead);
        }
        return lastProxy;
    }

    /** Carries a failure out of the listener, which may throw no checked exception. */
    private static final class ListenerException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final SQLException failure;

        ListenerException(SQLException failure) {
            super(null, failure, false, false);
            this.failure = failure;
        }
    }

    /** Saves two readings of the clock in each call. */
    private static final class NoTiming implements StopwatchFactory, Stopwatch {
        @Override
        public Stopwatch create() {
            return this;
        }

        @Override
        public Stopwatch start() {
            return this;
        }

        @Override
        public long getElapsedTime() {
            return 0;
        }
    }
}

package dev.seawall.sql.internal.jdbc;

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

/**
 * Puts an {@link Execution} around each of a statement's executions. datasource-proxy records their texts, parameters and batches.
 * It is left out where no tag depends on the values.
 */
final class StatementProxy extends JdbcProxy<Statement> implements QueryExecutionListener {
    private static final ConnectionInfo NO_INFO = new ConnectionInfo();
    private static final StopwatchFactory NO_TIMING = new NoTiming();

    private final Connection connection;
    private final StatementType type;
    private final @Nullable Prepared prepared;
    private final int schemaVersion;
    private final GeneratedKeys.Asker asker;
    private final GeneratedKeys keys = new GeneratedKeys();

    /** Some drivers take texts on a prepared statement too, which the recorder overlooks. */
    private final List<QueryInfo> textsInBatch = new ArrayList<>(0);

    /** Made at its first use. Parameters that were set before count as unknown. */
    private @Nullable StatementProxyLogic recorder;

    private @Nullable Execution execution;
    private @Nullable ResultSet lastRows;
    private @Nullable ResultSet lastProxy;

    private StatementProxy(
            Session session,
            Connection connection,
            Statement target,
            StatementType type,
            @Nullable Prepared prepared,
            GeneratedKeys.Asker asker) {
        super(session, target);
        this.connection = connection;
        this.type = type;
        this.prepared = prepared;
        this.asker = asker;
        schemaVersion = session.schemaVersion();
    }

    static Statement plain(Session session, Connection connection, Statement target) {
        return new StatementProxy(
                        session, connection, target, StatementType.STATEMENT, null, GeneratedKeys.Asker.NOBODY)
                .as(Statement.class);
    }

    static PreparedStatement prepared(
            Session session,
            Connection connection,
            PreparedStatement target,
            Prepared text,
            GeneratedKeys.Asker asker) {
        return new StatementProxy(session, connection, target, StatementType.PREPARED, text, asker)
                .as(PreparedStatement.class);
    }

    static CallableStatement callable(Session session, Connection connection, CallableStatement target, String sql) {
        return new StatementProxy(
                        session,
                        connection,
                        target,
                        StatementType.CALLABLE,
                        Prepared.unknown(sql),
                        GeneratedKeys.Asker.NOBODY)
                .as(CallableStatement.class);
    }

    @Override
    @Nullable
    Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
        Object result = switch (method.getName()) {
            case "execute", "executeQuery" -> {
                if (!isHarmless(arguments)) {
                    yield execute(proxy, method, arguments);
                }
                session.commits.noteStatement();
                yield proceed(method, arguments);
            }
            case "executeUpdate", "executeLargeUpdate" -> execute(proxy, method, arguments);
            case "executeBatch", "executeLargeBatch" -> executeBatch(proxy, method, arguments);
            case "addBatch" -> {
                recorder().invoke(proxy, method, arguments);
                if (prepared != null && arguments.length == 1) {
                    textsInBatch.add(new QueryInfo((String) arguments[0]));
                }
                session.commits.noteBatchRow();
                yield null;
            }
            case "clearBatch" -> {
                textsInBatch.clear();
                yield recorder().invoke(proxy, method, arguments);
            }
            case "close" -> proceed(method, arguments);
            case "getConnection" -> proceed(method, arguments) == null ? null : connection;
            default -> needsParameters() ? recorder().invoke(proxy, method, arguments) : proceed(method, arguments);
        };
        return method.getReturnType() == ResultSet.class && result != null
                ? proxyOf((ResultSet) result, (Statement) proxy)
                : result;
    }

    @Override
    public void beforeQuery(ExecutionInfo info, List<QueryInfo> recorded) {
        List<QueryInfo> queries = recorded;
        if (info.isBatch() && !textsInBatch.isEmpty()) {
            queries = new ArrayList<>(recorded);
            queries.addAll(textsInBatch);
            textsInBatch.clear();
        }
        if (info.isBatch() && info.getBatchSize() == 0) {
            return;
        }
        try {
            begin(queries, info.isBatch(), asker);
        } catch (SQLException e) {
            throw new ListenerException(e);
        }
    }

    @Override
    public void afterQuery(ExecutionInfo info, List<QueryInfo> recorded) {}

    /** The catalog may have changed since the text was prepared, so it is looked up again. */
    private boolean isHarmless(Object[] arguments) {
        return (arguments.length > 0 || (prepared != null && prepared.isHarmless()))
                && session.database.currentLoad() == null
                && session.isHarmless(textOf(arguments));
    }

    private @Nullable String textOf(Object[] arguments) {
        return arguments.length > 0 ? (String) arguments[0] : prepared == null ? null : prepared.sql();
    }

    private boolean needsParameters() {
        return prepared != null && (recorder != null || prepared.needsValues() || session.database.mayBeInLoad());
    }

    private StatementProxyLogic recorder() {
        if (recorder == null) {
            recorder = StatementProxyLogic.Builder.create()
                    .statement(target, type)
                    .query(prepared == null ? null : prepared.sql())
                    .connectionInfo(NO_INFO)
                    .proxyConnection(connection)
                    .proxyConfig(ProxyConfig.Builder.create()
                            .queryListener(this)
                            .stopwatchFactory(NO_TIMING)
                            .build())
                    .build();
        }
        return recorder;
    }

    /** The recorder forgets a batch that fails. If it was refused, the driver still has it, and would later run it unseen. */
    private @Nullable Object executeBatch(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            return run(() -> recorder().invoke(proxy, method, arguments));
        } catch (Throwable failure) {
            try {
                target.clearBatch();
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    private @Nullable Object execute(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (recorder != null && arguments.length == 0) {
            return run(() -> recorder().invoke(proxy, method, arguments));
        }
        begin(
                List.of(new QueryInfo(textOf(arguments))),
                /* isBatch= */ false,
                arguments.length > 0 ? GeneratedKeys.Asker.of(arguments) : asker);
        return run(() -> proceed(method, arguments));
    }

    private void begin(List<QueryInfo> queries, boolean isBatch, GeneratedKeys.Asker askedBy) throws SQLException {
        // The driver has its own error for a text that is null.
        if (!queries.isEmpty() && queries.get(0).getQuery() != null) {
            Execution next = new Execution(session, target, askedBy, schemaVersion);
            next.before(queries, isBatch, session.database.currentLoad());
            execution = next;
        }
    }

    /** Ends the execution that began before the call, or inside it. */
    private @Nullable Object run(JdbcCall call) throws Throwable {
        Object result;
        try {
            result = call.proceed();
        } catch (ListenerException e) {
            throw e.failure;
        } catch (Throwable failure) {
            try {
                finish(failure);
            } catch (SQLException | RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        finish(null);
        return result;
    }

    private void finish(@Nullable Throwable failure) throws Throwable {
        Execution ended = execution;
        if (ended != null) {
            execution = null;
            ended.after(failure, keys);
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

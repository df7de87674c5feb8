package dev.seawall.sql.internal.jdbc;

import static java.util.Objects.requireNonNull;

import dev.seawall.sql.internal.Dialect;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Hands the calls that begin and end transactions to {@link Commits}, and wraps what a connection creates. */
final class ConnectionProxy extends JdbcProxy<Connection> {
    private ConnectionProxy(Session session) {
        super(session, session.connection);
    }

    static Connection of(Session session) {
        return new ConnectionProxy(session).as(Connection.class);
    }

    @Override
    @Nullable
    Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
        Connection self = (Connection) proxy;
        JdbcCall call = () -> proceed(method, arguments);
        Commits commits = session.commits;
        return switch (method.getName()) {
            case "createStatement" -> StatementProxy.plain(session, self, (Statement) created(call));
            case "prepareStatement" -> prepare(self, arguments, call);
            case "prepareCall" ->
                StatementProxy.callable(session, self, (CallableStatement) created(call), (String) arguments[0]);
            case "getMetaData" ->
                new MetaDataProxy(session, self, (DatabaseMetaData) created(call)).as(DatabaseMetaData.class);
            case "commit" -> {
                session.forgetSchema();
                commits.commit(call);
                session.noteCommit();
                yield null;
            }
            // The changes since a savepoint are kept: too many tags do no harm.
            case "rollback" -> {
                session.forgetSchema();
                session.noteRollback();
                if (arguments.length > 0) {
                    yield call.proceed();
                }
                commits.rollback();
                yield null;
            }
            case "setAutoCommit" -> commits.setAutoCommit((Boolean) arguments[0], call);
            case "setTransactionIsolation" -> setIsolation((Integer) arguments[0], call);
            case "setSchema", "setCatalog" -> {
                session.noteNewSchema();
                yield call.proceed();
            }
            // These may run SQL, which begins a transaction and its snapshot.
            case "setSavepoint", "getSchema", "getCatalog", "createArrayOf" -> {
                commits.noteStatement();
                yield call.proceed();
            }
            case "close" -> {
                session.isolation.close();
                session.noteRollback();
                session.database.leftTransactions.noteReturn(session);
                yield commits.close(call);
            }
            default -> call.proceed();
        };
    }

    private PreparedStatement prepare(Connection self, Object[] arguments, JdbcCall call) throws Throwable {
        Prepared text = Prepared.of(session, (String) arguments[0]);
        String key = arguments.length == 1 ? text.keyColumn() : null;
        if (key != null) {
            PreparedStatement statement = target.prepareStatement(text.sql(), new String[] {key});
            return StatementProxy.prepared(session, self, statement, text, GeneratedKeys.Asker.TRACKING);
        }
        return StatementProxy.prepared(
                session, self, (PreparedStatement) created(call), text, GeneratedKeys.Asker.of(arguments));
    }

    private @Nullable Object setIsolation(int level, JdbcCall call) throws Throwable {
        if (session.commits.age() != null) {
            session.isolation.keepPresentLevel();
        }
        boolean commits = session.commits.hasChanges() && session.origin().dialect() == Dialect.H2;
        Object result = commits ? session.commits.maybeCommit(call) : call.proceed();
        session.isolation.set(level);
        return result;
    }

    private static Object created(JdbcCall call) throws Throwable {
        return requireNonNull(call.proceed());
    }

    /** Keeps the driver's connection from leaking through its metadata. */
    private static final class MetaDataProxy extends JdbcProxy<DatabaseMetaData> {
        private final Connection connection;

        MetaDataProxy(Session session, Connection connection, DatabaseMetaData target) {
            super(session, target);
            this.connection = connection;
        }

        @Override
        @Nullable
        Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
            Object result = proceed(method, arguments);
            if (result instanceof ResultSet rows) {
                session.commits.noteStatement();
                return ResultSetProxy.of(session, connection, null, rows, /* isOneRowAhead= */ false);
            }
            return result instanceof Connection ? connection : result;
        }
    }
}

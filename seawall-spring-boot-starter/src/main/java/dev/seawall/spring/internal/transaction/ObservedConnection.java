package dev.seawall.spring.internal.transaction;

import dev.seawall.spring.internal.proxy.ClassProxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;

/** Passes every call on to a connection and its statements, and tells a {@link TrackedConnection} of those that matter. */
final class ObservedConnection implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    /** The methods of {@link Connection}, by those of a pool's own class that implement them. */
    private static final Map<Method, Optional<Method>> JDBC_METHODS = new ConcurrentReferenceHashMap<>();

    private final Connection target;

    /** What JDBC's own methods go to: the target, or a wrapper that reports its SQL. */
    private final Connection reporting;

    private final SpringTransactions transactions;
    private final DefaultIsolation defaultIsolation;
    private final Object isolationKey;
    private final int isolationAtCheckout;
    private final TrackedConnection tracked;

    /** Whether the tracked level is this connection's own, and no statement may have changed it. */
    private volatile boolean knowsIsolation;

    private ObservedConnection(
            Connection target,
            Connection reporting,
            SpringTransactions transactions,
            DefaultIsolation defaultIsolation) {
        this.target = target;
        this.reporting = reporting;
        this.transactions = transactions;
        this.defaultIsolation = defaultIsolation;
        isolationKey = defaultIsolation.keyOf(target);
        isolationAtCheckout = defaultIsolation.of(target, isolationKey);
        knowsIsolation = defaultIsolation.isOfOneConnection(isolationKey);
        tracked = new TrackedConnection(transactions, target, autoCommits(), isolationAtCheckout);
    }

    static Connection proxy(
            Connection target,
            Connection reporting,
            Class<?> declared,
            SpringTransactions transactions,
            DefaultIsolation defaultIsolation) {
        ObservedConnection observer = new ObservedConnection(target, reporting, transactions, defaultIsolation);
        transactions.threadState().connections.add(observer.tracked);
        return (Connection) ClassProxies.of(target, declared, observer);
    }

    /** Returns the connection behind a proxy, and anything else as it is. */
    static @Nullable Object targetOf(@Nullable Object object) {
        return object instanceof Connection && ClassProxies.handlerOf(object) instanceof ObservedConnection observer
                ? observer.target
                : object;
    }

    /** Asks the connection only if it must, since that is a round trip to the database. */
    static int isolationOf(Connection connection) throws SQLException {
        return ClassProxies.handlerOf(connection) instanceof ObservedConnection observer && observer.knowsIsolation
                ? observer.tracked.isolation()
                : connection.getTransactionIsolation();
    }

    /** Notes that the application is done with a connection that its {@code DataSource} keeps open. */
    static void release(Object connection) {
        if (ClassProxies.handlerOf(connection) instanceof ObservedConnection observer) {
            observer.close();
        }
    }

    private boolean autoCommits() {
        try {
            return target.getAutoCommit();
        } catch (SQLException broken) {
            return false;
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? NO_ARGUMENTS : given;
        String name = method.getName();
        if (name.equals("equals")) {
            // A result set hands out the target, and Spring closes a connection that does not equal its transaction's.
            return proxy == arguments[0] || target == arguments[0] || reporting == arguments[0];
        }
        Object result;
        try {
            result = passOn(method, arguments);
        } catch (Throwable failure) {
            // A commit that fails may leave the transaction open, until a rollback or the close.
            if (name.equals("commit") || name.equals("rollback")) {
                tracked.undo();
            } else if (name.equals("close")) {
                close();
            }
            throw failure;
        }
        switch (name) {
            case "setAutoCommit" -> tracked.setAutoCommit((Boolean) arguments[0]);
            case "setReadOnly" -> tracked.setReadOnly((Boolean) arguments[0]);
            case "setTransactionIsolation" -> tracked.setIsolation((Integer) arguments[0]);
            case "commit" -> tracked.end(true);
            case "rollback" ->
                after(arguments.length == 0 ? StatementKind.ROLLBACK : StatementKind.ROLLBACK_TO_SAVEPOINT);
            case "close", "abort" -> close();
            default -> {}
        }
        if (result instanceof Statement statement && method.getReturnType().isInterface()) {
            return ClassProxies.of(
                    statement, method.getReturnType(), new ObservedStatement(statement, proxy, textIn(arguments)));
        }
        return result;
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object passOn(Method method, Object[] arguments) throws Throwable {
        Method ofJdbc = reporting == target
                ? null
                : JDBC_METHODS
                        .computeIfAbsent(method, ObservedConnection::inJdbc)
                        .orElse(null);
        return ofJdbc == null
                ? AopUtils.invokeJoinpointUsingReflection(target, method, arguments)
                : AopUtils.invokeJoinpointUsingReflection(reporting, ofJdbc, arguments);
    }

    private static Optional<Method> inJdbc(Method method) {
        return Optional.ofNullable(
                ClassUtils.getMethodIfAvailable(Connection.class, method.getName(), method.getParameterTypes()));
    }

    private void close() {
        if (tracked.isolation() != isolationAtCheckout) {
            // The pool may not reset it.
            defaultIsolation.forget(isolationKey);
        }
        transactions.threadState().connections.remove(tracked);
        tracked.close();
    }

    private void after(StatementKind kind) {
        switch (kind) {
            case BEGIN -> tracked.begin();
            case COMMIT -> tracked.end(true);
            case ROLLBACK -> {
                tracked.rollBack();
                tracked.end(false);
            }
            case ROLLBACK_TO_SAVEPOINT -> tracked.rollBack();
            default -> {}
        }
    }

    /** Records what a statement sets for the transaction. A level counts until the connection's return. */
    private void afterSetting(String text) {
        String setting = text.toLowerCase(Locale.ROOT);
        if (setting.contains("isolation")) {
            knowsIsolation = false;
            tracked.setIsolation(
                    setting.contains("uncommitted")
                            ? Connection.TRANSACTION_READ_UNCOMMITTED
                            : Connection.TRANSACTION_SERIALIZABLE);
        }
        if (setting.contains("autocommit")) {
            tracked.setAutoCommit(autoCommits());
        }
    }

    /** PostgreSQL's {@code set_config} changes the level from inside a query. */
    private static boolean setsIsolation(String text) {
        return text.contains("transaction_isolation");
    }

    private static @Nullable String textIn(Object[] arguments) {
        return arguments.length > 0 && arguments[0] instanceof String text ? text : null;
    }

    private final class ObservedStatement implements InvocationHandler {
        private final Statement statement;
        private final Object connection;
        private final @Nullable String prepared;

        ObservedStatement(Statement statement, Object connection, @Nullable String prepared) {
            this.statement = statement;
            this.connection = connection;
            this.prepared = prepared;
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
            Object[] arguments = given == null ? NO_ARGUMENTS : given;
            String name = method.getName();
            if (name.equals("equals")) {
                return proxy == arguments[0] || statement == arguments[0];
            }
            if (name.startsWith("execute")) {
                return execute(method, arguments);
            }
            Object result = AopUtils.invokeJoinpointUsingReflection(statement, method, arguments);
            if (result instanceof ResultSet rows && name.equals("getResultSet")) {
                tracked.noteRows(rows);
            }
            return name.equals("getConnection") && method.getReturnType().isInstance(connection) ? connection : result;
        }

        private @Nullable Object execute(Method method, Object[] arguments) throws Throwable {
            String text = arguments.length > 0 ? textIn(arguments) : prepared;
            StatementKind kind = text == null ? StatementKind.OTHER : StatementKind.of(text);
            tracked.beforeStatement(kind);
            Object result;
            try {
                result = AopUtils.invokeJoinpointUsingReflection(statement, method, arguments);
            } catch (SQLException failure) {
                // The database may have rolled everything back, and would still accept a commit.
                tracked.undo();
                throw failure;
            }
            if (result instanceof ResultSet rows) {
                tracked.noteRows(rows);
            }
            after(kind);
            if (text != null && (kind == StatementKind.SET || kind == StatementKind.BEGIN || setsIsolation(text))) {
                afterSetting(text);
            }
            return result;
        }
    }
}

package dev.seawall.sql.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** What the proxies of all JDBC objects have in common. None hands out the object behind it unnoticed. */
abstract class JdbcProxy<T extends Wrapper> implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    final Session session;
    final T target;

    JdbcProxy(Session session, T target) {
        this.session = session;
        this.target = target;
    }

    abstract @Nullable Object call(Object proxy, Method method, Object[] arguments) throws Throwable;

    @Override
    @SuppressWarnings("ReferenceEquality") // As for the driver's own objects.
    public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? NO_ARGUMENTS : given;
        Class<?> declarer = method.getDeclaringClass();
        if (declarer != Object.class && declarer != Wrapper.class) {
            return call(proxy, method, arguments);
        }
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "isWrapperFor" ->
                ((Class<?>) arguments[0]).isInstance(proxy) || target.isWrapperFor((Class<?>) arguments[0]);
            case "unwrap" -> unwrap(proxy, (Class<?>) arguments[0]);
            default -> proceed(method, arguments);
        };
    }

    final <I> I as(Class<I> type) {
        return type.cast(Proxy.newProxyInstance(JdbcProxy.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    final @Nullable Object proceed(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private Object unwrap(Object proxy, Class<?> type) throws SQLException {
        if (type.isInstance(proxy)) {
            return proxy;
        }
        Object inner = target.unwrap(type);
        session.noteUnwrapped(type);
        return inner;
    }
}

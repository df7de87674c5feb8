package dev.seawall.spring.internal.transaction;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.util.Arrays;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The advice on a {@code DataSource} proxy, which hands out {@link ObservedConnection}s. */
final class ObservedDataSource implements MethodInterceptor {
    /** This handle ignores commit and close. Its library calls them on the connection inside it, whose pool is no bean. */
    private static final String DYNAMIC_DATASOURCE_HANDLE = "com.baomidou.dynamic.datasource.tx.ConnectionProxy";

    private final DataSource target;
    private final SpringTransactions transactions;
    private final @Nullable SqlReporter sql;
    private final DefaultIsolation defaultIsolation = new DefaultIsolation();

    /** The proxy, until it has the fields that the pool sets when it starts. */
    private volatile @Nullable Object unstarted;

    private ObservedDataSource(DataSource target, SpringTransactions transactions, @Nullable SqlReporter sql) {
        this.sql = sql;
        this.target = target;
        this.transactions = transactions;
    }

    static Object proxy(
            DataSource target, boolean ofSameClass, SpringTransactions transactions, @Nullable SqlReporter sql) {
        ObservedDataSource observer = new ObservedDataSource(target, transactions, sql);
        ProxyFactory factory = factoryFor(target.getClass(), ofSameClass);
        factory.setTarget(target);
        factory.addAdvice(observer);
        Object proxy = factory.getProxy(target.getClass().getClassLoader());
        if (AopUtils.isCglibProxy(proxy)) {
            observer.copyFieldsTo(proxy);
            observer.unstarted = proxy;
        }
        transactions.noteDataSource(/* observed= */ true);
        return proxy;
    }

    /** Returns the class of a proxy of the same class, which a native image needs to have been made when it was built. */
    static Class<?> proxyClassOf(Class<?> pool) {
        ProxyFactory factory = factoryFor(pool, /* ofSameClass= */ true);
        factory.setTargetClass(pool);
        return factory.getProxyClass(pool.getClassLoader());
    }

    private static ProxyFactory factoryFor(Class<?> pool, boolean ofSameClass) {
        ProxyFactory factory = !ofSameClass && NativeDetector.inNativeImage()
                ? new ProxyFactory(new Class<?>[] {DataSource.class})
                : new ProxyFactory(ClassUtils.getAllInterfacesForClass(pool));
        factory.setProxyTargetClass(ofSameClass);
        factory.addInterface(DataSourceProxy.class);
        return factory;
    }

    /** For code that reads a pool's fields, as Boot's meters do. */
    private void copyFieldsTo(Object proxy) {
        ReflectionUtils.doWithFields(
                proxy.getClass().getSuperclass(),
                field -> field.set(proxy, field.get(target)),
                field -> isWorthCopying(field.getModifiers()) && field.trySetAccessible());
    }

    /** The JDK frowns on setting a final field, so one that other classes cannot read is left alone. */
    private static boolean isWorthCopying(int modifiers) {
        return !Modifier.isStatic(modifiers) && !(Modifier.isFinal(modifiers) && Modifier.isPrivate(modifiers));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        if (call.getMethod().getDeclaringClass() == DataSourceProxy.class) {
            return target;
        }
        String name = call.getMethod().getName();
        if (sql != null
                && (name.equals("unwrap") || name.equals("isWrapperFor"))
                && call.getArguments()[0] instanceof Class<?> type) {
            Object tracked = sql.unwrap(type);
            if (tracked != null) {
                return name.equals("unwrap") ? tracked : true;
            }
        }
        if (!name.equals("getConnection")) {
            return passOn(call);
        }
        if (sql != null) {
            sql.beforeCheckout();
        }
        ThreadConnections held = transactions.threadState().connections;
        long checkouts = held.checkouts();
        Object result = call.proceed();
        Object proxy = unstarted;
        if (proxy != null) {
            unstarted = null;
            copyFieldsTo(proxy);
        }
        // A routing bean returns a connection that another bean's proxy observes already. If that connection is no
        // longer open, this bean only used it for a look-up, and returns its own.
        if (!(result instanceof Connection connection) || held.holdsOneTakenAfter(checkouts)) {
            return result;
        }
        if (connection.getClass().getName().equals(DYNAMIC_DATASOURCE_HANDLE)) {
            observeInside(connection);
            return connection;
        }
        return observe(connection, call.getMethod().getReturnType());
    }

    /** A pool knows only its own connections, for instance when it is to evict one. */
    private static @Nullable Object passOn(MethodInvocation call) throws Throwable {
        Object[] arguments = call.getArguments();
        Object first = arguments.length > 0 ? arguments[0] : null;
        Arrays.setAll(arguments, index -> ObservedConnection.targetOf(arguments[index]));
        Object result = call.proceed();
        // Spring asks a SmartDataSource this when it is done with a connection, and then never closes it.
        if (call.getMethod().getName().equals("shouldClose") && first != null && Boolean.FALSE.equals(result)) {
            ObservedConnection.release(first);
        }
        return result;
    }

    /** The handle is returned again and again during its transaction. */
    private void observeInside(Connection handle) {
        BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(handle);
        Connection inner = (Connection) requireNonNull(properties.getPropertyValue("connection"));
        if (ObservedConnection.targetOf(inner) == inner) {
            properties.setPropertyValue("connection", observe(inner, Connection.class));
        }
    }

    private Connection observe(Connection connection, Class<?> declared) {
        Connection reporting = sql == null ? connection : sql.track(connection);
        return ObservedConnection.proxy(connection, reporting, declared, transactions, defaultIsolation);
    }
}

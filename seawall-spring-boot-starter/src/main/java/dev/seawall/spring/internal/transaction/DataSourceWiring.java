package dev.seawall.spring.internal.transaction;

import dev.seawall.spring.internal.proxy.ClassProxies;
import dev.seawall.spring.internal.proxy.SpringFields;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopConfigException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Replaces each {@code DataSource} bean with an {@link ObservedDataSource}, of the same class if it can. */
final class DataSourceWiring implements SmartInstantiationAwareBeanPostProcessor, PriorityOrdered {
    private static final Logger log = LoggerFactory.getLogger(DataSourceWiring.class);
    private static final boolean SPRING_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.datasource.DelegatingDataSource", DataSourceWiring.class.getClassLoader());

    private final ObjectProvider<SpringTransactions> transactions;
    private final ObjectProvider<SqlReporter.Factory> sql;
    private final ConfigurableListableBeanFactory beans;

    /** The beans in a cycle, which got their proxy before they were complete. */
    private final Map<String, Object> early = new ConcurrentHashMap<>();

    DataSourceWiring(ObjectProvider<SpringTransactions> transactions, ConfigurableListableBeanFactory beans) {
        this.transactions = transactions;
        this.beans = beans;
        sql = beans.getBeanProvider(SqlReporter.Factory.class, /* allowEagerInit= */ false);
    }

    /** Only ahead-of-time processing asks this. A pool that declares its connections by their class would need subclasses of those too. */
    @Override
    public Class<?> determineBeanType(Class<?> type, String name) {
        boolean gainsSubclass = DataSource.class.isAssignableFrom(type)
                && !type.isInterface()
                && canBeSubclassed(type)
                && connectionTypesOf(type).allMatch(Connection.class::equals);
        return gainsSubclass ? ObservedDataSource.proxyClassOf(type) : type;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        if (!(bean instanceof DataSource source)) {
            return bean;
        }
        early.put(name, bean);
        return observe(source, name);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return bean instanceof DataSource source && early.remove(name) != bean ? observe(source, name) : bean;
    }

    private Object observe(DataSource source, String name) {
        if (SPRING_JDBC && sql.getIfAvailable() != null) {
            Decorators.observeHiddenPools(source, pool -> (DataSource) proxy(pool, name, /* ofSameClass= */ false));
        }
        if (source instanceof DataSourceProxy || (SPRING_JDBC && Decorators.needsNoProxy(source))) {
            return source;
        }
        if (Proxy.isProxyClass(source.getClass())) {
            return proxy(source, name, /* ofSameClass= */ false);
        }
        if (canBeSubclassed(ClassUtils.getUserClass(source))) {
            try {
                return proxy(source, name, /* ofSameClass= */ true);
            } catch (AopConfigException e) {
                log.debug("The class of DataSource '{}' cannot have a proxy", name, e);
            }
        }
        return isDeclaredAsInterface(name) ? proxy(source, name, /* ofSameClass= */ false) : unobserved(source, name);
    }

    private Object proxy(DataSource source, String name, boolean ofSameClass) {
        SqlReporter.Factory tracking = sql.getIfAvailable();
        return ObservedDataSource.proxy(
                source,
                ofSameClass,
                transactions.getObject(),
                tracking == null ? null : tracking.reporterOf(source, name));
    }

    private static boolean canBeSubclassed(Class<?> type) {
        return ClassProxies.canBeSubclassed(type) && connectionTypesOf(type).allMatch(ClassProxies::canBeSubclassed);
    }

    private static Stream<Class<?>> connectionTypesOf(Class<?> pool) {
        return Stream.of(pool.getMethods())
                .filter(method -> method.getName().equals("getConnection"))
                .map(Method::getReturnType);
    }

    /** Then nothing can count on having it injected by its class. */
    private boolean isDeclaredAsInterface(String name) {
        Method factory = beans.containsBeanDefinition(name)
                        && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
                ? definition.getResolvedFactoryMethod()
                : null;
        return factory != null && factory.getReturnType().isInterface();
    }

    private DataSource unobserved(DataSource source, String name) {
        Assert.state(
                sql.getIfAvailable() == null,
                () -> "track-sql is set, and Seawall cannot see the writes through DataSource '" + name + "', because "
                        + source.getClass() + " cannot be subclassed. Let its @Bean method return DataSource.");
        transactions.getObject().noteDataSource(/* observed= */ false);
        log.warn(
                "Seawall sees only Spring's transactions on DataSource '{}', because {} cannot be subclassed."
                        + " If the application runs others on it, let its @Bean method return DataSource.",
                name,
                source.getClass());
        return source;
    }

    /** Before other decorators, so that the proxy is next to the pool. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private static final class Decorators {
        private static final String READ_ONLY_POOL = "readOnlyDataSource";

        /**
         * Observes a decorator's pools that are no beans, where a proxy around it will not do. A transaction-aware one gets none,
         * and a lazy one with a read-only pool leads to two databases.
         */
        static void observeHiddenPools(DataSource source, UnaryOperator<DataSource> observe) {
            if (source instanceof TransactionAwareDataSourceProxy decorator) {
                observeTarget(decorator, observe);
            } else if (source instanceof LazyConnectionDataSourceProxy lazy
                    && SpringFields.get(lazy, READ_ONLY_POOL) instanceof DataSource readOnly) {
                observeTarget(lazy, observe);
                if (isHidden(readOnly)) {
                    lazy.setReadOnlyDataSource(observe.apply(readOnly));
                }
            }
        }

        private static void observeTarget(DelegatingDataSource decorator, UnaryOperator<DataSource> observe) {
            DataSource pool = decorator.getTargetDataSource();
            if (pool != null && isHidden(pool)) {
                decorator.setTargetDataSource(observe.apply(pool));
            }
        }

        private static boolean isHidden(DataSource pool) {
            return !(pool instanceof DataSourceProxy) && !needsNoProxy(pool);
        }

        /** Such a bean hands out connections that are observed already, or handles to one that Spring has bound. */
        static boolean needsNoProxy(DataSource source) {
            return source instanceof TransactionAwareDataSourceProxy
                    || (source instanceof DelegatingDataSource decorator
                            && decorator.getTargetDataSource() instanceof DataSourceProxy);
        }
    }
}

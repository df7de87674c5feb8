package dev.seawall.spring.internal.sql;

import dev.seawall.Seawall;
import dev.seawall.SqlTracking;
import dev.seawall.spring.SeawallAutoConfiguration;
import dev.seawall.spring.SeawallCustomizer;
import dev.seawall.spring.internal.transaction.SqlReporter;
import dev.seawall.sql.TrackedDataSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ClassUtils;

/**
 * Attaches the {@code DataSource} beans to the node. Either may come first: a node with an outbox waits for the migrations,
 * whose writes are then invalidated when it is made.
 */
final class TrackedDataSources
        implements SqlReporter.Factory,
                BeanPostProcessor,
                PriorityOrdered,
                SmartInitializingSingleton,
                ApplicationListener<ContextClosedEvent>,
                DisposableBean {
    private static final boolean SPRING_JDBC = ClassUtils.isPresent(
            "org.springframework.jdbc.datasource.DelegatingDataSource", TrackedDataSources.class.getClassLoader());

    private final ConfigurableListableBeanFactory beans;
    private final DatabaseNames databaseNames;
    private final Set<String> sourceNames = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final Map<TrackedDataSource, String> waiting = new LinkedHashMap<>();
    private @Nullable Seawall node;
    private @Nullable SqlTracking tracking;

    TrackedDataSources(ConfigurableListableBeanFactory beans, DatabaseNames databaseNames) {
        this.beans = beans;
        this.databaseNames = databaseNames;
    }

    @Override
    public SqlReporter reporterOf(DataSource source, String beanName) {
        sourceNames.add(beanName);
        if (canMakeNodeNow()) {
            // Then a migration's writes are invalidated even if the start fails after it.
            use(beans.getBean(Seawall.class));
        }
        return new BeanReporter(
                source, SPRING_JDBC && SpringJdbc.delegates(source), tracked -> attach(tracked, beanName));
    }

    /** The starter's node needs no database, unless a customizer does. */
    private boolean canMakeNodeNow() {
        String[] names = nodeNames();
        return names.length == 1
                && beans.containsBeanDefinition(names[0])
                && SeawallAutoConfiguration.class
                        .getName()
                        .equals(beans.getBeanDefinition(names[0]).getFactoryBeanName())
                && !beans.isCurrentlyInCreation(names[0])
                && beans.getBeanNamesForType(SeawallCustomizer.class, true, false).length == 0;
    }

    private String[] nodeNames() {
        return beans.getBeanNamesForType(Seawall.class, true, false);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Seawall made && nodeNames().length == 1) {
            use(made);
        }
        return bean;
    }

    /** A service that only writes has asked for no node so far. */
    @Override
    public void afterSingletonsInstantiated() {
        databaseNames.requireBeansAmong(List.of(beans.getBeanNamesForType(DataSource.class)));
        use(beans.getBean(Seawall.class));
    }

    private void use(Seawall made) {
        Map<TrackedDataSource, String> due;
        synchronized (this) {
            if (node != null) {
                return;
            }
            tracking = TrackedDataSource.declare(made);
            TrackedLoads.add(tracking);
            node = made;
            due = new LinkedHashMap<>(waiting);
            waiting.clear();
        }
        due.forEach((source, beanName) -> databaseNames.attach(source, beanName, made));
    }

    private void attach(TrackedDataSource source, String beanName) {
        Seawall made;
        synchronized (this) {
            made = node;
            if (made == null) {
                waiting.put(source, beanName);
                return;
            }
        }
        databaseNames.attach(source, beanName, made);
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        for (String name : nodeNames()) {
            ClosingOrder.closeAfterUsers(beans, name, sourceNames);
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public synchronized void destroy() {
        if (tracking != null) {
            TrackedLoads.remove(tracking);
        }
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    /** Loaded only if the application has spring-jdbc. */
    private static final class SpringJdbc {
        static boolean delegates(DataSource source) {
            return source instanceof AbstractRoutingDataSource || source instanceof DelegatingDataSource;
        }
    }
}

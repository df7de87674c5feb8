package dev.seawall.spring.internal.transaction;

import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.hibernate.FlushMode;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What Spring has bound to the calling thread. Each nested class is loaded only if its library is there. */
record BoundResources(List<Object> all) {
    private static final Logger log = LoggerFactory.getLogger(BoundResources.class);
    private static final boolean JDBC = isPresent("org.springframework.jdbc.datasource.ConnectionHolder");
    private static final boolean JPA = isPresent("org.springframework.orm.jpa.EntityManagerHolder")
            && isPresent("jakarta.persistence.EntityManager");
    private static final boolean HIBERNATE = isPresent("org.hibernate.engine.spi.SessionImplementor");
    private static final boolean MYBATIS = isPresent("org.mybatis.spring.SqlSessionHolder");

    static BoundResources bound() {
        return new BoundResources(
                List.copyOf(TransactionSynchronizationManager.getResourceMap().values()));
    }

    /** Returns those that take part in a transaction. */
    BoundResources enlisted() {
        return new BoundResources(all.stream()
                .filter(each -> each instanceof ResourceHolderSupport holder && holder.isSynchronizedWithTransaction())
                .toList());
    }

    boolean overlaps(BoundResources others) {
        return all.stream().anyMatch(others.all::contains);
    }

    boolean holdsEntities() {
        return all.stream()
                .filter(BoundResources::isSession)
                .anyMatch(session -> !isHibernate(session) || Hibernate.holdsEntities(session));
    }

    boolean holdsChanges() {
        return all.stream().filter(BoundResources::isHibernate).anyMatch(Hibernate::holdsChanges);
    }

    /**
     * Returns whether a session has entities, and would save their changes. It does not ask whether there are any: Hibernate 6
     * finds that out by a trial flush, which runs the application's callbacks and cascades.
     */
    boolean mayFlushChanges() {
        for (Object each : all) {
            if (isHibernate(each) && Hibernate.flushes(each) && Hibernate.holdsEntities(each)) {
                return true;
            }
        }
        return false;
    }

    boolean holdsConnection() {
        return all.stream().anyMatch(each -> isConnection(each) || (isHibernate(each) && Hibernate.isConnected(each)));
    }

    boolean holdsConnectionWithoutAutoCommit() {
        return all.stream()
                .anyMatch(each -> isConnection(each)
                        ? Jdbc.isConnected(each) && !autoCommits(Jdbc.connectionOf(each))
                        : isHibernate(each)
                                && Hibernate.isConnected(each)
                                && !autoCommits(Hibernate.connectionOf(each)));
    }

    private static boolean autoCommits(Connection connection) {
        try {
            return connection.getAutoCommit();
        } catch (SQLException broken) {
            return false;
        }
    }

    /** Returns how many connections they hold at least. A JPA transaction binds its one connection twice. */
    long connections() {
        return Math.max(
                all.stream()
                        .filter(each -> isConnection(each) && Jdbc.isConnected(each))
                        .count(),
                all.stream()
                        .filter(each -> isHibernate(each) && Hibernate.isConnected(each))
                        .count());
    }

    /** A resource of an unknown kind may answer from its own memory, as a MyBatis session does. */
    boolean holdsUnknown() {
        return !all.stream()
                .allMatch(each -> each instanceof SpringTransaction || isConnection(each) || isSession(each));
    }

    /**
     * Makes each MyBatis session raise the doubts when it answers from its own cache. Returns false if one cannot be
     * watched.
     */
    boolean watchSessions(AtomicInteger doubts) {
        return !MYBATIS || all.stream().allMatch(each -> MyBatisSessions.watch(each, doubts));
    }

    /** Returns whether a library other than JDBC, JPA and MyBatis has bound a session. */
    boolean holdsUnwatchedSession() {
        return all.stream()
                .filter(each -> each instanceof ResourceHolderSupport && !isConnection(each) && !isSession(each))
                .anyMatch(each -> !MYBATIS || !MyBatisSessions.owns(each));
    }

    boolean mayRememberRows() {
        return holdsEntities() || holdsUnknown();
    }

    /** Returns the level of the transaction's connection. If that is unknown, the transaction is taken to read one snapshot. */
    int isolation() {
        return all.stream()
                .filter(BoundResources::isConnection)
                .mapToInt(Jdbc::isolation)
                .max()
                .orElse(Connection.TRANSACTION_SERIALIZABLE);
    }

    /** Returns the connection that a request's Hibernate session keeps between transactions, if it is to this pool. */
    static @Nullable Connection connectionOfSession(Object key, Object resource, DataSource pool) {
        return isHibernate(resource) && Jpa.isFactoryOver(key, pool) && Hibernate.isConnected(resource)
                ? Hibernate.connectionOf(resource)
                : null;
    }

    private static boolean isConnection(Object resource) {
        return JDBC && Jdbc.owns(resource);
    }

    private static boolean isSession(Object resource) {
        return JPA && Jpa.owns(resource);
    }

    private static boolean isHibernate(Object resource) {
        return HIBERNATE && isSession(resource) && Hibernate.owns(resource);
    }

    static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, BoundResources.class.getClassLoader());
    }

    private static final class Jdbc {
        static boolean owns(Object resource) {
            return resource instanceof ConnectionHolder;
        }

        static boolean isConnected(Object holder) {
            return ((ConnectionHolder) holder).getConnectionHandle() != null;
        }

        static Connection connectionOf(Object holder) {
            return ((ConnectionHolder) holder).getConnection();
        }

        static int isolation(Object holder) {
            try {
                return ObservedConnection.isolationOf(connectionOf(holder));
            } catch (SQLException | RuntimeException e) {
                log.debug("The connection did not tell its isolation level", e);
                return Connection.TRANSACTION_SERIALIZABLE;
            }
        }
    }

    private static final class Jpa {
        static boolean owns(Object resource) {
            return resource instanceof EntityManagerHolder;
        }

        static boolean isFactoryOver(Object key, DataSource pool) {
            return key instanceof EntityManagerFactoryInfo factory && pool.equals(factory.getDataSource());
        }

        static EntityManager managerOf(Object holder) {
            return ((EntityManagerHolder) holder).getEntityManager();
        }
    }

    private static final class Hibernate {
        static boolean owns(Object holder) {
            EntityManager manager = Jpa.managerOf(holder);
            return manager.isOpen() && manager.getDelegate() instanceof SessionImplementor;
        }

        /** An entity that was removed by reference is only in the queue. */
        static boolean holdsEntities(Object holder) {
            SessionImplementor session = sessionOf(holder);
            return session.getStatistics().getEntityCount() > 0
                    || session.getActionQueue().hasAnyQueuedActions();
        }

        /** Spring turns flushing off for a read-only transaction. */
        static boolean flushes(Object holder) {
            return sessionOf(holder).getHibernateFlushMode() != FlushMode.MANUAL;
        }

        static boolean holdsChanges(Object holder) {
            try {
                return sessionOf(holder).isDirty();
            } catch (RuntimeException unsavable) {
                return true;
            }
        }

        static boolean isConnected(Object holder) {
            return sessionOf(holder).getJdbcCoordinator().getLogicalConnection().isPhysicallyConnected();
        }

        static Connection connectionOf(Object holder) {
            return sessionOf(holder).getJdbcCoordinator().getLogicalConnection().getPhysicalConnection();
        }

        private static SessionImplementor sessionOf(Object holder) {
            return (SessionImplementor) Jpa.managerOf(holder).getDelegate();
        }
    }
}

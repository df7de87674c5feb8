package dev.seawall.spring.internal.sql;

import jakarta.persistence.EntityManagerFactory;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Gives Hibernate a {@link HibernateCacheListener}, and stops the start if a JPA cache could answer unseen. */
final class JpaWiring implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
    private static final String LISTENER_SETTING = "hibernate.session.events.auto";
    private static final String LISTENER = "dev.seawall.spring.internal.sql.HibernateCacheListener";
    private static final boolean HIBERNATE =
            ClassUtils.isPresent("org.hibernate.SessionEventListener", JpaWiring.class.getClassLoader());

    private final ListableBeanFactory beans;

    JpaWiring(ListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (HIBERNATE && bean instanceof AbstractEntityManagerFactoryBean factory) {
            factory.getJpaPropertyMap().putIfAbsent(LISTENER_SETTING, LISTENER);
        }
        return bean;
    }

    /** Hibernate may start in the background, and cannot be waited for earlier. */
    @Override
    public void afterSingletonsInstantiated() {
        beans.getBeansOfType(EntityManagerFactory.class).forEach((name, bean) -> {
            EntityManagerFactory factory =
                    bean instanceof EntityManagerFactoryInfo proxy ? proxy.getNativeEntityManagerFactory() : bean;
            Assert.state(
                    HIBERNATE && Hibernate.owns(factory),
                    () -> "track-sql is set, and '" + name
                            + "' is not Hibernate's. Seawall cannot see when the cache of"
                            + " another JPA provider answers. Remove track-sql, and evict with annotations.");
            Assert.state(
                    !Hibernate.hasCache(factory)
                            || LISTENER.equals(factory.getProperties().get(LISTENER_SETTING)),
                    () -> "track-sql is set, and Seawall cannot see when the second-level cache of '" + name
                            + "' answers. Set " + LISTENER_SETTING + " to " + LISTENER + ", or turn that cache off.");
        });
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    /** Loaded only if the application has Hibernate. */
    private static final class Hibernate {
        static boolean owns(EntityManagerFactory factory) {
            return factory instanceof SessionFactoryImplementor;
        }

        static boolean hasCache(EntityManagerFactory factory) {
            var regions =
                    factory.unwrap(SessionFactoryImplementor.class).getCache().getCacheRegionNames();
            return regions != null && !regions.isEmpty();
        }
    }
}

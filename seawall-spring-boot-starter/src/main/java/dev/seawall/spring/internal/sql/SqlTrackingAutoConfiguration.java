package dev.seawall.spring.internal.sql;

import dev.seawall.spring.internal.transaction.SpringTransactions;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Sets up SQL tracking, if a cache has {@code track-sql}. */
@AutoConfiguration(afterName = "dev.seawall.spring.SeawallAutoConfiguration")
@ConditionalOnProperty(name = "seawall.enabled", matchIfMissing = true)
@Conditional(OnTrackSql.class)
@ConditionalOnBean(SpringTransactions.class)
public final class SqlTrackingAutoConfiguration {
    SqlTrackingAutoConfiguration() {}

    @Bean
    static TrackedDataSources seawallTrackedDataSources(
            ConfigurableListableBeanFactory beans, Environment environment) {
        return new TrackedDataSources(beans, DatabaseNames.of(environment));
    }

    @Bean
    static ExecutorWiring seawallExecutorWiring() {
        return new ExecutorWiring();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"org.springframework.orm.jpa.EntityManagerHolder", "jakarta.persistence.EntityManager"})
    static final class Jpa {
        private Jpa() {}

        @Bean
        static JpaWiring seawallJpaWiring(ConfigurableListableBeanFactory beans) {
            return new JpaWiring(beans);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.apache.ibatis.session.SqlSessionFactory")
    static final class MyBatis {
        private MyBatis() {}

        @Bean
        static MyBatisWiring seawallMyBatisWiring() {
            return new MyBatisWiring();
        }
    }
}

package dev.seawall.spring.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.pool.DruidPooledConnection;
import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import dev.seawall.spring.SeawallAutoConfiguration;
import dev.seawall.spring.internal.transaction.ForeignTransactionsAutoConfiguration;
import dev.seawall.spring.internal.transaction.ShortIdleTime;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.DelegatingConnection;
import org.apache.commons.dbcp2.DelegatingStatement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** An application goes on working with the proxy in place of its {@code DataSource}. */
abstract class DataSourceProxyCases {
    private final Shop.Database database;
    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(SeawallAutoConfiguration.class, ForeignTransactionsAutoConfiguration.class));

    static final class Final extends DelegatingDataSource {
        Final(DataSource target) {
            super(target);
        }
    }

    DataSourceProxyCases(Shop.Database database) {
        this.database = database;
    }

    private HikariDataSource newPool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(database.url());
        pool.setUsername(database.user());
        pool.setPassword(database.password());
        pool.setMinimumIdle(0);
        return pool;
    }

    @Test
    void aPoolKeepsItsClassItsConnectionsAndItsFailures() {
        HikariDataSource target = newPool();
        application.withBean(HikariDataSource.class, () -> target).run(context -> {
            HikariDataSource pool = context.getBean(HikariDataSource.class);
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                assertThat(statement.getConnection()).isSameAs(connection);
                assertThat(connection.unwrap(org.mariadb.jdbc.Connection.class).getThreadId())
                        .isPositive();
                assertThatThrownBy(() -> statement.execute("nonsense")).isInstanceOf(SQLSyntaxErrorException.class);

                pool.evictConnection(connection);
                assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
            }
        });
        assertThat(target.isClosed()).isTrue();
    }

    @Test
    void druidsConnectionsKeepTheirClass() {
        application.withBean(DruidDataSource.class, () -> new DruidDataSource()).run(context -> {
            DruidDataSource pool = context.getBean(DruidDataSource.class);
            pool.setUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setTestWhileIdle(false);
            try (DruidPooledConnection connection = pool.getConnection(5000)) {
                connection.setAutoCommit(false);
                assertThat(connection.getOwnerThread()).isSameAs(Thread.currentThread());
                assertThat(context.getBean(Transactions.class).current()).isNotNull();
            }
            assertThat(pool.getActiveCount()).isZero();
        });
    }

    @Test
    void dbcpsConnectionsAndStatementsKeepTheirClass() {
        application.withBean(BasicDataSource.class, BasicDataSource::new).run(context -> {
            BasicDataSource pool = context.getBean(BasicDataSource.class);
            pool.setUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setAccessToUnderlyingConnectionAllowed(true);
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                DelegatingConnection<?> handle = (DelegatingConnection<?>) connection;
                assertThat(handle.getInnermostDelegate())
                        .isInstanceOf(org.mariadb.jdbc.Connection.class)
                        .isSameAs(handle.getInnermostDelegateInternal());
                assertThat(((DelegatingStatement) statement).getInnermostDelegate())
                        .isInstanceOf(org.mariadb.jdbc.Statement.class);

                statement.execute("begin");
                assertThat(context.getBean(Transactions.class).current()).isNotNull();
                statement.execute("commit");
            }
            assertThat(pool.getNumActive()).isZero();
        });
    }

    @Test
    void aManagerThatKeptThePoolItselfSharesItsTransactionWithTheBean() {
        HikariDataSource target = newPool();
        application.withBean(HikariDataSource.class, () -> target).run(context -> {
            JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));

            new TransactionTemplate(new JdbcTransactionManager(target))
                    .executeWithoutResult(
                            status -> assertThat(jdbc.queryForObject("select @@autocommit", Integer.class))
                                    .isZero());
        });
    }

    @Test
    void decoratorsDoNotMakeSpringsTransactionLookOlderOrRolledBack() {
        application
                .withBean("pool", HikariDataSource.class, this::newPool)
                .withUserConfiguration(Decorated.class)
                .run(context -> {
                    JdbcTemplate jdbc = new JdbcTemplate(context.getBean(TransactionAwareDataSourceProxy.class));
                    Transactions transactions = context.getBean(Transactions.class);
                    TransactionTemplate template =
                            new TransactionTemplate(context.getBean(JdbcTransactionManager.class));
                    template.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
                    int doubts = transactions.doubts();

                    template.executeWithoutResult(status -> {
                        jdbc.update("delete from product where id = -1");
                        assertThat(transactions.current().viewAge()).isZero();
                        assertThat(transactions.current().wasPartlyRolledBack()).isFalse();
                    });

                    assertThat(transactions.doubts()).isEqualTo(doubts);
                    assertThat(transactions.currentView()).isNull();
                });
    }

    static class Decorated {
        @Bean
        LazyConnectionDataSourceProxy lazy(HikariDataSource pool) {
            return new LazyConnectionDataSourceProxy(pool);
        }

        @Bean
        TransactionAwareDataSourceProxy aware(LazyConnectionDataSourceProxy lazy) {
            return new TransactionAwareDataSourceProxy(lazy);
        }

        @Bean
        JdbcTransactionManager manager(TransactionAwareDataSourceProxy aware) {
            return new JdbcTransactionManager(aware);
        }
    }

    static class BehindInterface {
        @Bean
        DataSource hidden() {
            return new Final(MariaDbTest.database.unpooled());
        }
    }

    @Test
    void aFinalClassBehindAnInterfaceIsObserved() {
        application.withUserConfiguration(BehindInterface.class).run(context -> {
            try (Connection connection = context.getBean(DataSource.class).getConnection()) {
                connection.setAutoCommit(false);
                assertThat(context.getBean(Transactions.class).current()).isNotNull();
            }
        });
    }

    /** As in an application whose tenants' pools are found through a service that uses the database. */
    static class InCycle extends DelegatingDataSource {
        @Autowired
        JdbcTemplate jdbc;

        InCycle() {
            super(MariaDbTest.database.unpooled());
        }
    }

    @Test
    void aDataSourceInACycleHasOneProxy() {
        application
                .withAllowCircularReferences(true)
                .withBean(InCycle.class)
                .withBean(
                        JdbcTemplate.class,
                        () -> new JdbcTemplate(),
                        definition -> definition
                                .getPropertyValues()
                                .add("dataSource", new RuntimeBeanReference(InCycle.class)))
                .run(context -> assertThat(context.getBean(JdbcTemplate.class).getDataSource())
                        .isSameAs(context.getBean(DataSource.class))
                        .matches(AopUtils::isAopProxy));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aFinalClassIsLeftAloneWithAWarning(CapturedOutput log) {
        try (HikariDataSource pool = newPool()) {
            Final bean = new Final(pool);
            application.withBean("sealedOff", Final.class, () -> bean).run(context -> {
                assertThat(context.getBean(Final.class)).isSameAs(bean);
                assertThat(log.getAll()).contains("only Spring's transactions on DataSource 'sealedOff'");
            });
        }
    }

    /** It asks the main database where its tenant lives, and keeps pools that are no beans. */
    static class Tenants extends DelegatingDataSource {
        private final JdbcTemplate directory;

        Tenants(HikariDataSource main) {
            super(MariaDbTest.database.unpooled());
            directory = new JdbcTemplate(main);
        }

        @Override
        public Connection getConnection() throws SQLException {
            directory.queryForObject("select 1", Integer.class);
            return super.getConnection();
        }
    }

    @Test
    void aRouterThatQueriesAnotherBeanOnTheWayIsObserved() {
        application
                .withBean(HikariDataSource.class, this::newPool)
                .withBean(Tenants.class)
                .run(context -> {
                    try (Connection connection = context.getBean(Tenants.class).getConnection()) {
                        connection.setAutoCommit(false);
                        assertThat(context.getBean(Transactions.class).current())
                                .isNotNull();
                    }
                });
    }

    @Test
    void releasingTheConnectionOfAResultSetLeavesSpringsTransactionOpen() {
        application.withBean(HikariDataSource.class, this::newPool).run(context -> {
            DataSource pool = context.getBean(DataSource.class);
            JdbcTemplate jdbc = new JdbcTemplate(pool);

            new TransactionTemplate(new JdbcTransactionManager(pool)).executeWithoutResult(status -> {
                Connection used = jdbc.queryForObject(
                        "select 1", (rows, number) -> rows.getStatement().getConnection());
                DataSourceUtils.releaseConnection(used, pool);

                assertThat(jdbc.queryForObject("select 2", Integer.class)).isEqualTo(2);
            });
        });
    }

    @Test
    void aConnectionThatItsDataSourceKeepsOpenIsForgottenOnRelease() {
        application
                .withBean(
                        SingleConnectionDataSource.class,
                        () -> new SingleConnectionDataSource(
                                database.url(), database.user(), database.password(), true))
                .run(context -> {
                    new JdbcTemplate(context.getBean(DataSource.class)).execute("select 1");

                    assertThat(context.getBean(Transactions.class).currentView())
                            .isNull();
                });
    }

    static class WithField extends DelegatingDataSource {
        final List<String> tenants = List.of("first");

        WithField() {
            super(MariaDbTest.database.unpooled());
        }
    }

    @Test
    void aFinalFieldOfTheBeanCanBeRead() {
        application
                .withBean(WithField.class)
                .run(context ->
                        assertThat(context.getBean(WithField.class).tenants).containsExactly("first"));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    @SuppressWarnings("try")
    void aThreadThatKeepsAConnectionIsToldOnceWhyItCachesLittle(CapturedOutput log) {
        application.withBean(HikariDataSource.class, this::newPool).run(context -> {
            try (ShortIdleTime idle = new ShortIdleTime(context);
                    Connection kept = context.getBean(DataSource.class).getConnection()) {
                Runner.tableOn(kept).jdbc().execute("select 1");
                Transaction view = context.getBean(Transactions.class).currentView();

                await().pollInSameThread()
                        .until(() -> view.viewAgeForLoad().toMillis() > ShortIdleTime.LENGTH.toMillis() + 100);
                assertThat(view.viewAgeForLoad()).isPositive();
            }
            assertThat(log.getAll()).containsOnlyOnce("keeps a connection that Spring did not bind");
        });
    }
}

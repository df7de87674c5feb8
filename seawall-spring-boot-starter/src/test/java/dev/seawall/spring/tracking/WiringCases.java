package dev.seawall.spring.tracking;

import static dev.seawall.spring.tracking.Reads.awaitHit;
import static dev.seawall.spring.tracking.Reads.isHit;
import static dev.seawall.spring.tracking.Reads.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.druid.pool.DruidDataSource;
import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.spring.Node;
import dev.seawall.spring.SeawallAutoConfiguration;
import dev.seawall.spring.SeawallCustomizer;
import dev.seawall.spring.internal.sql.SqlTrackingAutoConfiguration;
import dev.seawall.spring.internal.transaction.ForeignTransactionsAutoConfiguration;
import dev.seawall.sql.TrackedDataSource;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.hibernate.SessionEventListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.transaction.support.TransactionTemplate;

/** The ways in which applications set up their data sources and cache managers. */
abstract class WiringCases {
    private static final String SOURCE = "source";

    private final RedisServer redis;
    private final PostgresServer postgres;
    private final long id;

    WiringCases(RedisServer redis, PostgresServer postgres, long id) {
        this.redis = redis;
        this.postgres = postgres;
        this.id = id;
    }

    @EnableCaching
    static class Caching {}

    ApplicationContextRunner application() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SeawallAutoConfiguration.class,
                        ForeignTransactionsAutoConfiguration.class,
                        SqlTrackingAutoConfiguration.class))
                .withUserConfiguration(Caching.class, Reads.class)
                .withPropertyValues(
                        "seawall.redis=" + redis.uri(),
                        "seawall.namespace=wiring" + id,
                        "seawall.redis-timeout=30s",
                        "seawall.caches.texts.max-staleness=1m",
                        "seawall.caches.texts.track-sql=true");
    }

    ApplicationContextRunner onHikari() {
        return application().withBean(SOURCE, HikariDataSource.class, this::pool);
    }

    HikariDataSource pool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(postgres.jdbcUrl());
        pool.setUsername(postgres.user());
        pool.setPassword(postgres.password());
        pool.setMinimumIdle(0);
        return pool;
    }

    static void run(ApplicationContextRunner application, Consumer<Node> test) {
        application.run(context -> test.accept(new Node(context.getSourceApplicationContext())));
    }

    static DataSource sourceOf(Node node) {
        return node.context().getBean(SOURCE, DataSource.class);
    }

    Supplier<String> name(Node node) {
        return () -> new JdbcTemplate(sourceOf(node))
                .queryForObject("select name from owner where id = ?", String.class, id);
    }

    void rename(DataSource source, String name) {
        new JdbcTemplate(source).update("update owner set name = ? where id = ?", name, id);
    }

    void assertTracks(Node node) {
        awaitHit(node, id, name(node));
        rename(sourceOf(node), "on its own");
        assertThat(awaitHit(node, id, name(node))).isEqualTo("on its own");
        new TransactionTemplate(new JdbcTransactionManager(sourceOf(node)))
                .executeWithoutResult(status -> rename(sourceOf(node), "in a transaction"));
        assertThat(read(node, id, name(node))).isEqualTo("in a transaction");
    }

    @Test
    void aLocalNodeTracks() {
        run(onHikari().withPropertyValues("seawall.local=true"), this::assertTracks);
    }

    @Test
    void aTaskOfSpringsExecutorsCountsOnlyForTheLoadThatSubmittedIt() {
        AtomicInteger decorated = new AtomicInteger();
        ApplicationContextRunner application = onHikari()
                .withBean("pool", ThreadPoolTaskExecutor.class, () -> {
                    ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
                    pool.setTaskDecorator(task -> {
                        decorated.incrementAndGet();
                        return task;
                    });
                    return pool;
                })
                .withBean("simple", SimpleAsyncTaskExecutor.class);
        run(application, node -> {
            JdbcTemplate jdbc = new JdbcTemplate(sourceOf(node));
            Supplier<String> own = () -> jdbc.queryForObject("select count(*) from breed where id = -1", String.class);
            for (String bean : List.of("pool", "simple")) {
                Executor executor = node.context().getBean(bean, Executor.class);
                Supplier<String> handingOff = () -> own.get()
                        + CompletableFuture.supplyAsync(name(node), executor).join();
                awaitHit(node, bean, handingOff);

                CompletableFuture<Void> loading = new CompletableFuture<>();
                CompletableFuture<String> unrelated = CompletableFuture.supplyAsync(
                        () -> {
                            loading.join();
                            return name(node).get();
                        },
                        executor);
                Supplier<String> overlapping = () -> {
                    loading.complete(null);
                    unrelated.join();
                    return own.get();
                };
                awaitHit(node, "beside " + bean, overlapping);
                rename(sourceOf(node), bean);

                assertThat(read(node, bean, handingOff)).endsWith(bean);
                assertThat(Reads.isHit(node, "beside " + bean, overlapping)).isTrue();
            }
            assertThat(decorated).hasPositiveValue();
        });
    }

    @EnableScheduling
    static class Job {
        final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();

        @Scheduled(fixedRate = 5)
        void run() {
            Runnable step = steps.poll();
            if (step != null) {
                step.run();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {ThreadPoolTaskScheduler.class, SimpleAsyncTaskScheduler.class})
    void aScheduledJobCountsForNoLoad(Class<?> scheduler) {
        run(onHikari().withBean("taskScheduler", scheduler).withUserConfiguration(Job.class), node -> {
            JdbcTemplate jdbc = new JdbcTemplate(sourceOf(node));

            awaitHit(node, id, () -> {
                CompletableFuture.runAsync(() -> jdbc.queryForList("select now()"), node.bean(Job.class).steps::add)
                        .join();
                return name(node).get();
            });
        });
    }

    static class OwnManager {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            return RedisCacheManager.create(connections);
        }
    }

    @Test
    void anAdoptedManagerTracks() {
        run(
                onHikari()
                        .withBean(
                                LettuceConnectionFactory.class,
                                () -> new LettuceConnectionFactory(
                                        LettuceConnectionFactory.createRedisConfiguration(redis.uri())))
                        .withUserConfiguration(OwnManager.class)
                        .withPropertyValues("seawall.adopt-cache-manager=true"),
                this::assertTracks);
    }

    @Test
    void druidKeepsTheClassOfItsConnections() {
        DruidDataSource druid = new DruidDataSource();
        druid.setUrl(postgres.jdbcUrl());
        druid.setUsername(postgres.user());
        druid.setPassword(postgres.password());
        druid.setTestWhileIdle(false);
        application().withBean(SOURCE, DruidDataSource.class, () -> druid).run(context -> {
            try (var connection = context.getBean(DruidDataSource.class).getConnection()) {
                assertThat(connection.getConnectedTimeMillis()).isPositive();
            }
            assertTracks(new Node(context.getSourceApplicationContext()));
        });
    }

    static class Router extends AbstractRoutingDataSource {
        Router(DataSource pool) {
            setTargetDataSources(Map.of("primary", pool));
            afterPropertiesSet();
        }

        @Override
        protected Object determineCurrentLookupKey() {
            return "primary";
        }
    }

    static class LazyOverBeans {
        @Bean(SOURCE)
        DataSource lazy(HikariDataSource pool) {
            return new LazyConnectionDataSourceProxy(new Router(pool));
        }
    }

    static class RoutingOverBeans {
        @Bean(SOURCE)
        DataSource routing(HikariDataSource pool) {
            return new Router(pool);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {LazyOverBeans.class, RoutingOverBeans.class})
    void aDataSourceOverPoolsThatAreBeansTracks(Class<?> beans) {
        run(
                application().withBean(HikariDataSource.class, this::pool).withUserConfiguration(beans),
                this::assertTracks);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lazy", "routing", "transaction-aware", "dynamic"})
    void aDataSourceOverAPoolThatIsNoBeanTracks(String kind) {
        try (HikariDataSource pool = pool()) {
            DataSource source = switch (kind) {
                case "lazy" -> new LazyConnectionDataSourceProxy(pool);
                case "routing" -> new Router(pool);
                case "transaction-aware" -> new TransactionAwareDataSourceProxy(pool);
                default -> {
                    DynamicRoutingDataSource dynamic = new DynamicRoutingDataSource(List.of());
                    dynamic.addDataSource("master", pool);
                    yield dynamic;
                }
            };
            run(application().withBean(SOURCE, DataSource.class, () -> source), this::assertTracks);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theReadOnlyPoolOfALazyProxyTracksThoughItIsNoBean(boolean primaryIsBean) {
        try (HikariDataSource primary = pool();
                HikariDataSource replica = pool()) {
            replica.setJdbcUrl(postgres.jdbcUrl() + "&ApplicationName=replica");
            ApplicationContextRunner application = application().withInitializer(context -> {
                GenericApplicationContext beans = (GenericApplicationContext) context;
                if (primaryIsBean) {
                    beans.registerBean("primary", DataSource.class, () -> primary);
                }
                beans.registerBean(SOURCE, DataSource.class, () -> {
                    var lazy = new LazyConnectionDataSourceProxy(
                            primaryIsBean ? beans.getBean("primary", DataSource.class) : primary);
                    lazy.setReadOnlyDataSource(replica);
                    return lazy;
                });
            });
            run(application, node -> {
                TransactionTemplate reading = new TransactionTemplate(new JdbcTransactionManager(sourceOf(node)));
                reading.setReadOnly(true);
                Supplier<String> both = () -> new JdbcTemplate(sourceOf(node))
                                .queryForObject("select name from pet where id = ?", String.class, id)
                        + " " + reading.execute(status -> name(node).get());
                awaitHit(node, id, both);
                assertThat(replica.isRunning()).isTrue();

                rename(sourceOf(node), "new");

                assertThat(read(node, id, both)).isEqualTo("old new");
            });
        }
    }

    @Test
    void databasesOfOneDefaultNameAreKeptApartByAProperty() {
        try (PostgresServer twin = PostgresServer.start();
                HikariDataSource billing = pool()) {
            billing.setJdbcUrl(twin.jdbcUrl());
            new JdbcTemplate(billing).execute("create table owner (id bigint primary key, name text)");
            ApplicationContextRunner application = onHikari()
                    .withBean("billingSource", DataSource.class, () -> billing)
                    .withPropertyValues("seawall.database-names.billingSource=billing");
            run(application, node -> {
                awaitHit(node, id, name(node));

                rename(node.context().getBean("billingSource", DataSource.class), "elsewhere");

                assertThat(isHit(node, id, name(node))).isTrue();
                assertTracks(node);
            });
        }
    }

    @Test
    void aDatabaseNameForNoDataSourceStopsTheStart() {
        onHikari()
                .withPropertyValues("seawall.database-names.sorce=shop")
                .run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                        .hasMessageContainingAll("seawall.database-names.sorce", "[source]"));
    }

    @Test
    void aPoolIsNotStartedBeforeItsFirstUse() {
        onHikari().run(context -> {
            HikariDataSource pool = context.getBean(HikariDataSource.class);
            assertThat(pool.isRunning()).isFalse();
            assertThat(pool.unwrap(TrackedDataSource.class)).isNotNull();
            assertThat(pool.unwrap(HikariDataSource.class)).isNotNull();
        });
    }

    /** Writes as it starts and as it stops, and knows nothing of Seawall. */
    static class Migration implements DisposableBean {
        private final Consumer<String> rename;

        Migration(DataSource source, WiringCases test) {
            rename = name -> test.rename(source, name);
            rename.accept("migrated");
        }

        @Override
        public void destroy() {
            rename.accept("stopped");
        }
    }

    static class NodeAfterMigration {
        @Bean
        SeawallCustomizer waitsForTheTables(DataSource source) {
            return node -> {};
        }
    }

    ApplicationContextRunner migrating() {
        return onHikari().withBean(WiringCases.class, () -> this).withUserConfiguration(Migration.class);
    }

    @Test
    void writesBeforeTheNodeIsMadeAndWhileTheApplicationStopsReachOtherNodes() {
        run(onHikari(), reader -> {
            awaitHit(reader, id, name(reader));
            run(migrating().withUserConfiguration(NodeAfterMigration.class), writer -> {
                await().until(() -> awaitHit(reader, id, name(reader)).equals("migrated"));
            });
            await().until(() -> read(reader, id, name(reader)).equals("stopped"));
        });
    }

    static class FailsAfterMigration {
        FailsAfterMigration(DataSource source, WiringCases test) {
            test.rename(source, "migrated");
            throw new IllegalStateException("The schema is not valid.");
        }
    }

    @Test
    void aMigrationReachesOtherNodesThoughTheStartFailsAfterIt() {
        run(onHikari(), reader -> {
            awaitHit(reader, id, name(reader));
            onHikari()
                    .withBean(WiringCases.class, () -> this)
                    .withUserConfiguration(FailsAfterMigration.class)
                    .run(context -> assertThat(context).getFailure().hasRootCauseMessage("The schema is not valid."));
            await().until(() -> read(reader, id, name(reader)).equals("migrated"));
        });
    }

    @Test
    void withoutTheModuleTheStartStopsAndNamesIt() {
        assertRefused(
                onHikari().withClassLoader(new FilteredClassLoader("dev.seawall.sql")), "dev.seawall:seawall-sql");
    }

    @Test
    void withoutSightOfTheDataSourcesTheStartStops() {
        assertRefused(onHikari().withPropertyValues("seawall.observe-data-sources=false"), "observe-data-sources");
        assertRefused(application().withBean(FinalPool.class), "cannot be subclassed");
    }

    @Test
    void aJpaCacheThatCouldAnswerUnseenStopsTheStart() {
        EntityManagerFactory ofAnotherProvider = (EntityManagerFactory) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {EntityManagerFactory.class},
                (proxy, method, arguments) ->
                        method.getDeclaringClass() == Object.class ? method.invoke(this, arguments) : null);
        assertRefused(onHikari().withBean(EntityManagerFactory.class, () -> ofAnotherProvider), "is not Hibernate's");
        assertRefused(onHikari().withUserConfiguration(OwnSessionListener.class), "second-level cache");
    }

    public static class OwnSessionListener implements SessionEventListener {
        private static final long serialVersionUID = 1L;

        @Bean
        LocalContainerEntityManagerFactoryBean entities(DataSource pool) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(pool);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Clinic.Breed.class.getName()));
            factory.setJpaPropertyMap(Map.of(
                    "hibernate.cache.region.factory_class", MapRegions.class.getName(),
                    "hibernate.session.events.auto", OwnSessionListener.class.getName()));
            return factory;
        }
    }

    static final class FinalPool extends HikariDataSource {}

    static void assertRefused(ApplicationContextRunner application, String cause) {
        application.run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                .hasMessageContainingAll("track-sql", cause));
    }
}

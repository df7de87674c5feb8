package dev.seawall.spring.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.Transactions;
import dev.seawall.WriteScope;
import dev.seawall.spring.Node;
import dev.seawall.spring.SeawallAutoConfiguration;
import dev.seawall.spring.SeawallOutboxAutoConfiguration;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Both writers are cut off from Redis, so their rows stay until a third node relays them. */
class OutboxTest {
    static PostgresServer postgres;
    static RedisServer redis;
    static FaultProxy deadLink;
    static Shop.Database database;
    static JdbcTemplate jdbc;
    static Node overJpa;
    static Node overJdbc;

    enum Writer {
        JPA_WITH_CACHE_OUTSIDE,
        JDBC_WITH_CACHE_INSIDE;

        Node node() {
            return this == JPA_WITH_CACHE_OUTSIDE ? overJpa : overJdbc;
        }

        Products products() {
            return node().bean(Products.class);
        }
    }

    @ImportAutoConfiguration({SeawallAutoConfiguration.class, SeawallOutboxAutoConfiguration.class})
    static class WithOutbox {}

    static class OwnNode {
        @Bean
        Seawall own() {
            return Seawall.connect(redis.uri());
        }
    }

    /** Methods that a refusal cannot stop. */
    static class Late {
        private final Table table;

        Late(Table table) {
            this.table = table;
        }

        @CachePut(cacheNames = "late", key = "#result")
        @Transactional
        public String save(String name) {
            table.rename(1, name);
            return name;
        }

        @CacheEvict(cacheNames = "late", key = "#name")
        @Transactional
        public CompletableFuture<String> saveAndSaySoLater(String name) {
            table.rename(1, name);
            return CompletableFuture.completedFuture(name);
        }
    }

    @BeforeAll
    static void start() {
        postgres = PostgresServer.start();
        redis = RedisServer.start();
        deadLink = FaultProxy.to(redis);
        deadLink.refuse();
        database = Shop.Database.of(postgres).withTables();
        jdbc = new JdbcTemplate(new DriverManagerDataSource(database.url(), database.user(), database.password()));
        jdbc.update("insert into product values (1, 'old')");
        overJdbc = node(
                deadLink.uri(),
                List.of(Shop.CacheInside.class, Shop.Jdbc.class, WithOutbox.class),
                "seawall.outbox.create-schema=true");
        overJpa = node(deadLink.uri(), List.of(Shop.CacheOutside.class, Shop.Jpa.class));
    }

    /** With a pool of one, nothing that needs a second connection can pass. */
    static Node node(String redisUri, List<Class<?>> setup, String... more) {
        return Node.start(
                redisUri,
                Stream.<Class<?>>concat(setup.stream(), Stream.of(Products.class, Late.class))
                        .toList(),
                Stream.concat(
                                Stream.of(
                                        "seawall.outbox.enabled=true",
                                        "spring.datasource.url=" + database.url(),
                                        "spring.datasource.username=" + database.user(),
                                        "spring.datasource.password=" + database.password(),
                                        "spring.datasource.hikari.maximum-pool-size=1",
                                        "spring.data.redis.repositories.enabled=false"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    @AfterAll
    static void stop() {
        deadLink.restore();
        Stream.of(overJpa, overJdbc).parallel().forEach(Node::close);
        deadLink.close();
        redis.close();
        postgres.close();
    }

    @BeforeEach
    void reset() {
        jdbc.update("update product set name = 'old'");
        jdbc.update("delete from seawall_outbox");
    }

    @ParameterizedTest
    @EnumSource
    void eachAnnotationStoresOneRowInItsMethodsTransaction(Writer writer) {
        Runnable noneIsCommittedYet = () -> assertThat(rows()).isEmpty();

        writer.products().rename(1, "evicted", noneIsCommittedYet);
        assertOneRowWasCommittedWithTheProduct();
        writer.products().save(1, "put", noneIsCommittedYet);
        assertOneRowWasCommittedWithTheProduct();
        writer.products().renameApart(1, "apart", noneIsCommittedYet);
        assertOneRowWasCommittedWithTheProduct();

        writer.products().importAll(noneIsCommittedYet);
        assertThat(rows()).containsExactly("CACHE products");
    }

    @Test
    void theOutboxCoversAnOutageIfAskedToAndAlsoLogsARollbackAndAnEvictionFromAnotherNodesCache() {
        try (FaultProxy link = FaultProxy.to(redis);
                Node covered = node(
                        link.uri(),
                        List.of(Shop.CacheOutside.class, Shop.Jdbc.class, WithOutbox.class),
                        "seawall.namespace=covered",
                        "seawall.outbox.cover-outages=true")) {
            Seawall seawall = covered.bean(Seawall.class);
            seawall.cache("any", Long.class, String.class).build();
            FleetCaches fleet = covered.bean(FleetCaches.class);

            // The method may have committed something elsewhere.
            assertThatThrownBy(() -> covered.bean(Products.class).rename(1, "never", () -> {
                        throw new IllegalStateException("Out of stock");
                    }))
                    .hasMessage("Out of stock");
            await().untilAsserted(() -> assertThat(rows()).contains("KEY products 1"));
            fleet.evict("elsewhere", List.of("told"));
            assertThat(rows()).contains("KEY elsewhere told");

            link.refuse();

            await().until(() -> seawall.stats().coveringOutage());
            fleet.evict("elsewhere", List.of("untold"));
            assertThat(rows()).contains("KEY elsewhere untold");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRolledBackMethodLeavesNoRow(Writer writer) {
        assertThatThrownBy(() -> writer.products().rename(1, "never", () -> {
                    throw new IllegalStateException("Out of stock");
                }))
                .hasMessage("Out of stock");

        assertThat(rows()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionThatSwallowsARefusalDoesNotPassForCommitted(Writer writer) {
        SeawallCache<Long, String> refused = writer.node()
                .bean(Seawall.class)
                .cache("refused", Long.class, String.class)
                .build();
        Runnable swallow =
                () -> assertThatThrownBy(() -> refused.invalidate(1L)).isInstanceOf(SeawallException.class);
        Runnable beforeCommit = () -> registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                swallow.run();
            }
        });
        Runnable beforeCompletion = () -> registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
                swallow.run();
            }
        });
        whileTheOutboxTakesOnly("name <> 'refused'", () -> {
            for (Runnable inTheMethod : List.of(swallow, beforeCommit, beforeCompletion)) {
                assertThatThrownBy(() -> writer.products().rename(1, "lost", inTheMethod))
                        .hasMessageContaining("picky");
            }
        });
        assertThat(jdbc.queryForObject("select name from product", String.class))
                .isEqualTo("old");
    }

    @Test
    void aRefusalThatComesTooLateToStopTheCommitIsReportedAndCountsAsARollback() {
        SeawallCache<Long, String> names = overJdbc.bean(Seawall.class)
                .cache("too-late", Long.class, String.class)
                .build();
        DataSource pool = overJdbc.bean(DataSource.class);
        // No bean, so Seawall does not hear of the moment before its commit.
        TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(pool));
        List<Boolean> outcomes = new ArrayList<>();
        whileTheOutboxTakesOnly("name <> 'too-late'", () -> {
            assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                        new JdbcTemplate(pool).update("update product set name = 'lost'");
                        overJdbc.bean(Transactions.class).current().afterCompletion(outcomes::add);
                        registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void beforeCommit(boolean readOnly) {
                                assertThatThrownBy(() -> names.invalidate(1L)).isInstanceOf(SeawallException.class);
                            }
                        });
                    }))
                    .isInstanceOf(SeawallException.class)
                    .hasMessageContaining("may have rolled");
        });
        assertThat(jdbc.queryForObject("select name from product", String.class))
                .isEqualTo("old");
        assertThat(outcomes).containsExactly(false);
    }

    @Test
    void onlyASavepointFromBeforeARefusalUndoesIt() {
        SeawallCache<Long, String> refused = overJdbc.bean(Seawall.class)
                .cache("vetoed", Long.class, String.class)
                .build();
        JdbcTemplate own = new JdbcTemplate(overJdbc.bean(DataSource.class));
        Runnable swallow = () -> {
            // Unseen by Spring, so that the transaction survives the failure, as it does on MariaDB.
            own.execute("savepoint unseen");
            assertThatThrownBy(() -> refused.invalidate(1L)).isInstanceOf(SeawallException.class);
            own.execute("rollback to savepoint unseen");
            TransactionStatus status = TransactionAspectSupport.currentTransactionStatus();
            status.rollbackToSavepoint(status.createSavepoint());
        };
        Runnable undo = () -> {
            TransactionStatus status = TransactionAspectSupport.currentTransactionStatus();
            Object before = status.createSavepoint();
            assertThatThrownBy(() -> refused.invalidate(1L)).isInstanceOf(SeawallException.class);
            status.rollbackToSavepoint(before);
        };
        whileTheOutboxTakesOnly("name <> 'vetoed'", () -> {
            assertThatThrownBy(() -> overJdbc.bean(Products.class).rename(1, "lost", swallow))
                    .hasMessageContaining("picky");
            overJdbc.bean(Products.class).rename(1, "kept", undo);
            assertThat(jdbc.queryForObject("select name from product", String.class))
                    .isEqualTo("kept");
        });
    }

    @Test
    void aMethodThatHasCommittedIsNotRefusedAndItsRowsGetASecondChance() {
        Late late = overJpa.bean(Late.class);
        // Rows that are stored ahead of their change are held back for longer.
        whileTheOutboxTakesOnly("due_at - stored_at < 1000", () -> {
            assertThat(late.save("one")).isEqualTo("one");
            assertThat(late.saveAndSaySoLater("two").join()).isEqualTo("two");
        });

        assertThat(rows()).contains("KEY late one", "KEY late two");
    }

    @Test
    void aMethodInsideALongerWriteStoresOnlyItsOwnRows() {
        WriteScope batch = overJpa.bean(Seawall.class).beginWrite();
        try (batch) {
            for (int i = 0; i < 4; i++) {
                overJpa.bean(Products.class).rename(1, "name " + i, () -> {});
            }
        }

        assertThat(rows()).hasSize(4);
    }

    @Test
    void aRequestThatHoldsAConnectionStoresAWriteOutsideTransactionsThroughIt() {
        EntityManagerFactory factory = overJpa.bean(EntityManagerFactory.class);
        EntityManager session = factory.createEntityManager();
        TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
        try {
            session.find(Product.class, 1L);
            overJpa.bean(Seawall.class)
                    .cache("own", Long.class, String.class)
                    .build()
                    .write(1L, () -> assertThat(rows()).contains("KEY own 1"));
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
            session.close();
        }
    }

    @Test
    void anotherNodeRelaysWhatACutOffWriterLeftAndDeletesItsOwnRows() {
        try (Node reader = node(
                redis.uri(),
                List.of(Shop.CacheOutside.class, Shop.Jdbc.class, WithOutbox.class),
                "seawall.defaults.max-staleness=1m")) {
            Products reads = reader.bean(Products.class);
            assertThat(reads.name(1)).isEqualTo("old");

            overJpa.bean(Products.class).rename(1, "new", () -> {});

            await().until(() -> reads.name(1).equals("new") && rows().isEmpty());

            // Never due, so only its writer can delete it.
            jdbc.execute("create function later() returns trigger as $$ begin new.due_at = new.due_at + 3600000;"
                    + " return new; end $$ language plpgsql;"
                    + " create trigger later before insert on seawall_outbox for each row execute function later()");
            reads.rename(1, "newer", () -> {});
            await().until(() -> rows().isEmpty());
        } finally {
            jdbc.execute("drop function if exists later cascade");
        }
    }

    @Test
    void aSetupThatWouldLeaveWritesUnrecordedStopsTheStart() {
        List<Class<?>> lean = List.of(Shop.Jdbc.class, WithOutbox.class);

        assertThatThrownBy(() -> node(redis.uri(), lean, "seawall.outbox.table=missing"))
                .hasStackTraceContaining("seawall.outbox.create-schema");
        assertThatThrownBy(() -> node(redis.uri(), List.of(OwnNode.class, Shop.Jdbc.class, WithOutbox.class)))
                .hasStackTraceContaining("Pass the Outbox bean");
        assertThatThrownBy(() -> Node.start(redis.uri(), List.of(WithOutbox.class), "seawall.outbox.enabled=true"))
                .hasStackTraceContaining(DataSource.class.getSimpleName() + " bean");
    }

    /** PostgreSQL notes in each row the transaction that wrote it. */
    private static void assertOneRowWasCommittedWithTheProduct() {
        assertThat(rows()).containsExactly("KEY products 1");
        assertThat(jdbc.queryForObject("select xmin::text from seawall_outbox", String.class))
                .isEqualTo(jdbc.queryForObject("select xmin::text from product", String.class));
        jdbc.update("delete from seawall_outbox");
    }

    private static List<String> rows() {
        return jdbc.queryForList("select concat_ws(' ', kind, name, key_text) from seawall_outbox", String.class);
    }

    /** The table refuses other rows, with an error that says "picky". */
    private static void whileTheOutboxTakesOnly(String condition, Runnable steps) {
        jdbc.execute("alter table seawall_outbox add constraint picky check (" + condition + ")");
        try {
            steps.run();
        } finally {
            jdbc.execute("alter table seawall_outbox drop constraint picky");
        }
    }
}

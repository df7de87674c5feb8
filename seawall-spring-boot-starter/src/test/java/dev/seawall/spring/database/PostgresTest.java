package dev.seawall.spring.database;

import static dev.seawall.spring.Callers.call;
import static dev.seawall.spring.Callers.letRedisClockRun;
import static dev.seawall.spring.Callers.run;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.spring.Hold;
import dev.seawall.testkit.PostgresServer;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.servlet.Filter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.domain.PageRequest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** PostgreSQL at READ COMMITTED, with the cases that do not depend on the database. */
@ExtendWith(OutputCaptureExtension.class)
class PostgresTest {
    static PostgresServer server;
    static Shop.Database database;

    @BeforeAll
    static void start() {
        server = PostgresServer.start();
        database = Shop.Database.of(server).withTables();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Nested
    class WithJdbc extends TransactionCases {
        WithJdbc() {
            super(database, Shop.Jdbc.class);
        }

        @Override
        boolean keepsWhatItRead() {
            return false;
        }

        @Test
        void aTransactionThatSeesTheLatestCommitsLoadsOnce() {
            readOnly().execute(status -> here.name(id));
            node.awaitIdle();
            letRedisClockRun(ofMillis(100));

            assertThat(otherNode.cache("products").get(id)).isNotNull();
        }

        /** The method may commit to a store that no transaction manager knows of, and the node may then die. */
        @Test
        void aTransactionalMethodDoesNotRunBeforeItsMarkIsAcknowledged() {
            use(Advice.CACHE_INSIDE);
            here.rename(insert(), "so that the script is loaded", NOTHING);
            node.awaitIdle();
            AtomicBoolean ran = new AtomicBoolean();

            link.holdReplies();
            CompletableFuture<Void> write = run(() -> here.change(id, () -> ran.set(true)));
            try {
                await().during(Duration.ofMillis(200)).until(() -> !ran.get());
            } finally {
                link.restore();
            }
            write.join();
            assertThat(ran).isTrue();
        }

        @Test
        void aMissDoesNotAskTheDatabaseForItsIsolationLevel() {
            transaction().executeWithoutResult(status -> {
                Integer session = jdbc.queryForObject("select pg_backend_pid()", Integer.class);
                assertThat(node.cache("products").get(id, () -> "loaded")).isEqualTo("loaded");

                String lastQuery = new JdbcTemplate(database.unpooled())
                        .queryForObject("select query from pg_stat_activity where pid = ?", String.class, session);
                assertThat(lastQuery).isEqualTo("select pg_backend_pid()");
            });
        }

        @Test
        void aSnapshotThatAStatementAskedForIsNotKept() {
            transaction().executeWithoutResult(status -> {
                jdbc.execute("set transaction isolation level repeatable read");
                assertThatALoadFromBeforeAWriteIsNotKept();
            });
            assertBothNodesRead("new");
        }

        @Test
        void aSnapshotThatAFunctionAskedForInAnEarlierCheckoutIsNotKept() {
            // The pool gives a thread the connection that it had last.
            jdbc.execute("select set_config('default_transaction_isolation', 'repeatable read', false)");
            try {
                transaction().executeWithoutResult(status -> assertThatALoadFromBeforeAWriteIsNotKept());
            } finally {
                jdbc.execute("set default_transaction_isolation = 'read committed'");
            }
            assertBothNodesRead("new");
        }

        private void assertThatALoadFromBeforeAWriteIsNotKept() {
            jdbc.execute("select 1");
            run(() -> there.rename(id, "new", NOTHING)).join();
            otherNode.awaitSent("products");
            letRedisClockRun(ofMillis(100));
            assertThat(here.name(id)).isEqualTo("old");
        }

        @Test
        void whatWasRolledBackToASavepointIsNotKeptThoughTheTransactionCommits() {
            long loaded = insert();
            TransactionTemplate nested = transaction();
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            transaction()
                    .executeWithoutResult(outer -> nested.executeWithoutResult(inner -> {
                        here.save(id, "rolled back", NOTHING);
                        node.bean(Table.class).rename(loaded, "rolled back");
                        here.name(loaded);
                        inner.setRollbackOnly();
                    }));

            assertBothNodesRead("old");
            assertThat(here.name(loaded)).isEqualTo("old");
        }

        @Test
        void nothingIsCachedAtReadUncommitted() {
            TransactionTemplate dirty = readOnly();
            dirty.setIsolationLevel(TransactionDefinition.ISOLATION_READ_UNCOMMITTED);
            dirty.execute(status -> here.name(id));
            assertThat(otherNode.cache("products").get(id)).isNull();

            // A loader that runs no statement may pass on what the transaction read before.
            long refused = node.stats("products").refusedFills();
            dirty.execute(status -> node.cache("products").get(id, () -> "read before"));
            assertThat(node.stats("products").refusedFills()).isEqualTo(refused + 1);
        }

        @ParameterizedTest
        @EnumSource
        void aMethodThatBeginsItsOwnTransactionAtReadUncommittedIsNotCached(Advice advice) {
            use(advice);
            here.dirtyName(id);

            assertThat(otherNode.cache("products").get(id)).isNull();
        }

        @Test
        void aFutureSeesTheChangeOfItsCallersTransaction() {
            transaction().executeWithoutResult(status -> {
                here.rename(id, "new", NOTHING);
                assertThat(here.nameLater(id).join()).isEqualTo("new");
                status.setRollbackOnly();
            });
            assertBothNodesRead("old");
        }

        @ParameterizedTest
        @EnumSource
        void aNewInnerTransactionClearsAtItsCommitThoughItsCallerHasTheSameName(Advice advice) {
            use(advice);
            here.name(id);
            node.bean(Products.Facade.class).importAll(() -> {
                here.importAll(() -> node.bean(Table.class).rename(id, "new"));
                assertThat(readAside()).isEqualTo("new");
            });
        }

        /** Spring hides the thread's transaction while that of another manager runs, and leaves its connection in use. */
        TransactionTemplate ofAnotherManager(boolean readOnly) {
            TransactionTemplate template = new TransactionTemplate(new JdbcTransactionManager(
                    new DriverManagerDataSource(database.url(), database.user(), database.password())));
            template.setReadOnly(readOnly);
            return template;
        }

        @Test
        void anUncommittedRowIsNotSharedFromInsideAnotherManagersTransaction() {
            // As the managers of Kafka and JMS are.
            JdbcTransactionManager silent =
                    (JdbcTransactionManager) ofAnotherManager(false).getTransactionManager();
            silent.setTransactionSynchronization(JdbcTransactionManager.SYNCHRONIZATION_NEVER);
            transaction().executeWithoutResult(status -> {
                node.bean(Table.class).rename(id, "rolled back");
                ofAnotherManager(true).execute(inner -> here.name(id));
                new TransactionTemplate(silent).execute(inner -> here.name(id));
                status.setRollbackOnly();
            });
            assertBothNodesRead("old");
        }

        @Test
        void anEvictionInsideAnotherManagersTransactionLastsUntilTheOuterCommit() {
            transaction().executeWithoutResult(status -> {
                ofAnotherManager(false).executeWithoutResult(inner -> here.rename(id, "new", NOTHING));
                assertThat(readAside()).isEqualTo("old");
            });
            assertBothNodesRead("new");
        }

        @ParameterizedTest
        @EnumSource
        void aStrongWriteWaitsWithoutItsConnection(Advice advice) {
            use(advice);
            Hold hold = new Hold();
            CompletableFuture<Void> write = run(() -> here.renameStrongly(id, "new", () -> hold.stopWith(true)));
            hold.awaitReached();
            hold.release();

            await().until(() ->
                    node.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections() == 0);
            assertThat(node.stats().openWrites()).isEqualTo(1);
            write.join();
            assertThat(node.stats().openWrites()).isZero();
        }

        @Test
        void aStrongWriteThatRedisDidNotConfirmIsReportedAfterEveryListenerHasRun() {
            use(Advice.CACHE_INSIDE);
            AtomicBoolean told = new AtomicBoolean();
            assertThatThrownBy(() -> transaction().executeWithoutResult(status -> {
                        here.renameStrongly(id, "new", NOTHING);
                        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void afterCommit() {
                                told.set(true);
                            }
                        });
                        cutOff();
                    }))
                    .isInstanceOf(WriteNotConfirmedException.class);
            reconnect();

            assertThat(told).isTrue();
            assertThat(node.bean(Table.class).name(id)).isEqualTo("new");
        }

        @Test
        void anEvictionThatCannotReachRedisAfterTheCommitIsReplayed() {
            assertBothNodesRead("old");
            transaction().executeWithoutResult(status -> {
                cutOff();
                here.rename(id, "new", NOTHING);
            });
            assertThat(node.stats().undeliveredInvalidations()).isEqualTo(1);

            reconnect();
            assertThat(node.cache("products").get(id)).isNull();
        }
    }

    @Nested
    class WithJpa extends TransactionCases {
        WithJpa() {
            super(database, Shop.Jpa.class);
        }

        @Override
        boolean keepsWhatItRead() {
            return true;
        }

        /** Runs as a web request does under spring.jpa.open-in-view. */
        void inRequest(Consumer<EntityManager> handler) {
            EntityManagerFactory factory = node.bean(EntityManagerFactory.class);
            try {
                node.bean(Filter.class).doFilter(null, null, (request, response) -> {
                    try (EntityManager session = factory.createEntityManager()) {
                        TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
                        handler.accept(session);
                    } finally {
                        TransactionSynchronizationManager.unbindResource(factory);
                    }
                });
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }

        @Test
        void aRepositoryReadsAndEvictsByElementInTheEntriesOfFindById() {
            ProductRepository repository = node.bean(ProductRepository.class);
            Product product = repository.findById(id).orElseThrow();
            String old = product.name;
            jdbc.update("update product set name = 'unseen' where id = ?", id);
            assertThat(repository.findAllById(List.of(-1L, id)))
                    .extracting(row -> row.name)
                    .containsExactly(old);

            product.name = "saved";
            repository.saveAll(List.of(product));

            assertThat(repository.findById(id).orElseThrow().name).isEqualTo("saved");
        }

        @Test
        void entitiesAndPagesOfThemReachAnotherNodeAsPlainObjects() {
            jdbc.update("insert into review values (?, ?)", id, id);
            jdbc.update("update product set name = 'reviewed' where id = ?", id);
            ProductRepository repository = node.bean(ProductRepository.class);
            ProductRepository other = otherNode.bean(ProductRepository.class);
            Product product = repository.findById(id).orElseThrow();
            repository.findByName("reviewed", PageRequest.of(0, 5));

            assertThat(other.findById(id).orElseThrow().reviews)
                    .isExactlyInstanceOf(ArrayList.class)
                    .hasSize(1);
            assertThat(other.findByName("reviewed", PageRequest.of(0, 5)).getContent())
                    .singleElement()
                    .matches(each -> each.reviews.get(0).product == each);
            assertThat(otherNode.stats("entities").loads()).isZero();

            product.name = "saved";
            repository.save(product);
            assertThat(repository.findById(id).orElseThrow().name).isEqualTo("saved");
        }

        @Test
        void anEntityWithAnUnloadedAssociationIsReturnedAndNotCachedWithOneMessage(CapturedOutput log) {
            ProductRepository repository = node.bean(ProductRepository.class);

            assertThat(List.of(repository.findLazyById(id), repository.findLazyById(id)))
                    .allMatch(each -> each.name.equals("old"));
            assertThat(node.cache("lazy").get(id)).isNull();
            assertThat(log.getAll().lines().filter(line -> line.contains("'lazy'")))
                    .singleElement()
                    .asString()
                    .contains("reviews");
        }

        @ParameterizedTest
        @EnumSource
        void anEntityThatARequestLoadedBeforeAnothersWriteIsNotKept(Advice advice) {
            use(advice);
            inRequest(session -> {
                session.find(Product.class, id);
                run(() -> there.rename(id, "new", NOTHING)).join();
                otherNode.awaitSent("products");
                letRedisClockRun(ofMillis(100));
                assertThat(here.nameInTransaction(id, UnaryOperator.identity())).isEqualTo("old");
            });
            assertBothNodesRead("new");
        }

        @ParameterizedTest
        @EnumSource
        void anEntityThatARequestChangedAndNeverSavedIsNotKept(Advice advice) {
            use(advice);
            here.rename(id, "saved", NOTHING);
            letRedisClockRun(ofMillis(100));
            inRequest(session -> {
                session.find(Product.class, id).name = "never saved";
                assertThat(here.nameInTransaction(id, UnaryOperator.identity())).isEqualTo("never saved");
            });
            assertBothNodesRead("saved");
        }

        @Test
        void aFutureDoesNotPutAnEntityThatARequestLoadedBeforeAnothersWrite() {
            inRequest(session -> {
                session.find(Product.class, id);
                run(() -> there.rename(id, "new", NOTHING)).join();
                otherNode.awaitSent("products");
                letRedisClockRun(ofMillis(100));
                assertThat(here.reloadLater(id).join()).isEqualTo("old");
            });
            assertBothNodesRead("new");
        }

        @Test
        void anEntityOfASessionThatWasOpenedByHandIsNotKept() {
            try (EntityManager session = node.bean(EntityManagerFactory.class).createEntityManager()) {
                session.find(Product.class, id);
                run(() -> there.rename(id, "new", NOTHING)).join();
                assertThat(node.cache("products").get(id, () -> session.find(Product.class, id).name))
                        .isEqualTo("old");
            }
            assertThat(otherNode.cache("products").get(id)).isNull();
        }

        @Test
        void whatHibernatesOwnTransactionRollsBackIsNotKept() {
            try (EntityManager session = node.bean(EntityManagerFactory.class).createEntityManager()) {
                session.getTransaction().begin();
                session.find(Product.class, id).name = "never saved";
                assertThat(node.cache("products").get(id, () -> session.find(Product.class, id).name))
                        .isEqualTo("never saved");
                session.getTransaction().rollback();
            }
            node.awaitIdle();
            assertThat(otherNode.cache("products").get(id)).isNull();
        }

        @Test
        void bootsMetersStillSeeThePool() {
            transaction().executeWithoutResult(status -> {
                here.name(id);
                assertThat(node.bean(MeterRegistry.class)
                                .get("jdbc.connections.active")
                                .gauge()
                                .value())
                        .isOne();
            });
        }

        @Test
        void aRequestWithOtherEntitiesStillFillsTheCache() {
            long other = insert();
            here.rename(id, "new", NOTHING);
            letRedisClockRun(ofMillis(100));
            inRequest(session -> {
                session.find(Product.class, other);
                here.name(id);
            });
            node.awaitSent("products");
            assertThat(otherNode.cache("products").get(id, String.class)).isEqualTo("new");
        }

        @Test
        void aRequestThatHoldsAConnectionDoesNotWaitLongForALoadThatMayNeedIt() {
            Hold hold = new Hold();
            CompletableFuture<String> leader = call(() -> there.nameInTransaction(id, hold::stopWith));
            hold.awaitReached();

            assertThat(run(() -> inRequest(session -> {
                        transaction()
                                .execute(status ->
                                        session.createNativeQuery("select 1").getSingleResult());
                        here.name(id);
                    })))
                    .succeedsWithin(ofSeconds(10));
            hold.release();
            leader.join();
        }
    }
}

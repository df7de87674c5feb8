package dev.seawall.spring.database;

import static dev.seawall.spring.Callers.call;
import static dev.seawall.spring.Callers.crowd;
import static dev.seawall.spring.Callers.letRedisClockRun;
import static dev.seawall.spring.Callers.run;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Seawall;
import dev.seawall.spring.Hold;
import dev.seawall.spring.Node;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Two nodes on one database. One has its cache advice outside its transaction advice, and the other inside. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionCases {
    private static final AtomicLong ids = new AtomicLong();
    static final Runnable NOTHING = () -> {};

    final RedisServer redis = RedisServer.start();
    final FaultProxy link = FaultProxy.to(redis);
    final Node outside;
    final Node inside;
    final JdbcTemplate jdbc;

    long id;
    Node node;
    Node otherNode;
    Products here;
    Products there;

    enum Advice {
        CACHE_OUTSIDE,
        CACHE_INSIDE
    }

    TransactionCases(Shop.Database database, Class<?> access) {
        outside = Shop.start(link.uri(), database, access, Shop.CacheOutside.class);
        inside = Shop.start(link.uri(), database, access, Shop.CacheInside.class);
        jdbc = new JdbcTemplate(outside.bean(DataSource.class));
        new JdbcTemplate(inside.bean(DataSource.class)).execute("select 1"); // Starts its pool.
    }

    @BeforeEach
    void newRow() {
        id = insert();
        use(Advice.CACHE_OUTSIDE);
    }

    @AfterEach
    void nothingIsLeft() {
        outside.awaitIdle();
        inside.awaitIdle();
    }

    @AfterAll
    void stop() {
        outside.close();
        inside.close();
        link.close();
        redis.close();
    }

    long insert() {
        long row = ids.incrementAndGet();
        jdbc.update("insert into product values (?, 'old')", row);
        return row;
    }

    void use(Advice advice) {
        node = advice == Advice.CACHE_OUTSIDE ? outside : inside;
        otherNode = advice == Advice.CACHE_OUTSIDE ? inside : outside;
        here = node.bean(Products.class);
        there = otherNode.bean(Products.class);
    }

    TransactionTemplate transaction() {
        return new TransactionTemplate(node.bean(PlatformTransactionManager.class));
    }

    TransactionTemplate readOnly() {
        TransactionTemplate template = transaction();
        template.setReadOnly(true);
        return template;
    }

    /** Reads as another request on the same node would. */
    String readAside() {
        return call(() -> here.name(id)).join();
    }

    void assertBothNodesRead(String name) {
        assertThat(here.name(id)).isEqualTo(name);
        await().atMost(ofSeconds(5)).until(() -> there.name(id), name::equals);
    }

    void cutOff() {
        link.refuse();
        link.reset();
        await().until(() -> !node.stats().usingRedis());
    }

    void reconnect() {
        link.restore();
        await().until(() -> Stream.of(outside.stats(), inside.stats())
                .allMatch(stats -> stats.usingRedis() && stats.undeliveredInvalidations() == 0));
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatWasReadBeforeAnothersCommitIsNotKept(Advice advice) {
        use(advice);
        transaction().executeWithoutResult(status -> {
            here.rename(id, "new", NOTHING);
            assertThat(readAside()).isEqualTo("old");
            assertThat(call(() -> there.name(id)).join()).isEqualTo("old");
        });
        assertBothNodesRead("new");

        here.rename(id, "newer", () -> assertThat(readAside()).isEqualTo("new"));
        assertBothNodesRead("newer");
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionSeesItsOwnChangeAndNobodyElseDoesBeforeOrAfterItsRollback(Advice advice) {
        use(advice);
        here.name(id);
        transaction().executeWithoutResult(status -> {
            here.save(id, "uncommitted", NOTHING);
            assertThat(readAside()).isEqualTo("old");
            assertThat(here.name(id)).isEqualTo("uncommitted");
            assertThat(readAside()).isEqualTo("old");
            status.setRollbackOnly();
        });
        assertBothNodesRead("old");
    }

    @Test
    void aChangeThatNoAnnotationAnnouncedIsNotSharedEither() {
        transaction().executeWithoutResult(status -> {
            node.bean(Table.class).rename(id, "uncommitted");
            assertThat(here.name(id)).isEqualTo("uncommitted");
            assertThat(node.cache("products").get(id)).isNull();
            status.setRollbackOnly();
        });
        assertBothNodesRead("old");
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatItsMethodRolledBackInSilenceIsNotKept(Advice advice) {
        use(advice);
        assertThat(here.tryOut(id, "rolled back")).isEqualTo("rolled back");
        assertBothNodesRead("old");

        here.save(
                id,
                "rolled back",
                () -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly());
        assertBothNodesRead("old");
    }

    @ParameterizedTest
    @EnumSource
    void aCommittedPutSavesTheLoad(Advice advice) {
        use(advice);
        here.name(insert());
        letRedisClockRun(ofMillis(100));
        here.save(id, "new", NOTHING);
        node.awaitSent("products");
        int loads = there.loads();

        assertThat(there.name(id)).isEqualTo("new");
        assertThat(there.loads()).isEqualTo(loads);
    }

    @ParameterizedTest
    @EnumSource
    void theWriteOfANewInnerTransactionEndsWithThatOne(Advice advice) {
        use(advice);
        transaction().executeWithoutResult(status -> {
            here.renameApart(id, "new", () -> assertThat(readAside()).isEqualTo("old"));
            assertThat(readAside()).isEqualTo("new");
            assertThat(node.stats().openWrites()).isZero();
            status.setRollbackOnly();
        });
        assertBothNodesRead("new");
    }

    @Test
    void aNewInnerTransactionDoesNotEndTheOuterOnesWrite() {
        long other = insert();
        transaction().executeWithoutResult(status -> {
            here.rename(id, "new", NOTHING);
            here.renameApart(other, "new", NOTHING);
            assertThat(readAside()).isEqualTo("old");
            assertThat(here.name(id)).isEqualTo("new");
        });
        assertBothNodesRead("new");
    }

    @ParameterizedTest
    @EnumSource
    void aFutureThatCompletesBeforeTheCommitDoesNotEndTheWrite(Advice advice) {
        use(advice);
        transaction().executeWithoutResult(status -> {
            here.renameAtOnceAndSaySoLater(id, "new").join();
            assertThat(readAside()).isEqualTo("old");
        });
        assertBothNodesRead("new");
    }

    @Test
    void aListenerOfTheCommitFindsTheCacheCleared() {
        here.name(id);
        List<String> seen = new ArrayList<>();
        transaction().executeWithoutResult(status -> {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    seen.add(readAside());
                }
            });
            node.bean(Table.class).rename(id, "new");
            node.cache("products").clear();
        });
        assertThat(seen).containsExactly("new");
    }

    /** At REPEATABLE READ the database has the old row; with JPA the persistence context has, at any level. */
    @Test
    void whatATransactionStillSeesOfARowThatAnotherHasChangedIsNotKept() {
        for (TransactionTemplate template : List.of(readOnly(), transaction())) {
            id = insert();
            String seen = template.execute(status -> {
                node.bean(Table.class).name(id);
                run(() -> there.rename(id, "new", NOTHING)).join();
                return here.name(id);
            });

            assertThat(seen).isEqualTo(keepsWhatItRead() ? "old" : "new");
            assertBothNodesRead("new");
        }
    }

    abstract boolean keepsWhatItRead();

    @ParameterizedTest
    @EnumSource
    void loadsInTransactionsComeToBeCached(Advice advice) {
        use(advice);
        for (TransactionTemplate template : List.of(readOnly(), transaction())) {
            id = insert();
            await().until(() -> {
                template.execute(status -> here.nameInTransaction(id, UnaryOperator.identity()));
                letRedisClockRun(ofMillis(100));
                return otherNode.cache("products").get(id) != null;
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void moreCallersThanConnectionsDoNotDeadlock(Advice advice) {
        use(advice);
        Hold hold = new Hold();
        // It has the lease, and will need a connection when all are taken by callers who wait for it.
        CompletableFuture<String> leader = call(() -> node.cache("products")
                .get(id, () -> hold.stopWith(node.bean(Table.class)).name(id)));
        hold.awaitReached();
        List<CompletableFuture<String>> calls = crowd(
                3 * Shop.POOL,
                caller -> readOnly().execute(status -> {
                    node.bean(Table.class).name(id);
                    return here.nameInTransaction(id, UnaryOperator.identity());
                }));
        await().until(() ->
                node.bean(HikariDataSource.class).getHikariPoolMXBean().getThreadsAwaitingConnection() > 0);
        hold.release();

        assertThat(leader).succeedsWithin(ofSeconds(20));
        assertThat(calls).map(CompletableFuture::join).containsOnly("old");
    }

    @Test
    void aLockIsHeldUntilTheCallersTransactionEnds() {
        transaction().executeWithoutResult(status -> {
            here.append(id, "!");
            assertThat(call(() -> otherNode
                                    .bean(Seawall.class)
                                    .lock("product:" + id)
                                    .tryAcquire())
                            .join())
                    .isEmpty();
        });
        crowd(8, caller -> {
                    (caller % 2 == 0 ? here : there).append(id, "!");
                    return true;
                })
                .forEach(CompletableFuture::join);

        assertThat(node.bean(Table.class).name(id)).isEqualTo("old" + "!".repeat(9));
    }
}

package dev.seawall.spring.database;

import static dev.seawall.spring.Callers.call;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.EvictTags;
import dev.seawall.spring.Node;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Seawall's own annotations with the outbox, and with the cache advice on either side of the transaction's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OwnAnnotationsInTransactionsTest {
    static final List<Long> IDS = List.of(1L, 2L);

    final PostgresServer postgres = PostgresServer.start();
    final RedisServer redis = RedisServer.start();
    final Shop.Database database = Shop.Database.of(postgres).withTables();
    final JdbcTemplate jdbc = new JdbcTemplate(database.unpooled());
    final Node inside = start(Shop.CacheInside.class);
    final Node outside = start(Shop.CacheOutside.class);

    @CacheConfig(cacheNames = "names")
    static class Names {
        private final Table table;

        Names(Table table) {
            this.table = table;
        }

        @CacheableEach
        @CacheTags("'all'")
        public Map<Long, String> of(List<Long> ids) {
            return ids.stream().collect(toMap(id -> id, table::name));
        }

        @CacheableEach
        @CacheTags("'all'")
        public CompletableFuture<Map<Long, String>> later(List<Long> ids) {
            return completedFuture(of(ids));
        }

        @CacheEvictEach
        @Transactional
        public void rename(List<Long> ids, String name) {
            ids.forEach(id -> table.rename(id, name));
        }

        @CacheEvictEach
        @Transactional
        public CompletableFuture<String> renameLater(List<Long> ids, String name) {
            rename(ids, name);
            return completedFuture(name);
        }

        @EvictTags("'all'")
        @Transactional
        public void renameAll(String name) {
            rename(IDS, name);
        }

        @EvictTags("'all'")
        @Transactional
        public CompletableFuture<String> renameAllLater(String name) {
            return renameLater(IDS, name);
        }

        @EvictTags("#result")
        @Transactional
        public String renameAndTell(String name) {
            rename(IDS, name);
            return "all";
        }
    }

    Node start(Class<?> order) {
        return Node.start(
                redis.uri(),
                List.of(order, Shop.Jdbc.class, OutboxTest.WithOutbox.class, Names.class),
                "spring.datasource.url=" + database.url(),
                "spring.datasource.username=" + database.user(),
                "spring.datasource.password=" + database.password(),
                "spring.datasource.hikari.maximum-pool-size=3",
                "seawall.namespace=" + order.getSimpleName(),
                "seawall.outbox.enabled=true",
                "seawall.outbox.create-schema=true",
                // Wide, so that only an eviction can explain a new value.
                "seawall.defaults.max-staleness=1m");
    }

    /** The outbox's rows go when Redis has them, so a trigger keeps copies. */
    @BeforeAll
    void copyTheOutbox() {
        jdbc.execute("""
                insert into product values (1, 'old'), (2, 'old');
                create table copy (row text);
                create function copy() returns trigger language plpgsql as
                  'begin insert into copy values (concat_ws('' '', new.kind, new.name, new.key_text)); return new; end';
                create trigger copy after insert on seawall_outbox for each row execute function copy()""");
    }

    @BeforeEach
    void cacheTheOldNames() {
        jdbc.update("update product set name = 'old'");
        for (Node node : List.of(inside, outside)) {
            node.cache("names").clear();
            assertThat(node.bean(Names.class).of(IDS).values()).containsOnly("old");
            node.awaitIdle();
        }
        jdbc.update("delete from copy");
    }

    @AfterAll
    void stop() {
        inside.close();
        outside.close();
        redis.close();
        postgres.close();
    }

    Stream<Arguments> writes() {
        List<String> keys = List.of("KEY names 1", "KEY names 2");
        List<String> tag = List.of("TAG all");
        return Stream.of(Named.of("cache inside", inside), Named.of("cache outside", outside))
                .flatMap(node -> Stream.of(
                        Arguments.of(node, write("keys", names -> names.rename(IDS, "new")), keys),
                        Arguments.of(
                                node,
                                write(
                                        "keys of a future",
                                        names -> names.renameLater(IDS, "new").join()),
                                keys),
                        Arguments.of(node, write("tag", names -> names.renameAll("new")), tag),
                        Arguments.of(
                                node,
                                write(
                                        "tag of a future",
                                        names -> names.renameAllLater("new").join()),
                                tag),
                        Arguments.of(node, write("tag from the result", names -> names.renameAndTell("new")), tag)));
    }

    static Named<Consumer<Names>> write(String name, Consumer<Names> write) {
        return Named.of(name, write);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("writes")
    void aWriteEndsWithItsCallersTransactionAndCommitsItsOutboxRowsWithIt(
            Node node, Consumer<Names> write, List<String> rows) {
        Names names = node.bean(Names.class);

        transactionOf(node).executeWithoutResult(status -> {
            write.accept(names);
            assertThat(call(() -> names.of(IDS)).join().values()).containsOnly("old");
            assertThat(names.of(IDS).values()).containsOnly("new");
            assertThat(names.later(IDS).join().values()).containsOnly("new");
        });

        assertThat(names.of(IDS).values()).containsOnly("new");
        assertThat(rowsCommittedWithTheProducts()).hasSameElementsAs(rows);
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("writes")
    void whatARolledBackTransactionReadIsNotCached(Node node, Consumer<Names> write) {
        Names names = node.bean(Names.class);

        transactionOf(node).executeWithoutResult(status -> {
            write.accept(names);
            assertThat(names.of(IDS).values()).containsOnly("new");
            status.setRollbackOnly();
        });

        assertThat(names.of(IDS).values()).containsOnly("old");
    }

    /** Outside the transaction's advice, a result comes after the commit, and a future's write is no part of it. */
    Stream<Arguments> writesInTheMethodsTransaction() {
        return writes().filter(each ->
                nameOf(each, 0).equals("cache inside") || List.of("keys", "tag").contains(nameOf(each, 1)));
    }

    static String nameOf(Arguments arguments, int index) {
        return ((Named<?>) arguments.get()[index]).getName();
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("writesInTheMethodsTransaction")
    void aMethodsOwnTransactionReachesTheOutboxToo(Node node, Consumer<Names> write, List<String> rows) {
        write.accept(node.bean(Names.class));

        assertThat(node.bean(Names.class).of(IDS).values()).containsOnly("new");
        assertThat(rowsCommittedWithTheProducts()).hasSameElementsAs(rows);
    }

    List<String> rowsCommittedWithTheProducts() {
        return jdbc.queryForList(
                "select row from copy where xmin = (select xmin from product where id = 1)", String.class);
    }

    static TransactionTemplate transactionOf(Node node) {
        return new TransactionTemplate(node.bean(PlatformTransactionManager.class));
    }
}

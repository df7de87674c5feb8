package dev.seawall.sql;

import static dev.seawall.sql.Shop.soon;
import static dev.seawall.sql.internal.Database.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Consistency;
import dev.seawall.Invalidation;
import dev.seawall.RedisUnavailableException;
import dev.seawall.SeawallCache;
import dev.seawall.Transaction;
import dev.seawall.jdbc.JdbcOutbox;
import dev.seawall.sql.internal.Database;
import dev.seawall.sql.internal.Sql;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RoundTrips;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** What does not depend on the database's make: marks, the outbox, the catalog, odd drivers, and what Redis is asked. */
class TrackedDataSourceTest {
    private static final Sql REX = Sql.of("select name from pet where id = ?", 1);
    private static final Sql TOY = Sql.of("select name from toy where id = ?", 1);
    private static final String RENAME = "update pet set name = 'new' where id = 1";
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    /** Stands in for one method of a driver. */
    private interface Replacement {
        Object call(Object target, Callable<Object> real) throws Exception;
    }

    private final Map<String, Replacement> driver = new ConcurrentHashMap<>();
    private final ListAppender<ILoggingEvent> logs = new ListAppender<>();
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.seawall");
    private final ExecutorService pool = Executors.newSingleThreadExecutor();
    private Shop shop;
    private Shop.Node reader;

    @BeforeEach
    void start() throws SQLException {
        logs.list = new CopyOnWriteArrayList<>();
        logs.start();
        logger.addAppender(logs);
        shop = new Shop(
                Database.H2,
                "create table pet (id int primary key, name varchar(9))",
                "create table toy (id int primary key, pet int, name varchar(9))",
                "create table visit (id int)",
                "insert into pet values (1, 'rex')",
                "insert into toy values (1, 1, 'ball')");
        reader = shop.node();
        reader.awaitCached(REX, TOY);
        pool.execute(() -> {});
    }

    @AfterEach
    void stop() throws Exception {
        logger.detachAppender(logs);
        pool.shutdownNow();
        shop.close();
    }

    @Test
    void theMarksCoverAWriterThatNeverReturnsFromItsCommit() throws SQLException {
        Shop.Node writer = nodeWithOddDriver();
        driver.put("commit", (target, real) -> {
            reader.get(REX);
            real.call();
            reader.assertFollows(REX, "[new|]");
            return null;
        });

        try (Connection connection = renameInTransaction(writer)) {
            connection.commit();
        }
    }

    @Test
    void aCommitWhoseReplyIsLostInvalidatesAndSoDoesItsRepetition() throws SQLException {
        try (Connection connection = renameInTransaction(nodeWithOddDriver())) {
            driver.put("commit", (target, real) -> {
                throw new SQLException("lost");
            });
            assertThatThrownBy(connection::commit).hasMessage("lost");
            assertThat(reader.isInRedis(REX)).isFalse();
            reader.awaitCached(REX);

            driver.clear();
            connection.commit();
            reader.assertFollows(REX, "[new|]");
        }
    }

    @Test
    void aCloseThatCommitsInvalidates() throws SQLException {
        Connection connection = renameInTransaction(nodeWithOddDriver());
        driver.put("close", (target, real) -> {
            ((Connection) target).commit();
            return real.call();
        });
        connection.close();

        reader.assertFollows(REX, "[new|]");
    }

    @Test
    void aWriteOutlastsItsConnectionInAManagedTransaction() throws SQLException {
        ManagedTransaction managed = new ManagedTransaction();
        Shop.Node writer = shop.node(shop.builder().transactions(() -> managed), TrackedDataSource.wrap(oddDriver()));
        Connection connection = renameInTransaction(writer);
        AtomicReference<Connection> enlisted = new AtomicReference<>();
        driver.put("close", (target, real) -> enlisted.getAndSet((Connection) target));
        connection.close();
        driver.clear();

        assertThat(reader.get(REX)).isEqualTo("[rex|]");
        assertThat(reader.isInRedis(REX)).isFalse();
        enlisted.get().commit();
        assertThat(managed.callbacks).hasSize(1);
        managed.callbacks.get(0).completed(true);

        reader.awaitCached(REX);
    }

    @Test
    void aStrongWriteThatRedisCannotMarkIsRolledBack() throws SQLException {
        FaultProxy link = shop.closing(FaultProxy.to(shop.redis));
        Shop.Node writer = shop.node(
                shop.builder().redis(link.uri()).redisTimeout(Duration.ofMillis(500)),
                TrackedDataSource.wrap(shop.pool()));
        awaitCached(
                writer.cache("strong").consistency(Consistency.STRONG).build(key -> writer.load(REX, writer.source)));

        try (Connection connection = renameInTransaction(writer)) {
            link.refuse();
            link.reset();
            assertThatThrownBy(connection::commit).isInstanceOf(RedisUnavailableException.class);
            assertThat(REX.answer(connection)).containsExactly("rex|");
        }
        link.restore();
    }

    @Test
    void aBatchThatWasRefusedDoesNotRunUnseenLater() throws SQLException {
        Shop.Node writer = nodeWithOddDriver();
        try (Connection connection = writer.source.getConnection();
                Statement batch = connection.createStatement()) {
            batch.addBatch(RENAME);
            writer.seawall.close();
            assertThatThrownBy(batch::executeBatch).isInstanceOf(IllegalStateException.class);

            assertThat(batch.executeBatch()).isEmpty();
        }
        assertThat(shop.truth(REX)).isEqualTo("[rex|]");
    }

    @Test
    void aCommitThatLandsAfterItsConnectionBrokeIsSeen() throws SQLException {
        assertLateCommitIsSeen("08006", /* seemsValid= */ true);
    }

    @Test
    void aLateCommitIsSeenThoughTheDriverNamesNoCause() throws SQLException {
        assertLateCommitIsSeen("S1009", /* seemsValid= */ false);
    }

    private void assertLateCommitIsSeen(String state, boolean seemsValid) throws SQLException {
        AtomicReference<Connection> server = new AtomicReference<>();
        try (Connection connection = renameInTransaction(nodeWithOddDriver())) {
            driver.put("commit", (target, real) -> {
                server.set((Connection) target);
                throw new SQLException("timed out", state);
            });
            driver.put("isValid", (target, real) -> seemsValid);
            assertThatThrownBy(connection::commit).hasMessage("timed out");
            assertThat(reader.get(REX)).isEqualTo("[rex|]");
            assertThat(reader.isInRedis(REX)).isFalse();
            server.get().commit();

            reader.assertFollows(REX, "[new|]");
        }
    }

    @Test
    void aWriteReachesAColumnThatWasFirstDependedOnAfterItRan() throws SQLException {
        run(shop.direct, "create index by_id on visit (id)");
        reader.source.refreshCatalog();
        Sql visit = Sql.of("select id from visit where id = ?", 5);
        try (Connection connection = shop.node().source.getConnection()) {
            connection.setAutoCommit(false);
            Sql.of("insert into visit values (?)", 5).execute(connection, null);
            CompletableFuture.runAsync(() -> reader.awaitCached(visit), NEW_THREAD)
                    .join();
            connection.commit();
        }

        reader.assertFollows(visit, "[5|]");
    }

    @Test
    void theOutboxStoresOnTheConnectionThatCommits() throws SQLException {
        TrackedDataSource source = TrackedDataSource.wrap(oddDriver());
        Shop.Node writer = shop.node(
                shop.builder().outbox(JdbcOutbox.builder(source).createSchema().build()), source);
        reader.source.refreshCatalog();
        writer.awaitCached(REX);
        Sql rows = Sql.of("select name from seawall_outbox where name like '%pet/id=1'");
        List<List<String>> seen = new ArrayList<>();
        Thread test = Thread.currentThread();
        driver.put("commit", (target, real) -> {
            if (Thread.currentThread().equals(test)) {
                seen.add(rows.answer((Connection) target));
                seen.add(rows.answer(shop.direct));
            }
            return real.call();
        });

        try (Connection connection = renameInTransaction(writer)) {
            connection.commit();
        }

        assertThat(seen).map(List::size).containsExactly(1, 0);
        soon().until(() -> rows.answer(shop.direct).isEmpty());
    }

    @Test
    void aWriterWithoutRedisOrASecondConnectionReachesOthersThroughTheOutbox() throws SQLException {
        FaultProxy link = shop.closing(FaultProxy.to(shop.redis));
        HikariDataSource one = shop.pool();
        one.setMaximumPoolSize(1);
        TrackedDataSource source = TrackedDataSource.wrap(one);
        Duration interval = Duration.ofMillis(100);
        Shop.Node writer = shop.node(
                shop.builder()
                        .redis(link.uri())
                        .redisTimeout(Duration.ofMillis(500))
                        .outbox(JdbcOutbox.builder(source)
                                .interval(interval)
                                .createSchema()
                                .build()),
                source);
        TrackedDataSource other = TrackedDataSource.wrap(shop.pool());
        shop.node(
                shop.builder()
                        .outbox(JdbcOutbox.builder(other).interval(interval).build()),
                other);
        reader.source.refreshCatalog();
        reader.awaitCached(REX);

        link.refuse();
        link.reset();
        writer.run(RENAME);

        reader.assertFollows(REX, "[new|]");
        link.restore();
    }

    @Test
    void theOutboxsOwnStatementsAreNoWrites() throws SQLException {
        TrackedDataSource source = TrackedDataSource.wrap(shop.pool());
        Shop.Node writer = shop.node(
                shop.builder().outbox(JdbcOutbox.builder(source).createSchema().build()), source);
        reader.source.refreshCatalog();
        writer.awaitCached(REX);

        // The old catalog is still watched, so every write has a tag, and would store a row that has one in turn.
        writer.run("insert into visit values (1)");

        soon().until(() ->
                Sql.of("select id from seawall_outbox").answer(shop.direct).isEmpty());
    }

    @Test
    void whatWasCommittedBeforeTheNodeExistedIsInvalidated() throws SQLException {
        TrackedDataSource source = TrackedDataSource.wrap(shop.pool());
        try (Connection connection = source.getConnection()) {
            run(connection, RENAME);
            connection.setAutoCommit(false);
            run(connection, "update toy set name = 'new' where id = 1");

            shop.node(shop.builder(), source);
            reader.assertFollows(REX, "[new|]");
            assertThat(reader.isInRedis(TOY)).isTrue();

            connection.commit();
            reader.assertFollows(TOY, "[new|]");
        }
    }

    @Test
    void bothNodesLearnOfACascadeThatOneAdds() throws SQLException {
        Shop.Node writer = shop.node();
        writer.run("alter table toy add foreign key (pet) references pet (id) on delete cascade");
        writer.awaitCached(TOY);
        reader.awaitCached(TOY);
        reader.run("delete from pet where id = 1");

        reader.assertFollows(TOY, "[]");
        writer.assertFollows(TOY, "[]");
    }

    @Test
    void aNodeUsesNoCatalogBetweenItsDdlAndTheNextRead() throws Exception {
        Shop.Node node = nodeWithOddDriver();
        CompletableFuture<Void> mayRead = new CompletableFuture<>();
        try (Connection connection = node.source.getConnection()) {
            driver.put("getConnection", (target, real) -> {
                mayRead.get();
                return real.call();
            });
            run(connection, "alter table toy add foreign key (pet) references pet (id) on delete cascade");
            reader.awaitCached(TOY);
            run(connection, "delete from pet where id = 1");

            reader.assertFollows(TOY, "[]");
        } finally {
            mayRead.complete(null);
        }
    }

    @Test
    void aNewTableIsCachedOnTheOtherNodeWithoutWaitingForItsTimer() throws SQLException {
        shop.node().run("create table vet (id int primary key)");

        reader.awaitCached(Sql.of("select id from vet"));
    }

    @Test
    void aSchemaScriptThatCreatesNothingSparesEveryEntry() throws SQLException {
        String[] script = {"create table if not exists pet (id int)", "create index if not exists by_name on pet (name)"
        };
        TrackedDataSource source = TrackedDataSource.wrap(shop.pool());
        try (Connection beforeItsNode = source.getConnection()) {
            run(beforeItsNode, script);
        }
        shop.node(shop.builder(), source).run(script);
        source.refreshCatalog();

        assertThat(reader.isInRedis(REX)).isTrue();
        assertThat(logged("invalidates every")).isEmpty();
    }

    @Test
    void ddlFromOutsideInvalidatesWhenTheCatalogIsRead() throws SQLException {
        run(shop.direct, "create index by_name on pet (name)");
        reader.source.refreshCatalog();
        assertThat(reader.isInRedis(REX)).isTrue();

        run(shop.direct, "drop table pet", "create table pet (id bigint primary key, name varchar(9))");
        reader.source.refreshCatalog();
        reader.assertFollows(REX, "[]");
    }

    @Test
    void anEntryDependsOnEachDataSourceAndNestedCacheThatItRead() throws Exception {
        TrackedDataSource billing = TrackedDataSource.wrap(secondDatabase(), reader.seawall);
        SeawallCache<String, String> pages =
                reader.cache("pages").build(key -> reader.get(REX) + reader.load(REX, billing));
        awaitCached(pages);

        try (Connection connection = billing.getConnection()) {
            run(connection, "update pet set name = 'paid' where id = 1");
        }
        assertThat(pages.get("")).isEqualTo("[rex|][paid|]");
        assertThat(reader.isInRedis(REX)).isTrue();

        awaitCached(pages);
        reader.run(RENAME);
        assertThat(pages.get("")).isEqualTo("[new|][paid|]");
    }

    @Test
    void anEntryFollowsWhatItsLoaderReadOnOtherThreads() throws SQLException {
        List<SeawallCache<String, String>> caches = List.of(
                withToyAnd("started", () -> selectOn(NEW_THREAD)),
                withToyAnd("common", () -> selectOn(ForkJoinPool.commonPool())),
                withToyAnd("pooled", () -> selectOn(pool)),
                withToyAnd("tracked", () -> selectOn(reader.source.track(pool))),
                withToyAndTask("nested", () -> reader.get(REX)),
                reader.cache("propagated")
                        .build(key -> selectOn(reader.seawall.currentLoad().propagateTo(pool))));
        caches.forEach(TrackedDataSourceTest::awaitCached);

        reader.run("insert into pet values (2, 'tom')");
        assertThat(caches)
                .allSatisfy(cache -> assertThat(cache.lookupLatest("")).isNotNull());
        reader.run(RENAME);
        assertThat(caches).allSatisfy(cache -> assertThat(cache.get("")).endsWith("[new|]"));
    }

    @Test
    void anotherThreadsWritesDoNotKeepALoadOutOfTheCacheButItsRollbackDoes() {
        awaitCached(withToyAndTask("committed", () -> readOwnRename(true)));

        assertNotCached(withToyAndTask("undone", () -> readOwnRename(false)), "had changed rows");
        Sql random = Sql.of("select rand()");
        assertNotCached(withToyAndTask("random", () -> reader.load(random, reader.source)), "rand()");
    }

    @Test
    void aWriteOnAnotherThreadThatReturnsRowsKeepsALoadOutOfTheCache() {
        Sql insert = Sql.of("select id from final table (insert into visit values (1))");

        assertNotCached(withToyAndTask("inserted", () -> reader.load(insert, reader.source)), "it writes");
    }

    private SeawallCache<String, String> withToyAnd(String name, Callable<String> more) {
        return reader.cache(name).build(key -> reader.load(TOY, reader.source) + more.call());
    }

    private SeawallCache<String, String> withToyAndTask(String name, Callable<String> task) {
        return withToyAnd(name, () -> pool.submit(task).get());
    }

    private String readOwnRename(boolean commits) throws SQLException {
        try (Connection connection = reader.source.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, commits ? "insert into visit values (1)" : RENAME);
            String name = REX.answer(connection).toString();
            if (commits) {
                connection.commit();
            }
            return name;
        }
    }

    @Test
    void whatIsBroadOrNotCachedIsLoggedOnceWithoutItsValues() throws SQLException {
        Sql random = Sql.of("select name, rand() from pet where name <> 'secret'");
        assertNotCached(reader.cache("random").build(key -> reader.load(random, reader.source)), "rand()");
        reader.run("execute immediate 'set @a = ''secret'''", "execute immediate 'set @a = 2'");

        assertThat(logged("invalidates every tracked entry"))
                .singleElement()
                .asString()
                .contains("[execute immediate ?]");
        assertThat(logged("secret")).isEmpty();
    }

    @Test
    void aMigrationIsLoggedOnceAsWhatItIs() throws SQLException {
        reader.run(
                "create table vet (id int)",
                "insert into vet values (1)",
                "alter table pet add age int",
                "update pet set age = 1");

        assertThat(logged("invalidates every")).singleElement().asString().contains("migration");
    }

    @Test
    void twoDatabasesUnderOneNameAreLogged() throws SQLException {
        DataSource other = secondDatabase();
        try (Connection connection = other.getConnection()) {
            run(connection, "drop table pet", "create schema billing", "create table billing.invoice (id int)");
        }
        TrackedDataSource.wrap(other).attach(reader.seawall, "its own");
        TrackedDataSource.wrap(shop.pool(), reader.seawall);
        assertThat(logged("share the name")).isEmpty();

        TrackedDataSource.wrap(other).attach(reader.seawall, shop.direct.getCatalog());

        assertThat(logged("share the name")).singleElement().asString().contains("'public'", "database-names");
    }

    @Test
    void anUnknownDatabaseIsNotCachedAndCostsNoExceptionAndNoEntry() throws SQLException {
        driver.put("getDatabaseProductName", (target, real) -> "Oracle");
        TrackedDataSource oracle = TrackedDataSource.wrap(oddDriver(), reader.seawall);
        try (Connection connection = oracle.getConnection()) {
            run(connection, "insert into visit values (1)");
        }

        assertNotCached(reader.cache("oracle").build(key -> reader.load(REX, oracle)), "is not PostgreSQL");
        assertThat(reader.isInRedis(REX)).isTrue();
    }

    @Test
    void withoutItsCatalogADatabaseIsNotCachedAndItsWritesAreBroad() throws SQLException {
        driver.put("getConnection", (target, real) -> {
            throw new SQLException("down");
        });
        TrackedDataSource source = TrackedDataSource.wrap(oddDriver(), reader.seawall);
        assertThat(logged("cannot read a database's catalog")).hasSize(1);

        try (Connection connection = source.track(shop.pool().getConnection())) {
            assertNotCached(
                    reader.cache("early").build(key -> REX.answer(connection).toString()), "yet to be read");
            run(connection, RENAME);
        }
        assertThat(reader.get(REX)).isEqualTo("[new|]");
    }

    @Test
    void aConnectionToAnotherDatabaseIsNotReadWithThisCatalog() throws SQLException {
        try (Connection routed = reader.source.track(secondDatabase().getConnection())) {
            assertNotCached(
                    reader.cache("routed").build(key -> REX.answer(routed).toString()), "several databases");
        }
    }

    @Test
    void capturedRowsInvalidateWhatDependsOnThem() {
        CapturedChanges changes = reader.source.newCapturedChanges();
        changes.row("public", "pet", Map.of("id", 1), Map.of("id", 1));
        changes.row("elsewhere", "pet", null, Map.of("id", 1));
        reader.seawall
                .deliver(changes.tags().join().stream().map(Invalidation::ofTag).toList())
                .join();

        assertThat(List.of(REX, TOY)).map(reader::isInRedis).containsExactly(false, true);
        assertThat(List.of("pet", "visit"))
                .map(table -> reader.source.isWatched("public", table))
                .containsExactly(true, false);
    }

    @Test
    void aClosedNodeRefusesOnlyTheWritesThatEntriesDependOn() throws SQLException {
        reader.seawall.close();

        reader.run("insert into visit values (1)");
        assertThatThrownBy(() -> reader.run(RENAME)).isInstanceOf(IllegalStateException.class);
        assertThat(shop.truth(REX)).isEqualTo("[rex|]");
    }

    @Test
    void aPlainReadAndAnUnwatchedWriteSendRedisNothing() throws Exception {
        assertThat(commandsOf(() -> {
                    for (int i = 0; i < 100; i++) {
                        reader.load(REX, reader.source);
                        reader.run("insert into visit values (1)");
                    }
                    return null;
                }))
                .isEmpty();
        assertThat(commandsOf(() -> {
                    reader.run(RENAME);
                    return null;
                }))
                .isNotEmpty();
    }

    @Test
    void aTrackedMissWaitsForAtMostTwoRoundTripsAndPlainSqlForNone() throws SQLException {
        RoundTrips trips = shop.closing(RoundTrips.to(shop.redis));
        Shop.Node node = shop.node(shop.builder().redis(trips.uri()), TrackedDataSource.wrap(shop.pool()));
        SeawallCache<String, String> pets = node.cache("pets")
                .maxStaleness(Duration.ofSeconds(10))
                .build(key -> node.load(Sql.of(REX.text(), key.length()), node.source));
        awaitCached(pets);

        assertThat(trips.count(() -> {
                    try {
                        node.load(REX, node.source);
                        node.run("insert into visit values (1)");
                    } catch (SQLException e) {
                        throw new AssertionError(e);
                    }
                }))
                .isZero();
        assertThat(trips.count(() -> assertThat(pets.get("1")).isEqualTo("[rex|]")))
                .isBetween(1, 2);
        soon().until(() -> pets.lookupLatest("1") != null);
    }

    /** Returns the commands that Redis got, but for those on the two hashes that an idle node keeps up too. */
    private List<String> commandsOf(Callable<?> work) throws Exception {
        shop.redis.call("CONFIG", "SET", "slowlog-max-len", "100000");
        shop.redis.call("CONFIG", "SET", "slowlog-log-slower-than", "0");
        shop.redis.call("SLOWLOG", "RESET");
        work.call();
        return ((List<?>) shop.redis.call("SLOWLOG", "GET", "100000"))
                .stream()
                        .map(entry -> ((List<?>) entry).get(3).toString())
                        .filter(command -> !command.matches(
                                "(?s).*(AUTH|INFO|SLOWLOG|TIME|seawall::members|seawall::generations).*"))
                        .toList();
    }

    private static void awaitCached(SeawallCache<String, String> cache) {
        soon().until(() -> cache.get("") != null && cache.lookupLatest("") != null);
    }

    private void assertNotCached(SeawallCache<String, String> cache, String reason) {
        cache.get("");
        cache.get("");
        assertThat(cache.stats().loads()).isEqualTo(2);
        assertThat(logged("'" + cache.name() + "'")).singleElement().asString().contains(reason);
    }

    private List<String> logged(String text) {
        return logs.list.stream()
                .map(ILoggingEvent::getFormattedMessage)
                .filter(line -> line.contains(text))
                .toList();
    }

    private String selectOn(Executor executor) throws Exception {
        FutureTask<String> task = new FutureTask<>(() -> reader.load(REX, reader.source));
        executor.execute(task);
        return task.get();
    }

    private DataSource secondDatabase() throws SQLException {
        Connection keeper = shop.closing(Database.H2.fresh());
        run(keeper, "create table pet (id int primary key, name varchar(9))", "insert into pet values (1, 'due')");
        JdbcDataSource source = new JdbcDataSource();
        source.setURL(keeper.getMetaData().getURL());
        return source;
    }

    private static Connection renameInTransaction(Shop.Node node) throws SQLException {
        Connection connection = node.source.getConnection();
        connection.setAutoCommit(false);
        run(connection, RENAME);
        return connection;
    }

    private Shop.Node nodeWithOddDriver() throws SQLException {
        Shop.Node node = shop.node(shop.builder(), TrackedDataSource.wrap(oddDriver()));
        node.awaitCached(REX);
        return node;
    }

    private DataSource oddDriver() throws SQLException {
        return withReplacements(DataSource.class, shop.pool());
    }

    private <T> T withReplacements(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object result;
                    try {
                        result = driver.getOrDefault(method.getName(), (self, real) -> real.call())
                                .call(target, () -> method.invoke(target, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    boolean leadsOn = result instanceof Connection || result instanceof DatabaseMetaData;
                    return leadsOn ? withReplacements(method.getReturnType(), result) : result;
                }));
    }

    private static final class ManagedTransaction implements Transaction {
        final List<Completion> callbacks = new ArrayList<>();

        @Override
        public boolean isReadOnly() {
            return false;
        }

        @Override
        public Duration viewAge() {
            return Duration.ZERO;
        }

        @Override
        public void afterCompletion(Completion callback) {
            callbacks.add(callback);
        }
    }
}

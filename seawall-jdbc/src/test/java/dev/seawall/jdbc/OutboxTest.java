package dev.seawall.jdbc;

import static java.time.Duration.ofMillis;
import static java.util.Collections.nCopies;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.WriteScope;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What does not depend on the database, on H2. */
class OutboxTest extends OutboxFixture {
    @Override
    String startDatabase() {
        return "jdbc:h2:mem:outbox;DB_CLOSE_DELAY=-1";
    }

    @Override
    void stopDatabase() {}

    @Test
    void whatRedisConfirmsIsDeletedByItsWriterAndNotDeliveredAgain() throws SQLException {
        Shop shop = shop(redis.uri(), outbox -> outbox.interval(Shop.NEVER));
        SeawallCache<Long, String> products = warmProducts(shop);

        products.write(1L, () -> assertThat(rows()).containsExactly("1"));
        shop.transactions.run(connection -> {
            try (WriteScope write = shop.seawall.beginWrite()) {
                write.reserve(products, 2L).add(products, 2L).put(products, 3L, "put");
                write.add(products, 2L);
            }
            assertThat(rowsSeenBy(connection)).containsOnlyOnce("2", "3");
        });

        await().until(() -> rows().isEmpty());
        assertThat(products.get(3L)).isEqualTo("put");
    }

    @Test
    void everyFormOfWriteOutsideATransactionIsInTheTableWhenItReturnsUnconfirmed() {
        Shop writer = shop(deadLink().uri(), outbox -> outbox.interval(Shop.NEVER));
        SeawallCache<Long, String> products = writer.cache("products").build();

        products.write(1L, () -> {});
        products.writeAsync(2L, () -> completedFuture(assertThat(rows()).contains("2")))
                .join();
        products.invalidate(3L);
        WriteScope scope = writer.seawall.beginAsyncWrite().add(products, 4L).addTag("late");
        scope.marked().join();
        assertThat(rows()).containsExactlyInAnyOrder("1", "2", "3", "4", null);
        scope.closeAsync().join();
        products.clear();
        writer.seawall.invalidateTag("sale");

        assertThat(Shop.query(
                        pool, "SELECT name FROM seawall_outbox WHERE key_text IS NULL AND namespace = ?", namespace))
                .containsExactlyInAnyOrder("late", "products", "sale");
    }

    @Test
    void aLongWriteOutsideATransactionRenewsItsRows() throws SQLException {
        SeawallCache<Long, String> reads = warmProducts(shop());
        Shop writer = cutOffShop();

        writer.cache("products").build().write(1L, () -> {
            Set<String> ids = new HashSet<>();
            await().until(() -> {
                ids.addAll(Shop.query(pool, "SELECT id FROM seawall_outbox WHERE namespace = ?", namespace));
                return ids.size() > 4;
            });
            writer.rename(1, "new");
        });

        awaitNew(reads, 1);
        await().until(() -> rows().isEmpty());
    }

    @Test
    void aLongWriteOfManyKeysIsRenewedAsOneRowWhichCoversThem() {
        Shop writer = cutOffShop();
        SeawallCache<Long, String> products = writer.cache("products").build();
        SeawallCache<Long, String> others = writer.cache("others").build();

        try (WriteScope write = writer.seawall.beginWrite()) {
            write.add(others, 7L);
            write.addAll(products, ids(LargeWrites.MAX_KEYS)).add(products, -1L);
            await().until(() -> kinds("products").contains("CACHE"));
        }

        assertThat(kinds("others")).containsOnly("KEY");
        assertThat(kinds("products")).contains("CACHE");
    }

    @Test
    void aRowThatStandsInForKeysGoesWithTheLastOfTheirWrites() {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        BatchWriter writer = new BatchWriter(table, table::remove);
        own((AutoCloseable) writer::stop);
        writer.start(ofMillis(10));
        WriteAheadRows writeAhead = writeAheadRows(table, writer, ofMillis(100));
        own((AutoCloseable) writeAhead::stop);
        List<Invalidation> half = nCopies(LargeWrites.MAX_KEYS / 2 + 1, Invalidation.ofKey("products", "1"));
        Outbox.Receipt first = writeAhead.announce(half, StoreWait.FULL).join();
        Outbox.Receipt second = writeAhead.announce(half, StoreWait.FULL).join();
        writeAhead.start();
        await().until(() -> kinds("products").equals(List.of("CACHE")));
        writeAhead.stop();
        await().until(() -> kinds("products").equals(List.of("CACHE")));

        first.settle(true, true).join();
        // The cleaner takes rows in order.
        writeAhead
                .announce(List.of(Invalidation.ofTag("fence")), StoreWait.FULL)
                .join()
                .settle(true, true)
                .join();
        await().until(() -> kinds("fence").isEmpty());
        assertThat(kinds("products")).containsExactly("CACHE");

        second.settle(true, true).join();
        await().until(() -> rows().isEmpty());
    }

    @Test
    void tooManyKeysAtOnceOutsideATransactionAreStoredAsAClear() {
        Shop writer = shop(deadLink().uri(), outbox -> outbox.interval(Shop.NEVER));

        writer.cache("after").build().invalidateAll(ids(LargeWrites.MAX_KEYS + 1));
        try (WriteScope write = writer.seawall.beginWrite()) {
            write.addAll(writer.cache("ahead").build(), ids(LargeWrites.MAX_KEYS + 1));
        }

        assertThat(kinds("after")).containsExactly("CACHE");
        assertThat(kinds("ahead")).containsExactly("CACHE");
    }

    @Test
    void rowsThatLapsedBeforeTheCommitAreStoredAgain() {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        BatchWriter writer = new BatchWriter(table, table::remove);
        own((AutoCloseable) writer::stop);
        // Never started, so it renews nothing, like a node that is paused.
        WriteAheadRows writeAhead = writeAheadRows(table, writer, ofMillis(10));
        Outbox.Receipt receipt = writeAhead
                .announce(List.of(Invalidation.ofKey("products", "1")), StoreWait.FULL)
                .join();
        try (Shop relay = shop()) {
            await().until(() -> rows().isEmpty() && relay.seawall.stats().outboxBacklog() == 0);
        }

        receipt.settle(true, false).join();

        assertThat(rows()).containsExactly("1");
    }

    @Test
    void aKeyThatIsNamedAgainAfterASavepointWasRolledBackIsStoredAgain() throws SQLException {
        Shop writer = cutOffShop();
        SeawallCache<Long, String> products = writer.cache("products").build();

        writer.transactions.run(connection -> {
            try (WriteScope write = writer.seawall.beginWrite()) {
                Savepoint before = connection.setSavepoint();
                write.add(products, 1L);
                connection.rollback(before);
                write.add(products, 1L);
            }
        });

        assertThat(rows()).containsExactly("1");
    }

    @Test
    void aBacklogIsCountedStaysOutOfMemoryAndDrainsWhenRedisIsBack() throws SQLException {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        table.insert(table.rowsFor(
                IntStream.range(0, 1600)
                        .mapToObj(id -> Invalidation.ofKey("products", Integer.toString(id)))
                        .toList(),
                Duration.ZERO));
        Shop.update(pool, "UPDATE seawall_outbox SET stored_at = stored_at - 3600000 WHERE key_text = '7'");
        Shop.update(pool, "UPDATE seawall_outbox SET kind = 'WHAT' WHERE key_text = '8'");
        FaultProxy link = deadLink();
        Seawall relay = shop(link.uri(), outbox -> outbox).seawall;

        await().until(() -> relay.stats().outboxBacklog() >= 1599);
        assertThat(relay.stats().outboxAge()).isBetween(Duration.ofMinutes(60), Duration.ofMinutes(62));
        assertThat(relay.stats().undeliveredInvalidations()).isZero();

        link.restore();
        await().until(() -> relay.stats().outboxBacklog() == 0);
        assertThat(rows()).isEmpty();
        assertThat(relay.stats().outboxAge()).isZero();
        assertThat(redis.call("EXISTS", namespace + ":products:0", namespace + ":products:1599"))
                .isEqualTo(2L);
    }

    @Test
    void aShardThatIsDownDoesNotHoldUpTheRowsOfTheOthers() throws SQLException {
        RedisCluster cluster = own(RedisCluster.start(3, 0, "--cluster-require-full-coverage", "no"));
        RedisServer alive = cluster.ownerOf(cluster.slotOf(namespace + "::generations"));
        Map<RedisServer, String> keyOn = new HashMap<>();
        for (int id = 0; keyOn.size() < 3; id++) {
            keyOn.put(cluster.ownerOf(cluster.slotOf(namespace + ":products:" + id)), Integer.toString(id));
        }
        RedisServer dead = keyOn.keySet().stream()
                .filter(primary -> primary != alive)
                .findFirst()
                .orElseThrow();
        Seawall relay = shop(cluster.uri(), outbox -> outbox).seawall;
        dead.kill();

        // More than a page of stuck rows, with one that can be delivered among them and one behind them.
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        List<Invalidation> deliverable = List.of(Invalidation.ofKey("products", keyOn.get(alive)));
        table.insert(table.rowsFor(nCopies(600, Invalidation.ofKey("products", keyOn.get(dead))), Duration.ZERO));
        table.insert(table.rowsFor(deliverable, Duration.ZERO));
        await().until(() -> rows().size() == 600);
        table.insert(table.rowsFor(deliverable, Duration.ofHours(-1)));

        await().until(() -> rows().size() == 600 && relay.stats().outboxBacklog() == 600);
        assertThat(rows()).containsOnly(keyOn.get(dead));
    }

    @Test
    void rowsOfAnotherFormatAreLeftAlone() throws SQLException {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        table.insert(table.rowsFor(List.of(Invalidation.ofTag("later")), Duration.ZERO));

        Shop.update(pool, "UPDATE seawall_outbox SET format = 2 WHERE namespace = ?", namespace);

        assertThat(table.due(0)).isEmpty();
    }

    @Test
    void aWriteThatCannotBeStoredIsRefusedBeforeItsAction() throws SQLException {
        Shop shop = shop(redis.uri(), outbox -> outbox.table("public.lost").createSchema());
        SeawallCache<Long, String> products = warmProducts(shop);
        Shop.update(pool, "DROP TABLE lost");

        assertThatThrownBy(() -> products.write(1L, () -> shop.rename(1, "new")))
                .isInstanceOf(SeawallException.class)
                .hasMessageContaining("could not store a write in public.lost");
        assertThatThrownBy(() -> shop.transactions.run(connection -> {
                    shop.rename(1, "new");
                    products.clear();
                }))
                .isInstanceOf(SeawallException.class);

        assertThat(products.get(1L)).isEqualTo("old");
        assertThat(shop.seawall.stats().openWrites()).isZero();
    }

    @Test
    void aSavepointThatIsSetAfterARefusalDoesNotUndoIt() throws SQLException {
        Shop shop = shop(redis.uri(), outbox -> outbox.table("gone").createSchema());
        SeawallCache<Long, String> products = shop.cache("products").build();
        Shop.update(pool, "DROP TABLE gone");

        assertThatThrownBy(() -> shop.transactions.run(connection -> {
                    shop.rename(1, "new");
                    assertThatThrownBy(() -> products.invalidate(1L)).isInstanceOf(SeawallException.class);
                    connection.rollback(connection.setSavepoint());
                }))
                .hasMessageContaining("could not store a write in gone");

        assertThat(shop.load(1)).isEqualTo("old");
    }

    @Test
    void halfOfANestedCallIsNotCommittedThoughItsFailureIsCaught() throws SQLException {
        Shop shop = shop();
        JdbcTransactions.Action half = connection -> {
            shop.rename(1, "half");
            throw new IllegalStateException("the second half");
        };

        assertThatThrownBy(() -> shop.transactions.run(connection ->
                        assertThatThrownBy(() -> shop.transactions.run(half)).hasMessage("the second half")))
                .isInstanceOf(SQLException.class)
                .hasRootCauseMessage("the second half");
        shop.transactions.run(connection -> {
            shop.rename(2, "new");
            Savepoint before = connection.setSavepoint();
            assertThatThrownBy(() -> shop.transactions.run(half)).hasMessage("the second half");
            connection.rollback(before);
        });

        assertThat(shop.load(1)).isEqualTo("old");
        assertThat(shop.load(2)).isEqualTo("new");
    }

    @Test
    void aNodeThatMayNotChangeTheTableDoesNotStartAndOneThatLosesTheRightReportsABacklog() throws SQLException {
        Shop.update(pool, "CREATE USER clerk PASSWORD 'clerk'");
        HikariDataSource limited = own(Shop.pool("jdbc:h2:mem:outbox;USER=clerk;PASSWORD=clerk", 2));
        for (String lacking : List.of("INSERT", "DELETE")) {
            Shop.update(pool, "GRANT SELECT, INSERT, DELETE ON seawall_outbox TO clerk");
            Shop.update(pool, "REVOKE " + lacking + " ON seawall_outbox FROM clerk");
            assertThatThrownBy(() -> OutboxTable.open(limited, "seawall_outbox", namespace, false))
                    .hasMessageContaining("Grant INSERT and DELETE");
        }

        Shop.update(pool, "GRANT DELETE ON seawall_outbox TO clerk");
        Shop relay = own(new Shop(limited, Shop.node(redis.uri(), namespace), outbox -> outbox));
        Shop.update(pool, "REVOKE DELETE ON seawall_outbox FROM clerk");
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        table.insert(table.rowsFor(List.of(Invalidation.ofTag("sale")), Duration.ZERO));

        await().until(() -> relay.seawall.stats().outboxBacklog() == 1);
    }

    @Test
    void aCallerThatHoldsThePoolsOnlyConnectionIsNotRefused() throws SQLException {
        HikariDataSource small = own(Shop.pool(url, 1));
        Shop writer = own(new Shop(small, Shop.node(deadLink().uri(), namespace), outbox -> outbox));
        SeawallCache<Long, String> products = writer.cache("products").build();

        try (WriteScope write = writer.seawall.beginWrite()) {
            writer.transactions.run(connection -> {
                write.add(products, 1L);
                writer.rename(1, "new");
            });
        }

        assertThat(rows()).contains("1");
    }

    @Test
    void aCallerThatHoldsThePoolsOnlyConnectionAfterItsCommitDoesNotWaitOutItsRows() throws SQLException {
        HikariDataSource small = own(Shop.pool(url, 1));
        Map<Thread, Connection> held = new ConcurrentHashMap<>();
        Seawall writer = own(Shop.node(deadLink().uri(), namespace)
                .outbox(JdbcOutbox.builder(small)
                        .connections(() -> held.get(Thread.currentThread()))
                        .build())
                .build());
        SeawallCache<Long, String> products =
                writer.cache("products", Long.class, String.class).build();

        // As in a callback that Spring runs after the commit.
        try (Connection connection = small.getConnection()) {
            connection.setAutoCommit(false);
            held.put(Thread.currentThread(), connection);
            products.invalidate(1L);
            products.invalidate(2L);
            products.write(3L, () -> {});
            held.clear();
        }

        await().untilAsserted(() -> assertThat(rows()).containsExactlyInAnyOrder("1", "2", "3"));
    }

    @Test
    void aCommittedChangeReachesRedisThoughTheOutboxFails() {
        Seawall writer = own(Shop.node(redis.uri(), namespace)
                .outbox(JdbcOutbox.builder(pool)
                        .connections(() -> {
                            throw new IllegalStateException("The session is closed");
                        })
                        .build())
                .build());
        SeawallCache<Long, String> reads = warmProducts(shop());

        writer.cache("products", Long.class, String.class).build().invalidate(1L);

        await().until(() -> reads.getIfPresent(1L) == null);
        assertThat(writer.stats().openWrites()).isZero();
    }

    @Test
    void aTransactionOnAnotherDatabaseKeepsItsRowsThoughItIsNotKnownToHaveCommitted() {
        JdbcTransactions elsewhere = new JdbcTransactions(own(Shop.pool("jdbc:h2:mem:elsewhere", 1)));
        FaultProxy link = deadLink();
        Seawall writer = own(Shop.node(link.uri(), namespace)
                .transactions(elsewhere)
                .outbox(JdbcOutbox.builder(pool).interval(Shop.NEVER).build())
                .build());
        SeawallCache<Long, String> products =
                writer.cache("products", Long.class, String.class).build();

        assertThatThrownBy(() -> elsewhere.run(connection -> {
                    products.invalidate(1L);
                    connection.commit();
                    throw new SQLException("The reply to the commit was lost");
                }))
                .hasMessageContaining("was lost");
        link.restore();
        writer.close();

        assertThat(rows()).containsExactly("1");
    }

    @Test
    void theOutboxLeavesNoTimeOutOnThePoolsConnections() throws SQLException {
        HikariDataSource single = own(Shop.pool(url, 1));
        OutboxTable table = OutboxTable.open(single, "seawall_outbox", namespace, false);
        table.insert(table.rowsFor(List.of(Invalidation.ofTag("sale")), Duration.ZERO));
        table.delete(List.of(table.due(0).get(0).id()));

        try (Connection connection = single.getConnection();
                Statement applications = connection.createStatement()) {
            assertThat(applications.getQueryTimeout()).isZero();
        }
    }

    @Test
    void badSettingsAreRefused() {
        JdbcOutbox.Builder builder = JdbcOutbox.builder(new JdbcTransactions(pool));

        assertThatIllegalArgumentException().isThrownBy(() -> builder.table("t; DROP TABLE product"));
        assertThatIllegalArgumentException().isThrownBy(() -> builder.interval(Duration.ZERO));
        assertThatIllegalArgumentException()
                .isThrownBy(Shop.node(redis.uri(), namespace).outbox(builder.build())::build)
                .withMessageContaining("Seawall.builder().transactions()");
    }

    @Test
    void anOutboxServesOneNode() {
        JdbcTransactions transactions = new JdbcTransactions(pool);
        Seawall.Builder builder = Shop.node(redis.uri(), namespace)
                .transactions(transactions)
                .outbox(JdbcOutbox.builder(transactions).build());
        SeawallCache<Long, String> products =
                own(builder.build()).cache("products", Long.class, String.class).build();

        assertThatThrownBy(builder::build).hasMessageContaining("belongs to another node");
        assertThatThrownBy(builder.transactions(() -> null)::build).hasMessageContaining("belongs to another node");

        products.write(1L, () -> assertThat(rows()).containsExactly("1"));
    }

    private static List<Long> ids(int count) {
        return LongStream.range(0, count).boxed().toList();
    }

    private List<String> kinds(String name) {
        return Shop.query(pool, "SELECT kind FROM seawall_outbox WHERE namespace = ? AND name = ?", namespace, name);
    }

    private List<String> rowsSeenBy(Connection connection) throws SQLException {
        return Shop.query(connection, "SELECT key_text FROM seawall_outbox WHERE namespace = ?", namespace);
    }

    private static WriteAheadRows writeAheadRows(OutboxTable table, BatchWriter writer, Duration tick) {
        WriteAheadRows.EndedWrites ended =
                (stale, confirmed) -> writer.insert(table.rowsFor(confirmed ? List.of() : stale, tick));
        return new WriteAheadRows(table, writer, writer::insert, ended, tick);
    }
}

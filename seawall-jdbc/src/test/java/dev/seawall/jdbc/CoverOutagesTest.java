package dev.seawall.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Invalidation;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.WriteScope;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What does not depend on the database, on H2. */
class CoverOutagesTest extends OutboxFixture {
    @Override
    String startDatabase() {
        return "jdbc:h2:mem:cover;DB_CLOSE_DELAY=-1";
    }

    @Override
    void stopDatabase() {}

    @Test
    void everyKindOfWriteIsSeenInAnOutageOfAllNodes() throws Exception {
        try (CoveredShops shops = new CoveredShops(this)) {
            shops.readerLink.refuse();
            shops.writerLink.refuse();

            shops.assertThatEveryKindOfWriteIsSeen();
        }
    }

    @Test
    void aFrozenRedisFailsNoReadAndFewKeysAreLoaded() {
        Shop shop = shop(redis.uri(), JdbcOutbox.Builder::coverOutages);
        SeawallCache<Long, String> products =
                shop.cache("products").maxStaleness(CoveredShops.WINDOW).build(id -> "row");
        List<Long> ids = LongStream.range(0, 200).boxed().toList();
        products.getAll(ids);
        await().until(() -> shop.seawall.stats().heldLeases() == 0);

        redis.freeze();
        try {
            await().until(() -> {
                assertThat(ids).map(products::get).containsOnly("row");
                return shop.seawall.stats().heartbeatAge().compareTo(CoveredShops.WINDOW.multipliedBy(3)) > 0;
            });
        } finally {
            redis.resume();
        }

        assertThat(products.stats().loads() - ids.size()).isLessThan(ids.size() / 2);
    }

    @Test
    void aRowOfTheFirstReleaseIsSeenAndOutlivesItsDelivery() throws Exception {
        try (CoveredShops shops = new CoveredShops(this)) {
            shops.readerLink.refuse();
            shops.writer.rename(1, "new");
            Shop.update(pool, "INSERT INTO seawall_outbox VALUES (7, 1, ?, 'KEY', 'products', '1', 0, 0)", namespace);

            await().until(() -> formats().equals(List.of("2")));
            shops.letAWindowPass();

            assertThat(shops.products.get(1L)).isEqualTo("new");
        }
    }

    @Test
    void aChangeThatIsCommittedLongAfterItsRowIsSeen() throws Exception {
        Shop slow = shop(deadLink().uri(), outbox -> outbox.interval(Shop.NEVER).coverOutages());
        SeawallCache<Long, String> written = slow.cache("products").build();
        try (CoveredShops shops = new CoveredShops(this)) {
            shops.readerLink.refuse();

            written.write(1L, () -> {
                shops.letAWindowPass();
                assertThat(shops.products.get(1L)).isEqualTo("old");
                slow.rename(1, "new");
            });
            shops.letAWindowPass();

            assertThat(shops.products.get(1L)).isEqualTo("new");
        }
    }

    @Test
    void aChangeThatARollbackDoesNotUndoIsSeen() throws Exception {
        try (CoveredShops shops = new CoveredShops(this)) {
            shops.readerLink.refuse();

            assertThatThrownBy(() -> shops.writer.transactions.run(connection -> {
                        shops.written.write(
                                1L, () -> Shop.update(pool, "UPDATE product SET name = 'new' WHERE id = 1"));
                        throw new SQLException("Rolled back");
                    }))
                    .hasMessage("Rolled back");

            awaitNew(shops.products, 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteWhoseRowTheDatabaseRefusedGetsItAfterwards(boolean redisConfirms) throws Exception {
        Shop shop = shop(redisConfirms ? redis.uri() : deadLink().uri(), JdbcOutbox.Builder::coverOutages);
        SeawallCache<Long, String> products = shop.cache("products").build();
        WriteScope outlastsItsRow = shop.seawall.beginAsyncWrite();
        outlastsItsRow.add(products, 1L).marked().join();

        Shop.update(pool, "ALTER TABLE seawall_outbox ADD CONSTRAINT refuses CHECK (id < 0) NOCHECK");
        try {
            await().until(() -> Shop.query(
                            pool,
                            "SELECT id FROM seawall_outbox WHERE namespace = ? AND format = 1 AND due_at > ?",
                            namespace,
                            System.currentTimeMillis() - Shop.INTERVAL.toMillis())
                    .isEmpty());
            // As another node's relay would.
            Shop.update(pool, "DELETE FROM seawall_outbox WHERE namespace = ?", namespace);
            outlastsItsRow.closeAsync().join();
            products.invalidate(2L);
            await().until(() -> shop.seawall.stats().openWrites() == 0);
            await().during(Shop.INTERVAL).until(() -> rows().isEmpty());
        } finally {
            Shop.update(pool, "ALTER TABLE seawall_outbox DROP CONSTRAINT refuses");
        }

        await().atMost(Duration.ofSeconds(4))
                .untilAsserted(() -> assertThat(rows()).contains("1", "2"));
        assertThat(formats()).containsOnly(redisConfirms ? "2" : "1");
    }

    @Test
    void aLoggedRowStaysForFiveSecondsAndNoRelayTakesIt() throws SQLException {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        JdbcWriteLog log = new JdbcWriteLog(table);
        long before = System.nanoTime();
        log.replace(List.of(new OutboxTable.Row(1, Invalidation.ofTag("sale"))));
        Shop.update(pool, "UPDATE seawall_outbox SET due_at = 0 WHERE namespace = ?", namespace);

        assertThat(table.due(0)).isEmpty();
        log.deleteExpired(before + SECONDS.toNanos(5));
        assertThat(formats()).containsExactly("2");
        log.deleteExpired(System.nanoTime() + SECONDS.toNanos(5));
        assertThat(formats()).isEmpty();
    }

    @Test
    void rowsThatANodeLeftBehindAreDeletedByTheSecondSweepThatFindsThem() throws SQLException {
        OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
        List<Invalidation> write = List.of(Invalidation.ofTag("sale"));
        for (OutboxTable.Format format : OutboxTable.Format.values()) {
            table.insert(table.rowsFor(format, write, Duration.ZERO));
        }
        table.insert(table.rowsFor(OutboxTable.Format.LOGGED, write, Duration.ofMinutes(1)));
        JdbcWriteLog log = new JdbcWriteLog(table);

        log.sweep();
        assertThat(formats()).containsExactly("1", "2", "2", "3");
        log.sweep();

        assertThat(formats()).containsExactly("1", "2");
    }

    @Test
    void aTableThatIsTooLongForOnePollVouchesForNothing() throws SQLException {
        OutboxTable table = OutboxTable.open(pool, "crowded", namespace, true);
        Shop.update(
                pool,
                "INSERT INTO crowded SELECT X, 1, ?, 'TAG', 'sale', NULL, 0, 0 FROM SYSTEM_RANGE(1, 9)",
                namespace);
        assertThat(new LogReader(table, 10).read()).hasSize(9);

        assertThatThrownBy(new LogReader(table, 9)::read)
                .isInstanceOf(SeawallException.class)
                .hasMessageContaining("crowded has 9 rows or more");
    }

    @Test
    void catchingUpDeliversWhatIsDueWithoutWaitingForTheInterval() throws SQLException {
        JdbcOutbox outbox = JdbcOutbox.builder(pool).interval(Shop.NEVER).build();
        CompletableFuture<Void> beforeTheStart = outbox.catchUp();
        own(Shop.node(redis.uri(), namespace).outbox(outbox).build());
        beforeTheStart.join();
        Shop.update(pool, "INSERT INTO seawall_outbox VALUES (8, 1, ?, 'KEY', 'products', '1', 0, 0)", namespace);

        outbox.catchUp().join();

        assertThat(formats()).isEmpty();
    }

    private List<String> formats() {
        return Shop.query(pool, "SELECT format FROM seawall_outbox WHERE namespace = ? ORDER BY format", namespace);
    }
}

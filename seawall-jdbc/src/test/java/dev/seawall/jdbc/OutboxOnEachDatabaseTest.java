package dev.seawall.jdbc;

import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Invalidation;
import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.MariaDbServer;
import dev.seawall.testkit.MySqlServer;
import dev.seawall.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.h2.tools.Server;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

class OutboxOnEachDatabaseTest {
    @Nested
    class OnPostgres extends Cases {
        private PostgresServer server;

        @Override
        String startDatabase() {
            server = PostgresServer.start();
            return server.jdbcUrl();
        }

        @Override
        void stopDatabase() {
            server.close();
        }

        @Test
        void aSilentConnectionIsGivenUp() throws SQLException {
            assertThatASilentConnectionIsGivenUp(server.port());
        }

        @Test
        void theRelaysStatementsDoNotFailASerializableTransaction() throws SQLException {
            HikariDataSource strict = own(Shop.pool(url, 2));
            strict.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
            OutboxTable table = OutboxTable.open(strict, "seawall_outbox", namespace, false);
            List<OutboxTable.NewRow> rows = table.rowsFor(List.of(Invalidation.ofTag("sale")), Duration.ZERO);

            new JdbcTransactions(strict).run(connection -> {
                // One conflict, which PostgreSQL allows. A serializable reader of the outbox would be the second.
                Shop.query(connection, "SELECT name FROM product WHERE id = 2");
                Shop.update(strict, "UPDATE product SET name = 'new' WHERE id = 2");
                table.insert(connection, rows);
                table.delete(List.of(rows.get(0).id()));
                assertThat(table.due(0)).isEmpty();
            });

            assertThat(table.due(0)).hasSize(1);
            assertThat(Shop.query(strict, "SHOW transaction_isolation")).containsExactly("serializable");
        }

        @Test
        void aTransactionThatSwallowsARefusalDoesNotPassForCommitted() throws SQLException {
            Shop shop = shop(redis.uri(), outbox -> outbox.table("lost").createSchema());
            SeawallCache<Long, String> products = shop.cache("products").build();
            Shop.update(pool, "DROP TABLE lost");

            assertThatThrownBy(() -> shop.transactions.run(connection -> {
                        shop.rename(1, "new");
                        assertThatThrownBy(() -> products.invalidate(1L)).isInstanceOf(SeawallException.class);
                    }))
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("could not store a write in lost");
            shop.transactions.run(connection -> {
                shop.rename(2, "new");
                Savepoint before = connection.setSavepoint();
                assertThatThrownBy(() -> products.invalidate(3L)).isInstanceOf(SeawallException.class);
                connection.rollback(before);
            });

            assertThat(List.of(shop.load(1), shop.load(2))).containsExactly("old", "new");
        }

        @Test
        void aConnectionThatIsReadOnlyIsNotAskedToTakeRows() throws SQLException {
            Shop writer = cutOffShop();

            writer.transactions.run(connection -> {
                connection.setReadOnly(true);
                writer.cache("products").build().invalidate(1L);
            });

            assertThat(rows()).contains("1");
        }

        @Test
        void aConnectionThatIsReadOnlyOutsideATransactionIsNotAskedEither() throws SQLException {
            Connection held =
                    own(own(Shop.pool(url + "&readOnlyMode=always", 1)).getConnection());
            held.setReadOnly(true);
            Seawall writer = own(Shop.node(redis.uri(), namespace)
                    .outbox(JdbcOutbox.builder(pool).connections(() -> held).build())
                    .build());

            writer.cache("products", Long.class, String.class)
                    .build()
                    .write(1L, () -> await().until(() -> rows().contains("1")));
        }
    }

    @Nested
    class OnMariaDb extends Cases {
        private MariaDbServer server;

        @Override
        String startDatabase() {
            server = MariaDbServer.start();
            return server.jdbcUrl();
        }

        @Override
        void stopDatabase() {
            server.close();
        }

        @Test
        void aSilentConnectionIsGivenUp() throws SQLException {
            assertThatASilentConnectionIsGivenUp(server.port());
        }
    }

    @Nested
    @EnabledIfEnvironmentVariable(named = "SEAWALL_MYSQL_SERVER", matches = ".+")
    class OnMySql extends Cases {
        private MySqlServer server;

        @Override
        String startDatabase() {
            server = MySqlServer.start();
            return server.jdbcUrl().replace("jdbc:mysql", "jdbc:mariadb") + "&allowPublicKeyRetrieval=true";
        }

        @Override
        void stopDatabase() {
            server.close();
        }
    }

    @Nested
    class OnH2 extends Cases {
        private Server server;

        @Override
        String startDatabase() throws SQLException {
            server = Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();
            return "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:shop;DB_CLOSE_DELAY=-1";
        }

        @Override
        void stopDatabase() {
            server.stop();
        }
    }

    abstract static class Cases extends OutboxFixture {
        @Test
        void aNodeThatIsCutOffAloneSeesEveryKindOfWriteAndLoadsNothingElse() throws Exception {
            try (CoveredShops shops = new CoveredShops(this)) {
                shops.readerLink.refuse();

                shops.assertThatEveryKindOfWriteIsSeen();
            }
        }

        @Test
        void aPollOnlyCountsTheOldBacklogAndStillFindsARowThatCommitsLate() throws SQLException {
            OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
            LogReader reader = new LogReader(table, 100);
            Duration longAgo = Duration.ofMinutes(-1);
            List<OutboxTable.NewRow> old = table.rowsFor(List.of(Invalidation.ofTag("old")), longAgo);
            table.insert(old);
            table.insert(table.rowsFor(List.of(Invalidation.ofTag("recent")), Duration.ZERO));
            assertThat(tagsIn(reader)).containsExactly("old", "recent");

            // Rows never change, so this shows whether the row is fetched again.
            Shop.update(
                    pool,
                    "UPDATE seawall_outbox SET name = 'fetched' WHERE id = ?",
                    old.get(0).id());
            table.insert(table.rowsFor(OutboxTable.Format.LOGGED, List.of(Invalidation.ofTag("other")), Duration.ZERO));
            assertThat(tagsIn(reader)).containsExactly("old", "other", "recent");

            List<OutboxTable.NewRow> late = table.rowsFor(List.of(Invalidation.ofTag("late")), longAgo);
            table.insert(late);
            assertThat(tagsIn(reader)).containsExactly("fetched", "late", "other", "recent");

            new JdbcWriteLog(table)
                    .replace(List.of(new OutboxTable.Row(late.get(0).id(), Invalidation.ofTag("late"))));
            table.insert(table.rowsFor(List.of(Invalidation.ofTag("in its place")), longAgo));
            assertThat(tagsIn(reader)).containsExactly("fetched", "in its place", "late", "other", "recent");
        }

        private static List<String> tagsIn(LogReader reader) throws SQLException {
            return reader.read().stream()
                    .map(row -> row.invalidation().name())
                    .sorted()
                    .toList();
        }

        @Test
        void aWriterThatIsCutOffAndKilledAfterItsCommitLeavesNothingStale() throws Exception {
            Shop reader = shop(redis.uri(), outbox -> outbox.interval(Shop.NEVER));
            SeawallCache<Long, String> products = reader.cache("products")
                    .tags(id -> List.of("of:" + id))
                    .keyFilter(KeyFilter.bitmap(10_000, () -> Stream.of(1L, 2L, 3L, 4L)))
                    .build(reader::load);
            SeawallCache<Long, String> lists = reader.cache("lists").build(reader::load);
            products.getAll(List.of(1L, 2L, 3L, 4L));
            lists.get(4L);

            DoomedWriter.commitAndDie(deadLink().uri(), namespace, url);

            AtomicLong missing = new AtomicLong(6);
            await().until(() -> products.get(missing.incrementAndGet()) == null
                    && products.stats().rejections() > 0);
            assertThat(products.getAll(List.of(1L, 2L, 3L)).values()).containsExactly("old", "old", "old");
            assertThat(lists.get(4L)).isEqualTo("old");

            shop();

            await().until(() -> rows().isEmpty());
            LongStream.of(1, 2, 3, 5).forEach(id -> awaitNew(products, id));
            awaitNew(lists, 4);
            assertThat(products.stats().hiddenRows()).isZero();
            assertThat(products.get(4L)).as("a key that no write named").isEqualTo("old");
            assertThat(products.stats().keyFilterInUse()).isTrue();
        }

        @Test
        void aWriteIsPartOfItsTransactionAndARollbackLeavesNoRow() throws SQLException {
            Shop writer = cutOffShop();
            SeawallCache<Long, String> products = writer.cache("products").build();

            assertThatThrownBy(() -> writer.transactions.run(connection -> {
                        products.write(1L, () -> writer.rename(1, "new"));
                        assertThat(Shop.query(
                                        connection,
                                        "SELECT key_text FROM seawall_outbox WHERE namespace = ?",
                                        namespace))
                                .containsExactly("1");
                        throw new SQLException("Out of stock");
                    }))
                    .hasMessage("Out of stock");
            writer.transactions.run(connection -> products.write(2L, () -> writer.rename(2, "new")));

            assertThat(rows()).containsExactly("2");
            assertThat(writer.load(1)).isEqualTo("old");
        }

        @Test
        void aRowThatCommitsAfterLaterOnesWereRelayedIsStillFoundAndDoesNotHoldThemUp() throws SQLException {
            // The relay must not read what is uncommitted even if its pool would let it, nor rely on the pool to
            // commit.
            HikariDataSource careless = own(Shop.pool(url, 2));
            careless.setTransactionIsolation("TRANSACTION_READ_UNCOMMITTED");
            careless.setAutoCommit(false);
            own(new Shop(careless, Shop.node(redis.uri(), namespace), outbox -> outbox));
            SeawallCache<Long, String> reads = warmProducts(shop(redis.uri(), outbox -> outbox.interval(Shop.NEVER)));
            Shop writer = cutOffShop();
            SeawallCache<Long, String> products = writer.cache("products").build();

            writer.transactions.run(slow -> {
                products.write(1L, () -> writer.rename(1, "new"));
                for (long id = 2; id <= 4; id++) {
                    commitElsewhere(writer, products, id);
                    awaitNew(reads, id);
                    await().atMost(Duration.ofSeconds(5)).until(() -> rows().isEmpty());
                }
                assertThat(reads.getIfPresent(1L)).isEqualTo("old");
            });

            awaitNew(reads, 1);
        }

        void assertThatASilentConnectionIsGivenUp(int port) throws SQLException {
            FaultProxy link = FaultProxy.to(port);
            HikariDataSource proxied = own(Shop.pool(url.replace(":" + port + "/", ":" + link.port() + "/"), 1));
            own(link);
            Connection driver =
                    new OwnConnections(proxied).autoCommitted(connection -> connection.unwrap(Connection.class));
            assertThat(driver.getNetworkTimeout()).as("afterwards").isZero();

            assertTimeoutPreemptively(
                    Duration.ofSeconds(10),
                    () -> assertThatThrownBy(() -> new OwnConnections(proxied, Duration.ofMillis(200))
                                    .autoCommitted(connection -> {
                                        link.blackholeExisting();
                                        return Shop.query(connection, "SELECT 1");
                                    }))
                            .isInstanceOf(SQLException.class));

            assertThat(Shop.query(proxied, "SELECT 1")).containsExactly("1");
        }

        private static void commitElsewhere(Shop writer, SeawallCache<Long, String> products, long id) {
            runAsync(() -> {
                        try {
                            writer.transactions.run(quick -> {
                                writer.rename(id, "new");
                                products.invalidateAll(
                                        LongStream.range(0, List.of(1, 3, 600).get((int) id - 2))
                                                .mapToObj(i -> id + 100 * i)
                                                .toList());
                            });
                        } catch (SQLException e) {
                            throw new IllegalStateException(e);
                        }
                    })
                    .orTimeout(10, TimeUnit.SECONDS)
                    .join();
        }

        @Test
        void namesAndKeysStayTextAndNamespacesStayApart() throws SQLException {
            OutboxTable table = OutboxTable.open(pool, "seawall_outbox", namespace, false);
            OutboxTable other = OutboxTable.open(pool, "seawall_outbox", namespace.replace('t', 'T'), false);
            List<Invalidation> odd = List.of(
                    Invalidation.ofKey("it's; -- \\", ""),
                    Invalidation.ofKey("商".repeat(200), "😀".repeat(64)),
                    Invalidation.ofTag("?"),
                    Invalidation.ofCache("%s"));

            try (Connection connection = pool.getConnection()) {
                table.insert(connection, table.rowsFor(odd, Duration.ZERO));
            }
            table.insert(table.rowsFor(List.of(Invalidation.ofTag("not due")), Shop.NEVER));

            assertThat(table.due(0)).map(OutboxTable.Row::invalidation).containsExactlyInAnyOrderElementsOf(odd);
            assertThat(table.backlog().rows()).isEqualTo(odd.size());
            assertThat(table.backlog().age()).isLessThan(Duration.ofMinutes(1));
            assertThat(other.due(0)).isEmpty();
        }

        @Test
        void theTableIsCreatedOnlyOnRequestAlsoByManyNodesAtOnce() {
            assertThatThrownBy(() -> shop(redis.uri(), outbox -> outbox.table("own_outbox")))
                    .isInstanceOf(SeawallException.class)
                    .hasMessageContainingAll("own_outbox", "V1__seawall_outbox.sql", "createSchema");
            assertThatThrownBy(() -> Shop.query(pool, "SELECT id FROM own_outbox"))
                    .hasCauseInstanceOf(SQLException.class);

            Stream.generate(() -> runAsync(
                            () -> OutboxTable.open(pool, "own_outbox", namespace, true),
                            work -> new Thread(work).start()))
                    .limit(4)
                    .toList()
                    .forEach(CompletableFuture::join);

            assertThat(Shop.query(pool, "SELECT id FROM own_outbox")).isEmpty();
        }
    }
}

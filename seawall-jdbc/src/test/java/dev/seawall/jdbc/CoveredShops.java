package dev.seawall.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.testkit.FaultProxy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A writer and a reader that cover outages, each with its own link to Redis. The reader has products 1 to 6 in memory. */
final class CoveredShops implements AutoCloseable {
    static final Duration WINDOW = Duration.ofMillis(400);

    private static final List<Long> IDS = List.of(1L, 2L, 3L, 4L, 5L, 6L);

    final FaultProxy writerLink;
    final FaultProxy readerLink;
    final Shop writer;
    final Shop reader;
    final SeawallCache<Long, String> written;
    final SeawallCache<Long, String> products;

    private final SeawallCache<Long, String> lists;
    private final Queue<Long> loaded = new ConcurrentLinkedQueue<>();

    CoveredShops(OutboxFixture fixture) throws SQLException {
        Shop.update(fixture.pool, "INSERT INTO product VALUES (5, 'old'), (6, 'old')");
        writerLink = fixture.own(FaultProxy.to(fixture.redis));
        readerLink = fixture.own(FaultProxy.to(fixture.redis));
        writer = fixture.shop(writerLink.uri(), JdbcOutbox.Builder::coverOutages);
        reader = fixture.shop(readerLink.uri(), JdbcOutbox.Builder::coverOutages);
        written = writer.cache("products").maxStaleness(WINDOW).build();
        products = reader.cache("products")
                .maxStaleness(WINDOW)
                .tags(id -> List.of("of:" + id))
                .build(id -> {
                    loaded.add(id);
                    return reader.load(id);
                });
        lists = reader.cache("lists").maxStaleness(WINDOW).build(reader::load);
        products.getAll(IDS);
        lists.get(1L);
        await().until(() -> reader.seawall.stats().heldLeases() == 0);
        // A fill extends the life of its tag, which Redis reports as a change. Its entry is covered once the tag is
        // read again.
        long filledAt = System.nanoTime();
        await().until(() -> System.nanoTime() - filledAt
                >= reader.seawall.stats().heartbeatAge().toNanos());
        products.getAll(IDS);
        loaded.clear();
    }

    void assertThatEveryKindOfWriteIsSeen() throws Exception {
        awaitCover();
        writer.transactions.run(connection -> written.write(1L, () -> writer.rename(1, "new")));
        writer.cache("lists").maxStaleness(WINDOW).build().clear();
        written.write(2L, () -> writer.rename(2, "new"));
        writer.rename(3, "new");
        written.invalidate(3L);
        writer.rename(4, "new");
        writer.seawall.invalidateTag("of:4");

        letAWindowPass();

        assertThat(products.getAll(IDS).values()).containsExactly("new", "new", "new", "new", "old", "old");
        assertThat(lists.get(1L)).isEqualTo("new");
        assertThat(loaded).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
    }

    void awaitCover() {
        await().until(() -> reader.seawall.stats().coveringOutage());
    }

    /** Returns a window from now, at a moment when the reader's polls are on time. */
    void letAWindowPass() throws InterruptedException {
        NANOSECONDS.sleep(WINDOW.toNanos());
        awaitCover();
    }

    /** Or a node would wait to replay as it closes. */
    @Override
    public void close() {
        writerLink.restore();
        readerLink.restore();
    }
}

package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.RoundTrips;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How often each form of a write waits for Redis. */
class WriteRoundTripsTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");
    final OpenTransaction transaction = new OpenTransaction();
    final Ticker ticker = new Ticker();

    RoundTrips trips;
    Seawall node;
    SeawallCache<Long, String> cache;

    @BeforeEach
    void start() {
        trips = fleet.own(RoundTrips.to(fleet.redis()));
        node = fleet.node(ticker.drive(
                Seawall.builder().redis(trips.uri()).redisTimeout(ofSeconds(30)).transactions(transaction)));
        cache = rows(node).build(table);
        awaitSettled(cache);
        // While replies are held, what the node knows of the generations must not grow old.
        ticker.stop();
    }

    /** The declaration of a new cache changes the generations hash, which a write would wait to read. */
    void awaitSettled(SeawallCache<Long, String> fresh) {
        await().until(() -> fresh.get(1L) != null && fresh.stats().localHits() > 0);
        Fleet.awaitHeartbeat(node);
    }

    @Test
    void aWriteWaitsOnlyForItsMarks() {
        assertThat(trips.count(() -> cache.write(1L, () -> table.put(1, "new"))))
                .isOne();
        assertThat(trips.count(() ->
                        cache.writeAsync(2L, () -> completedFuture("saved")).join()))
                .isOne();
        assertThat(trips.count(() -> {
                    WriteScope write = node.beginAsyncWrite().add(cache, 3L).addAll(cache, List.of(4L, 5L));
                    write.marked().join();
                    write.add(cache, 3L);
                    write.closeAsync().join();
                }))
                .isOne();
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aPutWaitsOnlyForItsReservationUnlessAskedTo() {
        assertThat(trips.count(() -> {
                    try (WriteScope write = node.beginWrite()) {
                        write.reserve(cache, 1L).put(cache, 1L, "put");
                    }
                }))
                .isOne();
        assertThat(cache.getIfPresent(1L)).isEqualTo("put");

        assertThat(trips.count(() -> {
                    try (WriteScope write = node.beginWrite()) {
                        write.reserve(cache, 1L).put(cache, 1L, "awaited").awaitEnd();
                    }
                }))
                .isEqualTo(2);
    }

    @Test
    void aWriteInATransactionWaitsForItsMarkAtOnceAndNotForItsEnd() {
        transaction.begin();
        assertThat(trips.count(() -> cache.write(1L, () -> table.put(1, "new"))))
                .isOne();
        assertThat(trips.count(() -> cache.invalidate(2L))).isOne();
        assertThat(trips.count(() -> transaction.end(true))).isZero();

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aWriteOfTagsWaitsOnlyForItsMarks() {
        node.invalidateTag("loads the scripts");

        assertThat(trips.count(() -> {
                    try (WriteScope write = node.beginWrite()) {
                        write.addTags(List.of("shop", "row:1", "row:2")).addTag("shop");
                    }
                }))
                .isOne();
    }

    @Test
    void whatHasNoMarkWaitsForItsEnd() {
        assertThat(trips.count(() -> cache.invalidate(1L))).isOne();
        node.invalidateTag("loads the scripts");
        assertThat(trips.count(() -> node.invalidateTag("shop"))).isOne();
        assertThat(trips.count(cache::clear)).isOne();
    }

    @Test
    void aClearInsideAWriteWaitsForItsOwnMarkAndForTheEnd() {
        WriteScope write = node.beginWrite();
        assertThat(trips.count(() -> write.clear(cache))).isOne();
        // The mark changes the generations hash, which is read while the database commits.
        awaitSettled(cache);

        assertThat(trips.count(write::close)).isOne();
    }

    @Test
    void aStrongWriteInATransactionWaitsForItsEndToo() {
        ticker.resume();
        SeawallCache<Long, String> strong = node.cache("strong", Long.class, String.class)
                .consistency(Consistency.STRONG)
                .maxStaleness(ofMillis(100))
                .build(table);
        awaitSettled(strong);
        ticker.stop();

        transaction.begin();
        assertThat(trips.count(() -> strong.write(1L, () -> {}))).isOne();
        assertThat(trips.count(() -> transaction.end(false))).isOne();
    }
}

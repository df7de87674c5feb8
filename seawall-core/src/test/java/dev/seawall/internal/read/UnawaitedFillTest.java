package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A load's caller does not wait for the fill, so its local copy begins with less evidence than it ends with. */
class UnawaitedFillTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old");
    private final Ticker ticker = new Ticker();
    private final FaultProxy link = fleet.link();
    private final Seawall node =
            fleet.node(ticker.drive(patient(Seawall.builder().redis(link.uri()))));
    private final SeawallCache<Long, String> cache =
            rows(node).maxStaleness(ofMinutes(1)).build(table);
    private final SeawallCache<Long, String> other = rows(fleet.node()).build(table);

    @Test
    void theCopyAnswersBeforeRedisHasConfirmedIt() {
        loadAndHoldTheReply(() -> {});

        assertThat(cache.get(1L)).isEqualTo("old");

        assertThat(cache.stats().localHits()).isOne();
        assertThat(node.stats().heldLeases()).isOne();
        link.restore();
    }

    @Test
    void untilThenItIsOnlyAsFreshAsItsLoad() {
        loadAndHoldTheReply(() -> other.write(1L, () -> table.put(1, "new")));
        ticker.advance(ofSeconds(61));

        CompletableFuture<String> read = cache.getAsync(1L);
        link.restore();

        assertThat(read.join()).isEqualTo("new");
    }

    @Test
    void itGoesWhenTheFillIsRefused() {
        loadAndHoldTheReply(() -> other.write(1L, () -> table.put(1, "new")));

        link.restore();
        await().until(() -> cache.stats().refusedFills() == 1 && cache.stats().localEntries() == 0);

        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void theCopyOfASnapshotWaitsForTheConfirmation() {
        loadAndHoldTheReply(() -> node.currentLoad().readsFromSnapshot(ofMillis(1)));

        CompletableFuture<String> read = cache.getAsync(1L);

        assertThat(read).isNotDone();
        link.restore();
        assertThat(read.join()).isEqualTo("old");
    }

    @Test
    void aConfirmedCopyOutlivesTheWindowAndHearsOfTheNextWrite() {
        cache.get(1L);
        await().until(() -> node.stats().heldLeases() == 0);
        ticker.advanceToHeartbeat(ofSeconds(61), node);

        assertThat(cache.get(1L)).isEqualTo("old");
        assertThat(cache.stats().localHits()).isOne();

        other.write(1L, () -> table.put(1, "new"));
        await().until(() -> cache.stats().localEntries() == 0);
    }

    @Test
    void aFillThatArrivesLateDoesNotLengthenTheTtl() {
        SeawallCache<Long, String> brief = node.cache("brief", Long.class, String.class)
                .ttl(ofMillis(500))
                .ttlJitter(0)
                .build();
        SeawallCache<Long, String> elsewhere =
                fleet.node().cache("brief", Long.class, String.class).build();
        Fleet.awaitHeartbeat(node);

        brief.get(1L, id -> {
            link.cut();
            return "expired";
        });
        Fleet.letRedisClockRun(ofMillis(1200));
        link.restore();
        fleet.awaitFills();

        assertThat(elsewhere.getIfPresent(1L)).isNull();
    }

    @Test
    void closingWaitsForTheFill() {
        loadAndHoldTheReply(link::cut);
        CompletableFuture<Void> closing = fleet.run(() -> fleet.kill(node));
        await().until(() -> !node.isOpen());

        link.restore();
        closing.join();

        assertThat(other.getIfPresent(1L)).isEqualTo("old");
    }

    @Test
    void aReaderThatMeetsAYoungMarkWaitsForTheWriteToEnd() {
        cache.get(0L);
        Fleet.awaitHeartbeat(node);
        ticker.stop();
        CompletableFuture<String> read = other.write(1L, () -> {
                    CompletableFuture<String> waiting = cache.getAsync(1L);
                    // Behind the read on the same connection, and a load would have begun by then.
                    cache.getIfPresentAsync(2L).join();
                    cache.getIfPresentAsync(3L).join();
                    table.put(1, "new");
                    return List.of(waiting);
                })
                .get(0);

        assertThat(read.join()).isEqualTo("new");
        ticker.resume();
    }

    private void loadAndHoldTheReply(Runnable duringLoad) {
        cache.get(1L, id -> {
            String row = table.load(id);
            duringLoad.run();
            link.holdReplies();
            return row;
        });
    }
}

package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A load that outlasts {@code maxLoadTime} is stored if nothing overtook it. */
class SlowLoadTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs log = new Logs();

    private final Ticker ticker = new Ticker();
    private final Table table = new Table().with(1, "old");
    private final Seawall slowNode = fleet.node(ticker.drive(fleet.builder()));
    private final Seawall otherNode = fleet.node();
    private final Hold load = table.holdNextLoad();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsStoredAndLogged(boolean tagged) {
        CompletableFuture<String> slow = overdueLoad(cache(slowNode, tagged));

        finish(slow);

        assertThat(cache(otherNode, tagged).getIfPresent(1L)).isEqualTo("old");
        assertThat(log.at("WARN")).singleElement().asString().contains("'rows'", "maxLoadTime");
    }

    @Test
    void itsLeaseOutlivesTheKeysExpiry() {
        CompletableFuture<String> slow = overdueLoad(cache(slowNode, false));

        fleet.redis().call("PEXPIRE", keyOf(1), "5000");

        ticker.advanceUntil(ofMillis(500), () -> millisLeft() > 5_000);
        finish(slow);
    }

    @Test
    void theLeaseOfALoadInATransactionIsKeptToo() {
        OpenTransaction transaction = new OpenTransaction();
        SeawallCache<Long, String> cache =
                cache(fleet.node(ticker.drive(fleet.builder().transactions(transaction))), false);
        CompletableFuture<String> slow = fleet.call(() -> {
            transaction.begin();
            String row = cache.get(1L);
            transaction.end(true);
            return row;
        });
        load.awaitReached();

        fleet.redis().call("PEXPIRE", keyOf(1), "5000");

        ticker.advanceUntil(ofSeconds(10), () -> millisLeft() > 5_000);
        finish(slow);
        assertThat(cache(otherNode, false).getIfPresent(1L)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsStoredWhileTheLoadThatTookOverStillRuns(boolean tagged) {
        CompletableFuture<String> slow = overdueLoad(cache(slowNode, tagged));
        SeawallCache<Long, String> other = cache(otherNode, tagged);
        Hold secondLoad = table.holdNextLoad();
        CompletableFuture<String> second = other.getAsync(1L);
        secondLoad.awaitReached();

        load.release();
        slow.join();

        await().until(() -> "old".equals(other.getIfPresent(1L)));
        secondLoad.release();
        assertThat(second.join()).isEqualTo("old");
    }

    @Test
    void itsFailureDoesNotCostTheLoadThatTookOverItsLease() {
        SeawallCache<Long, String> cache = rows(slowNode).build(id -> {
            throw new IllegalStateException(table.load(id));
        });
        CompletableFuture<String> slow = overdueLoad(cache);
        Hold secondLoad = table.holdNextLoad();
        CompletableFuture<String> second = cache(otherNode, false).getAsync(1L);
        secondLoad.awaitReached();

        load.release();
        await().until(() -> slow.isDone() && slowNode.stats().heldLeases() == 0);
        secondLoad.release();
        second.join();
        fleet.awaitFills();

        assertThat(cache.getIfPresent(1L)).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "tag", "clear"})
    void aWriteKeepsItOutAlsoWhenAnotherLoadHasTakenOver(String target) {
        SeawallCache<Long, String> cache = cache(slowNode, true);
        CompletableFuture<String> slow = overdueLoad(cache);
        SeawallCache<Long, String> other = cache(otherNode, true);
        table.put(1, "new");
        switch (target) {
            case "key" -> other.invalidate(1L);
            case "tag" -> otherNode.invalidateTag("shop");
            default -> other.clear();
        }
        Hold secondLoad = table.holdNextLoad();
        CompletableFuture<String> second = other.getAsync(1L);
        secondLoad.awaitReached();

        load.release();
        slow.join();
        await().until(() -> slowNode.stats().heldLeases() == 0);

        assertThat(other.getIfPresent(1L)).isNull();
        secondLoad.release();
        assertThat(second.join()).isEqualTo("new");
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    private SeawallCache<Long, String> cache(Seawall node, boolean tagged) {
        return (tagged ? rows(node).tags(id -> List.of("shop")) : rows(node)).build(table);
    }

    private CompletableFuture<String> overdueLoad(SeawallCache<Long, String> cache) {
        CompletableFuture<String> slow = fleet.call(() -> cache.get(1L));
        load.awaitReached();
        Fleet.awaitHeartbeat(slowNode);
        ticker.advanceToHeartbeat(ofSeconds(35), slowNode);
        ticker.advanceToHeartbeat(ofSeconds(1), slowNode);
        return slow;
    }

    private void finish(CompletableFuture<String> slow) {
        load.release();
        assertThat(slow.join()).isEqualTo("old");
        fleet.awaitFills();
    }

    private long millisLeft() {
        return (Long) fleet.redis().call("PTTL", keyOf(1));
    }
}

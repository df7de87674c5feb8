package dev.seawall.upgrade;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Version 0.1.0 knows nothing of a lease that is kept for a load which has outlasted {@code maxLoadTime}. */
class MixedSlowLoadTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();
    private final Table table = new Table().with(1, "old");
    private final Hold slowLoad = table.holdNextLoad();

    private Peer.Cache<Long, String> oldCache;
    private Seawall slowNode;
    private CompletableFuture<String> slow;

    @BeforeEach
    void letALoadOfTheNewVersionBecomeOverdue() {
        Peer oldNode = fleet.own(OldRelease.start(fleet.redis().uri()));
        await().until(oldNode::usingRedis);
        oldCache = oldNode.cache("rows", Long.class, String.class).build(table::load);
        slowNode = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, String> cache = rows(slowNode).build(table);
        slow = fleet.call(() -> cache.get(1L));
        slowLoad.awaitReached();
        awaitHeartbeat(slowNode);
        ticker.advanceToHeartbeat(ofSeconds(35), slowNode);
        ticker.advanceToHeartbeat(ofSeconds(1), slowNode);
    }

    @Test
    void anOldNodeReadsWhatItStores() {
        finishSlowLoad();

        assertThat(oldCache.getIfPresent(1L)).isEqualTo("old");
    }

    @Test
    void anOldNodeDoesNotWaitForItAndStoresItsOwnLoad() {
        Hold oldLoad = table.holdNextLoad();
        CompletableFuture<String> second = oldCache.getAsync(1L);
        oldLoad.awaitReached();

        finishSlowLoad();
        oldLoad.release();
        second.join();

        SeawallCache<Long, String> witness = rows(fleet.node()).build();
        await().until(() -> "old".equals(witness.getIfPresent(1L)));
    }

    @Test
    void anOldNodesWriteKeepsItOutAlsoWhenAnotherLoadSharesItsLease() {
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        Hold secondLoad = table.holdNextLoad();
        CompletableFuture<String> second = other.getAsync(1L);
        secondLoad.awaitReached();

        oldCache.write(1L, () -> table.put(1, "new"));
        secondLoad.release();
        second.join();
        finishSlowLoad();

        assertThat(oldCache.get(1L)).isEqualTo("new");
    }

    private void finishSlowLoad() {
        slowLoad.release();
        assertThat(slow.join()).isEqualTo("old");
        await().until(() -> slowNode.stats().heldLeases() == 0);
    }
}

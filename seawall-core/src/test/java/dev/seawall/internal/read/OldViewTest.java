package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.LoadContext;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads from replicas and snapshots. {@code table} is the replica, which lags until a test lets it catch up. */
class OldViewTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private static final Duration LAG = ofSeconds(1);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLoadFromALaggingReplicaIsNotStored(boolean clear) {
        SeawallCache<Long, String> cache = lagging(fleet.node()).build(table);
        SeawallCache<Long, String> witness = lagging(fleet.node()).build(table);

        (clear ? cache.clearAsync() : cache.invalidateAsync(1L)).join();

        assertThat(cache.get(1L)).isEqualTo("old");
        await().until(() -> cache.stats().refusedFills() == 1);
        fleet.awaitFills();

        assertThat(witness.getIfPresent(1L)).isNull();
        table.put(1, "new");
        letRedisClockRun(LAG.plusMillis(200));
        assertThat(cache.get(1L)).isEqualTo("new");
        fleet.awaitFills();
        assertThat(witness.getIfPresent(1L)).isEqualTo("new");
    }

    @Test
    void aFillWithNoRecordedWriteLivesOnlyForTheLagAndItsReloadStays() {
        SeawallCache<Long, String> cache = lagging(fleet.node()).build(table);
        cache.invalidate(1L);
        fleet.redis().call("DEL", keyOf(1));

        assertThat(cache.get(1L)).isEqualTo("old");
        fleet.awaitFills();
        table.put(1, "new");
        letRedisClockRun(LAG.plusMillis(100));
        assertThat(cache.get(1L)).isEqualTo("new");
        fleet.awaitFills();
        letRedisClockRun(LAG.plusMillis(100));
        assertThat(cache.get(1L)).isEqualTo("new");

        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void aLoaderCanAskWhetherToReadThePrimary() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).replicaLag(ofMinutes(1)).build(id -> {
            LoadContext load = node.currentLoad();
            if (!load.recentlyWritten()) {
                return "replica";
            }
            load.readsFromPrimary();
            return "primary";
        });

        assertThat(cache.get(1L)).isEqualTo("replica");
        cache.invalidate(1L);
        assertThat(cache.get(1L)).isEqualTo("primary");
        assertThat(rows(fleet.node()).build().getIfPresent(1L)).isEqualTo("primary");

        link.refuse();
        assertThat(cache.get(2L)).isEqualTo("primary");
    }

    @Test
    void aLoadFromASnapshotOlderThanTheLastWriteIsGivenToNobodyElse() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.write(1L, () -> table.put(1, "new"));
        Hold load = new Hold();

        CompletableFuture<String> fromSnapshot = fleet.call(() -> cache.get(1L, id -> {
            node.currentLoad().readsFromSnapshot(ofSeconds(4));
            load.stopHere();
            return "old";
        }));
        load.awaitReached();
        CompletableFuture<String> waiter = cache.getAsync(1L);
        load.release();

        assertThat(fromSnapshot.join()).isEqualTo("old");
        assertThat(waiter.join()).isEqualTo("new");
    }

    @Test
    void aSnapshotOlderThanAnyTombstoneIsNotStored() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(id -> {
            node.currentLoad().readsFromSnapshot(ofMinutes(1));
            return "old";
        });

        assertThat(cache.get(1L)).isEqualTo("old");
        assertThat(cache.getIfPresent(1L)).isNull();
    }

    private static SeawallCache.Builder<Long, String> lagging(Seawall node) {
        return rows(node).replicaLag(LAG).maxStaleness(ofMillis(100));
    }
}

package dev.seawall.internal.node;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link Fleet} checks after every test that no thread is left. */
class CloseTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @RegisterExtension
    final Logs logs = new Logs();

    @Test
    void closeFreesLeasesAndEndsCallsInFlight() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> leader = fleet.call(() -> cache.get(1L));
        load.awaitReached();
        CompletableFuture<String> waiter = cache.getAsync(1L);

        node.close();

        assertThat(fleet.redis().callForBytes("GET", keyOf(1))).isNull();
        assertThatThrownBy(waiter::join).hasMessageContaining("closed");
        load.release();
        assertThat(leader.join()).isEqualTo("old");
    }

    @Test
    void aClosedNodeRefusesEveryCall() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);

        node.close();
        node.close();

        List<Runnable> calls = List.of(
                () -> cache.get(1L),
                () -> cache.write(1L, () -> table.put(1, "new")),
                cache::clear,
                () -> node.cache("late", Long.class, String.class).build());
        assertThat(calls)
                .allSatisfy(call -> assertThatThrownBy(call::run)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("closed"));
    }

    @Test
    void closeDeliversWhatIsPending() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = rows(node).build(table);
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        cache.get(1L);
        link.refuse();
        cache.write(1L, () -> table.put(1, "new"));

        link.restore();
        node.close();

        assertThat(other.get(1L)).isEqualTo("new");
    }

    @Test
    void closeLogsWhatItCouldNotDeliver() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        link.refuse();
        rows(node).build().invalidateAll(List.of(1L, 2L));

        node.close();

        assertThat(logs.lines()).anyMatch(line -> line.contains("Redis never got") && line.contains("rows=2"));
    }

    @Test
    void theCacheStaysWarmAcrossAnOrderlyRestartOfTheWholeFleet() {
        Seawall first = fleet.node();
        rows(first).build(table).get(1L);
        first.close();
        letRedisClockRun(ofMillis(1200));

        assertThat(rows(fleet.node()).build().getIfPresent(1L)).isEqualTo("old");
    }

    @Test
    void aWriteThatIsOpenAtCloseIsDeliveredAndReported() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> other = rows(fleet.node()).build(table);
        other.get(1L);
        WriteScope write = node.beginWrite().clear(rows(node).build());
        table.put(1, "new");

        node.close();
        write.close();

        await().until(() -> other.get(1L).equals("new"));
        assertThat(logs.lines())
                .anyMatch(line -> line.contains("1 writes still open"))
                .anyMatch(line -> line.contains("ended after Seawall was closed"));
    }
}

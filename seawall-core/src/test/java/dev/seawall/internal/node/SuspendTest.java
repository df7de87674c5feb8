package dev.seawall.internal.node;

import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.Servers.info;
import static dev.seawall.support.TwoNodes.IDS;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node that is taken off the network and brought back, as around a checkpoint. */
class SuspendTest {
    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aSuspendedNodeHasNoConnectionAndResumesWarmWithWhatItMissed() {
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder()).warm();

        for (int round = 0; round < 2; round++) {
            nodes.readerNode.suspend();
            nodes.readerNode.suspend();
            await().during(ofMillis(500)).until(() -> connectionsTo(fleet.redis()) == 1);
            assertThat(nodes.readerNode.stats().usingRedis()).isFalse();
            nodes.write(round, "new");

            nodes.readerNode.resume();
            nodes.readerNode.resume();

            assertThat(nodes.readerNode.stats().usingRedis()).isTrue();
            nodes.assertCurrentAfterLoading(1);
        }
        assertThat(log.lines()).allMatch(line -> line.startsWith("INFO"));
    }

    @Test
    void aSuspendedNodeLeavesTheSentinelsAndTheirPrimary() {
        RedisSentinel sentinel = fleet.own(RedisSentinel.start());
        Seawall node = fleet.node(patient(Seawall.builder().redis(sentinel.uri().replace("#", "?clientName=shop#"))));
        node.counter("visits").add(1);
        List<RedisServer> servers =
                List.of(sentinel.primary(), sentinel.sentinels().get(0));
        await().until(() -> servers.stream().allMatch(SuspendTest::knowsShop));

        node.suspend();
        await().during(ofMillis(500)).until(() -> servers.stream().noneMatch(SuspendTest::knowsShop));
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("EventLoop"));

        node.resume();
        assertThat(node.counter("visits").add(1)).isEqualTo(2);
        assertThat(log.at("WARN")).isEmpty();
    }

    @Test
    void aWriteWhileSuspendedArrivesAtTheResumptionOrAtTheClose() {
        Table table = new Table().with(1, "old").with(2, "old");
        SeawallCache<Long, String> reader = rows(fleet.node()).build(table);
        Seawall node = fleet.node(patient(fleet.builder()));
        SeawallCache<Long, String> writer = rows(node).build(table);
        reader.getAll(List.of(1L, 2L));

        node.suspend();
        writer.write(1L, () -> table.put(1, "new"));
        assertThat(writer.get(1L)).isEqualTo("new");
        node.resume();
        await().until(() -> reader.get(1L).equals("new"));

        node.suspend();
        writer.write(2L, () -> table.put(2, "new"));
        fleet.kill(node);
        await().until(() -> reader.get(2L).equals("new"));
        assertThatThrownBy(node::resume).isInstanceOf(IllegalStateException.class);
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void aResumedNodeServesNoLocalCopyFromBeforeHoweverWideItsWindow() {
        Table table = new Table().with(1, "old");
        Seawall node = fleet.node(patient(fleet.builder()));
        SeawallCache<Long, String> restored =
                rows(node).maxStaleness(ofMinutes(1)).build(table);
        SeawallCache<Long, String> other =
                rows(fleet.node(patient(fleet.builder()))).build(table);
        await().until(() -> restored.get(1L).equals("old") && restored.stats().localHits() > 0);

        node.suspend();
        other.write(1L, () -> table.put(1, "new"));
        node.resume();

        assertThat(restored.get(1L)).isEqualTo("new");
    }

    @Test
    void aResumedNodeHasANewNameAndClearsNothingHoweverMuchItWrote() {
        Seawall.Builder builder = fleet.builder();
        Internals.withJournalLimits(builder, new Journal.Limits(100, 2));
        TwoNodes nodes = new TwoNodes(fleet, builder);
        nodes.writer.invalidateAll(IDS);
        nodes.warm();

        nodes.writerNode.suspend();
        nodes.writerNode.resume();

        nodes.assertCurrentAfterLoading(0);
        assertThat((List<?>) fleet.redis().call("HKEYS", "seawall::members"))
                .filteredOn(field -> field.toString().startsWith("n:"))
                .hasSize(3);
    }

    @Test
    void aResumedNodeCountsTheTimeThatItsClockMissed() {
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(patient(fleet.builder())));
        node.suspend();
        ticker.stop();
        Duration before = node.stats().heartbeatAge();

        // So that no heartbeat resets the age.
        fleet.redis().kill();
        await().during(ofMillis(300)).until(() -> node.stats().heartbeatAge().equals(before));
        node.resume();

        assertThat(node.stats().heartbeatAge()).isGreaterThanOrEqualTo(before.plusMillis(300));
        ticker.resume();
    }

    @Test
    void aResumedNodeChangesCountersOnLanesThatNoCopyOfItShares() {
        Seawall node = fleet.node(patient(fleet.builder()));
        node.counter("visits").add(1);

        node.suspend();
        node.resume();
        node.counter("visits").add(1);

        List<?> receipts = (List<?>) fleet.redis().call("KEYS", "*{visits}?*");
        assertThat(fleet.redis().call("HLEN", receipts.get(0).toString())).isEqualTo(2L);
    }

    private static boolean knowsShop(RedisServer server) {
        return server.call("CLIENT", "LIST").toString().contains("name=shop");
    }

    /** Leaves out the test's own. */
    private static long connectionsTo(RedisServer redis) {
        return info(redis, "connected_clients") - 1;
    }
}

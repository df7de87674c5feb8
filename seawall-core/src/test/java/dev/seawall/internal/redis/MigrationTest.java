package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.TwoNodes.IDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.support.Fleet;
import dev.seawall.support.Servers;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MigrationTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aWriteThatTheTargetLosesInAFailoverIsReplayed() {
        RedisCluster cluster = fleet.own(RedisCluster.start(3, 1));
        cluster.servers().forEach(Servers::awaitSeasoned);
        TwoNodes nodes = new TwoNodes(fleet, cluster.uri());
        long id = IDS.get(0);
        int slot = cluster.slotOf(keyOf(id));
        RedisServer target = cluster.primaries().stream()
                .filter(primary -> !primary.equals(cluster.ownerOf(slot)))
                .findFirst()
                .orElseThrow();
        RedisServer heir = cluster.replicasOf(target).get(0);
        cluster.beginMigration(slot, target);
        nodes.warm();
        assertThat(target.call("CLUSTER", "COUNTKEYSINSLOT", Integer.toString(slot)))
                .isEqualTo(1L);

        Servers.stopReplication(target, heir);
        nodes.write(id, "new");
        target.kill();
        awaitOutage(nodes.writerNode, nodes.readerNode);
        cluster.awaitHealthy();
        // The writer decides what to replay to the heir while that does not own the slot.
        await().until(nodes.writerNode::stats, stats -> stats.usingRedis() || stats.undeliveredInvalidations() > 0);
        cluster.finishMigration(slot, heir);
        nodes.awaitInUse();

        nodes.assertCurrentAfterLoading(1);
    }
}

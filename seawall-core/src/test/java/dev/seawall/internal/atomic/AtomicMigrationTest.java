package dev.seawall.internal.atomic;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.TwoNodes.IDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.seawall.support.Fleet;
import dev.seawall.support.Servers;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AtomicMigrationTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aReaderWithOnlyLocalHitsSeesAWriteToASlotThatHasMoved() {
        assumeFalse(Servers.isRedis6(fleet.redis()), "atomic migration came with Redis 8.4");
        RedisCluster cluster = fleet.own(RedisCluster.start(2, 0, "--enable-debug-command", "yes"));
        assumeTrue(cluster.canMoveSlotsAtomically(), "atomic migration came with Redis 8.4 and Valkey 9");
        RedisServer source = cluster.ownerOf(0);
        RedisServer target = cluster.ownerOf(RedisCluster.SLOTS - 1);
        if (source.call("DEBUG", "HELP").toString().contains("ASM-TRIM-METHOD")) {
            // Redis pushes as it deletes the keys that it gave away, which takes long if they are many.
            source.call("DEBUG", "ASM-TRIM-METHOD", "none");
        }
        TwoNodes nodes = new TwoNodes(fleet, cluster.uri()).warm();
        List<Long> onSource = IDS.stream()
                .filter(id -> cluster.ownerOf(slotOf(id)).equals(source))
                .toList();

        // The reader also looks at the layout every two seconds, which could hide a fault once.
        for (long id : onSource.subList(0, 3)) {
            assertThat(nodes.reader.get(id)).isEqualTo("old");
            cluster.moveSlotsAtomically(slotOf(id), slotOf(id), target);
            nodes.write(id, "new");
            assertThat(nodes.reader.get(id)).isEqualTo("new");
        }

        // The copies of the slots that stayed are still vouched for.
        await().until(() -> {
            long hits = nodes.reader.stats().localHits();
            nodes.reader.get(onSource.get(3));
            return nodes.reader.stats().localHits() > hits;
        });
        assertThat(nodes.loadsOf(() -> nodes.reader.getAll(IDS))).isZero();
    }

    private static int slotOf(long id) {
        return SlotHash.getSlot(keyOf(id));
    }
}

package dev.seawall.chaos.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.chaos.history.OutboxUse;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanTest {
    @Test
    void dealsEveryFaultOnceBeforeAnyTwice() {
        assertThat(deal(Topology.CLUSTER, 1, Fault.values().length)).containsExactlyInAnyOrder(Fault.values());
    }

    @Test
    void dealsOnlyWhatTheTopologyAllows() {
        assertThat(deal(Topology.SENTINEL, 1, 100)).contains(Fault.KILL_PRIMARY).doesNotContain(Fault.RESHARD);
    }

    @Test
    void dealsNoAtomicMigrationToServersThatLackIt() {
        Iterator<Fault> faults = new Plan(Topology.CLUSTER, 2, Duration.ZERO, List.of(), 1, OutboxUse.NONE)
                .deal(new Random(1), /* migratesAtomically= */ false);
        assertThat(Stream.generate(faults::next).limit(100))
                .contains(Fault.RESHARD)
                .doesNotContain(Fault.ATOMIC_RESHARD);
    }

    @Test
    void theSeedDecidesTheOrder() {
        assertThat(deal(Topology.CLUSTER, 1, 60))
                .isEqualTo(deal(Topology.CLUSTER, 1, 60))
                .isNotEqualTo(deal(Topology.CLUSTER, 2, 60));
    }

    static List<Fault> deal(Topology topology, long seed, int count) {
        Iterator<Fault> faults = new Plan(topology, 2, Duration.ZERO, List.of(), seed, OutboxUse.NONE)
                .deal(new Random(seed), /* migratesAtomically= */ true);
        return Stream.generate(faults::next).limit(count).toList();
    }
}

package dev.seawall.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.chaos.check.Report;
import dev.seawall.chaos.check.Rule;
import dev.seawall.chaos.fault.Fault;
import dev.seawall.chaos.fault.Plan;
import dev.seawall.chaos.fault.Topology;
import dev.seawall.chaos.history.OutboxUse;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.testkit.PostgresServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A few faults on each topology. A stall of the machine only adds to them, and the checker allows for it. */
@Timeout(300)
class ShortRunTest {
    static PostgresServer database;

    @BeforeAll
    static void startDatabase() {
        database = PostgresServer.start();
    }

    @AfterAll
    static void stopDatabase() {
        database.close();
    }

    @Test
    void standaloneKeepsTheContract() throws Exception {
        Report report = run(Topology.STANDALONE, Fault.KILL_WRITER, Fault.CUT_ALL, Fault.RESTART_FROM_SNAPSHOT);
        assertThat(report.faults()).isEqualTo(3);
        assertThat(report.writesByTag()).isPositive();
    }

    @Test
    void sentinelKeepsTheContractWithAnOutbox() throws Exception {
        Report report = run(Topology.SENTINEL, Fault.FAILOVER_TO_LAGGING_REPLICA, Fault.CUT_NODE);
        assertThat(report.failovers()).isNotEmpty();
        assertThat(report.findings().timesChecked(Rule.COVERED_OUTAGE)).isPositive();
    }

    @Test
    void clusterKeepsTheContract() throws Exception {
        Report report = run(Topology.CLUSTER, Fault.LOSSY_FAILOVER, Fault.RESHARD);
        assertThat(report.failovers()).isNotEmpty();
        // The other runs can be over before a filter is built.
        assertThat(report.rejections(TestCache.BOUNDED_FILTERED)).isPositive();
        assertThat(report.rejections(TestCache.STRONG_FILTERED)).isPositive();
    }

    static Report run(Topology topology, Fault... faults) throws Exception {
        boolean sentinel = topology == Topology.SENTINEL;
        Plan plan = new Plan(
                topology,
                sentinel ? 2 : 1,
                Duration.ZERO,
                List.of(faults),
                1,
                sentinel ? OutboxUse.COVER_OUTAGES : OutboxUse.NONE);
        Report report = Chaos.run(plan, database, /* keep= */ false);
        assertThat(report.violations()).as("%s", report).isZero();
        assertThat(report.reads()).isGreaterThan(1000);
        assertThat(report.writes()).isGreaterThan(20);
        assertThat(report.findings().timesChecked(Rule.LOCKS)).isGreaterThan(20);
        assertThat(report.findings().timesChecked(Rule.ATOMIC_VALUES)).isGreaterThan(20);
        assertThat(report.findings().timesChecked(Rule.AUDITOR)).isPositive();
        assertThat(report.writesBySql()).isPositive();
        assertThat(report.sharedTrackedReads()).isPositive();
        return report;
    }
}

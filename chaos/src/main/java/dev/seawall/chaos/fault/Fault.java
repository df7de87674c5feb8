package dev.seawall.chaos.fault;

import static dev.seawall.chaos.fault.Topology.CLUSTER;
import static dev.seawall.chaos.fault.Topology.SENTINEL;
import static dev.seawall.chaos.fault.Topology.STANDALONE;

/** The faults that a schedule picks from. Each starts on a healthy fleet. */
public enum Fault {
    KILL_NODE(STANDALONE),
    KILL_WRITER(STANDALONE),
    FREEZE_NODE(STANDALONE),
    FREEZE_WRITER(STANDALONE),
    REDEPLOY_NODE(STANDALONE),
    SLOW_LOADS(STANDALONE),

    CUT_NODE(STANDALONE),
    CUT_WRITER(STANDALONE),
    CUT_AND_KILL_NODE(STANDALONE),
    CUT_AND_KILL_WRITER(STANDALONE),
    CUT_ALL(STANDALONE),
    CUT_ALL_AND_KILL_NODE(STANDALONE),
    BREAK_LINK(STANDALONE),
    SLOW_LINKS(STANDALONE),

    FREEZE_REDIS(STANDALONE),
    RESTART_EMPTY(STANDALONE),
    RESTART_FROM_SNAPSHOT(STANDALONE),
    RESTART_AFTER_UNSEEN_WRITER(STANDALONE),
    EVICT(STANDALONE),
    FLUSH(STANDALONE),

    KILL_PRIMARY(SENTINEL),
    ORDERED_FAILOVER(SENTINEL),
    LOSSY_FAILOVER(SENTINEL),
    LOSSY_FAILOVER_AND_KILL_NODE(SENTINEL),
    LOSSY_FAILOVER_AND_FREEZE_NODE(SENTINEL),
    FAILOVER_WHILE_CUT(SENTINEL),
    FAILOVER_TO_LAGGING_REPLICA(SENTINEL),
    KILL_REPLICA(SENTINEL),
    FREEZE_REPLICA(SENTINEL),

    RESHARD(CLUSTER),
    ATOMIC_RESHARD(CLUSTER),
    STALLED_MIGRATION(CLUSTER),
    FAILOVER_DURING_MIGRATION(CLUSTER),
    SCALE_OUT_AND_IN(CLUSTER);

    private final Topology simplest;

    Fault(Topology simplest) {
        this.simplest = simplest;
    }

    /** A failover is not among these: what returned must survive it. */
    boolean losesData() {
        return switch (this) {
            case RESTART_EMPTY, RESTART_FROM_SNAPSHOT, RESTART_AFTER_UNSEEN_WRITER, FLUSH -> true;
            default -> false;
        };
    }

    public boolean appliesTo(Topology topology) {
        return topology.compareTo(simplest) >= 0;
    }
}

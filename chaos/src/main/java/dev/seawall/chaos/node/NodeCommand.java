package dev.seawall.chaos.node;

/** What the schedule can tell a node, one a line, with a number. The answer is the node's time and a yes or no. */
public enum NodeCommand {
    /** Answers whether the node uses Redis and has delivered everything. */
    REPORT,
    START_WORK,
    /** Answers whether the caches have been cleared since the last time. */
    REFILL_CANARIES,

    /** Begins a write, and answers once it stands still. */
    HOLD_BEFORE_COMMIT,
    HOLD_AFTER_COMMIT,
    HOLD_TAG_AFTER_COMMIT,
    HOLD_SQL_AFTER_COMMIT,
    RELEASE,

    /** The number is the milliseconds that each load takes longer. */
    SLOW_LOADS,

    // Faults of all links.
    CUT,
    REFUSE,
    /** The number is milliseconds, each way. */
    DELAY,
    RESTORE,

    // Faults of the link to the port that the number gives.
    CUT_LINK,
    RESET_LINK,
    HOLD_REPLIES,
    BLACKHOLE_LINK
}

package dev.seawall.chaos.history;

/** What every node of a run has an outbox for. */
public enum OutboxUse {
    NONE,
    RELAY,
    /** The relay, and {@code coverOutages}. */
    COVER_OUTAGES
}

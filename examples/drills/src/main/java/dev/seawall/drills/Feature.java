package dev.seawall.drills;

/** An opt-in feature of Seawall's that a drill turns on. */
enum Feature {
    NONE,
    KEY_FILTER,
    REFRESH_AHEAD,
    TRACK_SQL,
    OUTBOX,
    /** The outbox, with {@code coverOutages}. */
    COVER_OUTAGES
}

package dev.seawall.internal.cache;

/**
 * Tells whether Redis has lately had none of the keys that one cache asked for, as after a deploy or a restart. A miss
 * then asks for its lease without reading first, which saves a round trip, and costs one if the key has a value.
 */
public final class MissStreak {
    private static final int EMPTY_IN_A_ROW = 32;

    private final boolean mayGoUnread;

    /** A race only loses a count. */
    private int emptyInARow;

    /** Redis grants the lease over an expired value, so a cache that may serve one has to read first. */
    public MissStreak(boolean servesExpired) {
        mayGoUnread = !servesExpired;
    }

    public boolean isCold() {
        return mayGoUnread && emptyInARow >= EMPTY_IN_A_ROW;
    }

    public void note(boolean wasEmpty) {
        emptyInARow = wasEmpty ? Math.min(EMPTY_IN_A_ROW, emptyInARow + 1) : 0;
    }
}

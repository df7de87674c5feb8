package dev.seawall.internal.recovery;

/**
 * Which of a node's writes outlive it in the database. A member's name ends in its suffix, so that version 0.1.0 lists and
 * removes it with the member. The names of that version have none.
 */
public enum Recording {
    NONE(".n"),
    /** Those that Redis has not acknowledged. */
    OUTBOX(".o"),
    ALL_WRITES(".oa");

    final String suffix;

    Recording(String suffix) {
        this.suffix = suffix;
    }
}

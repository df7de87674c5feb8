package dev.seawall.chaos.check;

/** What a history is checked for. */
public enum Rule {
    ONE_LOAD("1, one load"),
    NO_STALE_FILL("2, no stale fill"),
    BOUNDED_STALENESS("3, bounded staleness"),
    /** Of a read that neither Redis nor a recent load can have answered. */
    COVERED_OUTAGE("3, in a covered outage"),
    STRONG("4, STRONG"),
    WRITER_MAY_DIE("5, a writer may die"),
    GATE("6, the gate"),
    NO_HIDDEN_ROW("7, no hidden row"),
    TTL("8, nothing past its TTL"),
    LOCKS("9, locks"),
    ATOMIC_VALUES("10, atomic values"),
    AUDITOR("the auditor"),
    /** A value that no load of the key made, an exception that the API does not name, or a node that never recovers. */
    SOUNDNESS("soundness");

    final String title;

    Rule(String title) {
        this.title = title;
    }
}

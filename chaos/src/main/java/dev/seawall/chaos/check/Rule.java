package dev.seawall.chaos.check;

/** What a history is checked for. */
public enum Rule {
    ONE_LOAD("one load"),
    NO_STALE_FILL("no stale fill"),
    BOUNDED_STALENESS("bounded staleness"),
    /** Of a read that neither Redis nor a recent load can have answered. */
    COVERED_OUTAGE("in a covered outage"),
    STRONG("STRONG"),
    WRITER_MAY_DIE("a writer may die"),
    GATE("the gate"),
    NO_HIDDEN_ROW("no hidden row"),
    TTL("nothing past its TTL"),
    LOCKS("locks"),
    ATOMIC_VALUES("atomic values"),
    AUDITOR("the auditor"),
    /** A value that no load of the key made, an exception that the API does not name, or a node that never recovers. */
    SOUNDNESS("soundness");

    final String title;

    Rule(String title) {
        this.title = title;
    }
}

package dev.seawall.sql.internal;

/** What a text may do. It can have several effects, or none. */
public enum Effect {
    /** Returns data. */
    READ,
    /** Changes rows. */
    WRITE,
    /** Changes the catalog. It comes with a {@link #WRITE}, which may touch anything unless it only adds a table or an index. */
    DDL,
    /** Opens a transaction, or may turn auto-commit off. */
    BEGIN,
    /** May commit the open transaction, as DDL does outside PostgreSQL. */
    COMMIT,
    /** Rolls back the whole transaction. */
    ROLLBACK,
    /** Sets, releases or returns to a savepoint. Keep the changes so far: too many tags do no harm. */
    SAVEPOINT,
    /** May change the connection's current schema. In PostgreSQL, the transaction's end may change it back. */
    SCHEMA
}

package dev.seawall;

import java.time.Duration;

/** A database transaction, as {@link Transactions} reports it. Its methods are called on its own thread. */
public interface Transaction {
    /** Returns whether it cannot change rows, so that what it reads is committed. */
    boolean isReadOnly();

    /** Returns how old its snapshot may be by now, or zero if each statement sees the latest commits. */
    Duration viewAge();

    /** Like {@link #viewAge}, for a load that is about to begin. Unlike a put, that cannot have its value from an open cursor. */
    default Duration viewAgeForLoad() {
        return viewAge();
    }

    /**
     * Returns whether a session may answer a load that is about to begin with rows that it read earlier, as an ORM's does. No
     * SQL shows what such a load depends on, so a {@linkplain SeawallCache.Builder#trackSql tracked} cache does not store it.
     */
    default boolean remembersRows() {
        return false;
    }

    /** Returns whether it went back to a savepoint. What it loaded or put is then not stored, even if it commits. */
    default boolean wasPartlyRolledBack() {
        return false;
    }

    /**
     * Returns whether the hook may learn of it only at its first statement. A write that began before that, and ends inside
     * it, then lasts until the transaction ends.
     */
    default boolean beginsLazily() {
        return false;
    }

    /** Registers a callback for when the transaction has ended. Run every callback even if one throws, and pass that on. */
    void afterCompletion(Completion callback);

    /**
     * Takes what is left of a callback: a wait of up to a STRONG cache's {@code maxStaleness}, or a lock's release. These may throw. Run
     * them in order before the commit returns to the application, and if possible after the connection is back in its pool. By
     * default each runs at once.
     */
    default void beforeReturn(Runnable wait) {
        wait.run();
    }

    /** What to do when a transaction has ended. */
    @FunctionalInterface
    interface Completion {
        /** Takes false after a rollback, and when the outcome is unknown. */
        void completed(boolean committed);
    }
}

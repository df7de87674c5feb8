package dev.seawall;

import java.time.Duration;

/** A database transaction, as {@link Transactions} reports it. Its methods are called on its own thread. */
public interface Transaction {
    /** Returns whether it cannot change rows, so that what it reads is committed. */
    boolean isReadOnly();

    /** Returns how old its snapshot may be by now, or zero if each statement sees the latest commits. */
    Duration viewAge();

    /**
     * Registers a callback for when the transaction has ended. It may block for a STRONG cache's {@code maxStaleness}, so
     * run it after the connection is back in its pool. Run every callback even if one throws, and pass that on.
     */
    void afterCompletion(Completion callback);

    /** What to do when a transaction has ended. */
    @FunctionalInterface
    interface Completion {
        /** Takes false after a rollback, and when the outcome is unknown. */
        void completed(boolean committed);
    }
}

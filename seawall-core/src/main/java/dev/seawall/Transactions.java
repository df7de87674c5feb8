package dev.seawall;

import org.jspecify.annotations.Nullable;

/**
 * Tells Seawall of the application's ambient transactions. Inside one, a write ends when the transaction does, and a
 * load that may have seen uncommitted rows is stored only after the commit.
 */
@FunctionalInterface
public interface Transactions {
    /** Returns the calling thread's transaction, or null. Calls within one transaction return equal objects. */
    @Nullable
    Transaction current();

    /**
     * Returns what the calling thread reads the database through, which by default is its transaction. A session that keeps
     * a connection or loaded rows between transactions is reported here: loads then follow it, and writes do not.
     */
    default @Nullable Transaction currentView() {
        return current();
    }

    /**
     * Returns whether the calling thread's transaction may hold changes that are not SQL yet, as an ORM's session does until it
     * flushes. Its reads of {@linkplain SeawallCache.Builder#trackSql tracked} caches then go to the loader. Each such read asks this.
     */
    default boolean mayHoldUnflushedChanges() {
        return false;
    }

    /**
     * Returns a number that changes when the calling thread may have read rows that are not committed, through a transaction
     * that {@link #currentView} did not report beforehand: one that was rolled back, is left open, or reads dirty rows. A
     * load during which it changes is not stored.
     */
    default int doubts() {
        return 0;
    }
}

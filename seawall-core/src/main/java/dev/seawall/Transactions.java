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
}

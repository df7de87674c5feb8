package dev.seawall.internal.write;

import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The part of a write that concerns one cache, or tags. */
abstract class Change {
    /** False while all of it has been refused, so that the database cannot have changed. */
    volatile boolean accepted;

    /** Sets its marks again, so that they outlast the write. */
    abstract void renew();

    /** Returns whether marks keep all its old values out of Redis, and no reader needs more than that. */
    abstract boolean isCoveredByMarks();

    /** Ends it in Redis, and completes with whether Redis acknowledged all of it. */
    abstract CompletableFuture<Boolean> send(boolean awaited);

    /** Drops this node's own copies. Call it only when no later read can get an old value back from Redis. */
    abstract void dropLocalCopies();

    /** Returns the invalidations that no mark stands in for while the write is open. */
    abstract List<Notice> unmarked();

    abstract ReaderWindows readers();
}

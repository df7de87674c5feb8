package dev.seawall.internal.write;

import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The part of a write that concerns one cache, or tags. */
abstract class Change {
    /** False while all of it has been refused, so that the database cannot have changed. */
    volatile boolean accepted;

    /** Tells Redis, then this node's own copies. Completes with whether Redis acknowledged all of it. */
    abstract CompletableFuture<Boolean> invalidate();

    /** Returns the invalidations that no mark stands in for while the write is open. */
    abstract List<Notice> unmarked();

    abstract ReaderWindows readers();
}

package dev.seawall.internal.write;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.redis.Failures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The part of a write that concerns one cache, or tags. */
abstract class Change {
    /** Whether the caller was let go ahead with any of it. */
    volatile boolean accepted;

    /** Tells Redis, then this node's own copies. Completes with whether Redis acknowledged all of it. */
    abstract CompletableFuture<Boolean> invalidate();

    /** Returns the invalidations that no mark stands in for while the write is open. */
    abstract List<Notice> unmarked();

    abstract ReaderWindows readers();

    RedisUnavailableException refusal(Throwable failure) {
        return new RedisUnavailableException(
                "A write to " + readers() + " was refused, and must not be committed: " + Failures.describe(failure));
    }
}

package dev.seawall.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;

/** How long a caller waits for rows that go through another connection. */
enum StoreWait {
    FULL,
    /** Callers who hold the pool's connections must not wait long for one more. They go ahead with the rows on their way. */
    BRIEF;

    private static final int BRIEF_MILLIS = 500;

    CompletableFuture<Void> with(CompletableFuture<Void> stored) {
        return this == FULL ? stored : stored.copy().completeOnTimeout(null, BRIEF_MILLIS, MILLISECONDS);
    }
}

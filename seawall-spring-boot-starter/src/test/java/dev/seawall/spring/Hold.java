package dev.seawall.spring;

import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A point at which one thread stops until the test lets it go on. */
public final class Hold {
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<Void>().orTimeout(60, TimeUnit.SECONDS);

    /** Stops with a value that has been read already. */
    public <T> T stopWith(T value) {
        reached.complete(null);
        released.join();
        return value;
    }

    public void awaitReached() {
        await().until(reached::isDone);
    }

    public void release() {
        released.complete(null);
    }
}

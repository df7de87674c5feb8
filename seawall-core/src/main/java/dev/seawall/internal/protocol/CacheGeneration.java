package dev.seawall.internal.protocol;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.RedisUnavailableException;
import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this node knows of one cache's generation, and of the windows that other nodes read it under. */
public final class CacheGeneration {
    private final Generations all;
    private final String cache;
    private final Window window;

    private volatile @Nullable Generation current;
    private long doubtedAtRead;

    CacheGeneration(Generations all, String cache, Window window) {
        this.all = all;
        this.cache = cache;
        this.window = window;
    }

    /** Returns the last one seen, however long ago, or null if that is in doubt. */
    public @Nullable Generation current() {
        return current;
    }

    /** Returns a generation that was current after the instant, from Redis if need be. */
    public CompletableFuture<Generation> since(long instant) {
        return since(instant, Generations.MAX_READS);
    }

    private CompletableFuture<Generation> since(long instant, int reads) {
        Generation known = current;
        if (known != null && known.currentAt() > instant) {
            return completedFuture(known);
        }
        return reads == 0
                ? failedFuture(new RedisUnavailableException("The generation of cache '" + cache + "' keeps changing"))
                : all.read().thenCompose(done -> since(instant, reads - 1));
    }

    /** Returns how long a write of this node must wait for every reader that is owed it, which may be no time. */
    public Duration windowToWait() {
        return Stream.concat(Stream.of(window), all.windowsOf(cache))
                .filter(other -> window.strong() || other.strong())
                .map(Window::length)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Forgets the generation, and ignores the reads of it that are under way. */
    public synchronized void doubt() {
        doubtedAtRead = all.readsBegun();
        current = null;
    }

    synchronized void learn(long read, Generation generation) {
        if (read > doubtedAtRead) {
            current = generation;
        }
    }

    Window window() {
        return window;
    }

    String field() {
        return "c:" + cache;
    }
}

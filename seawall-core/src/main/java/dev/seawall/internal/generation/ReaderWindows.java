package dev.seawall.internal.generation;

import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The readers of a cache, or of all tags, as a writer must wait for them. */
public record ReaderWindows(Generations generations, String cache, List<Window> own) {
    /** Returns whether this node's own settings make the write STRONG. */
    public boolean isStrong() {
        return own.stream().anyMatch(Window::strong);
    }

    /** Returns how long the write must wait for every reader that is owed it, which may be no time. */
    public Duration window() {
        boolean strong = isStrong();
        return Stream.concat(own.stream(), generations.windowsOf(cache))
                .filter(window -> strong || window.strong())
                .map(Window::length)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Learns of the windows that were declared up to the instant, if Redis answers. Never fails. */
    public CompletableFuture<Void> catchUpTo(long instant) {
        return Futures.quietly(generations.since(instant));
    }

    @Override
    public String toString() {
        return (cache.equals(Window.TAGS) ? "a tag" : "cache '" + cache + "'") + (isStrong() ? " (STRONG)" : "");
    }
}

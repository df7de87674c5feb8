package dev.seawall.internal.generation;

import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The readers of a cache, or of all tags, as a writer must wait for them. */
public record ReaderWindows(Generations generations, String cache, List<Window> own) {
    /** How old a writer's knowledge of the readers' windows may be. */
    public static final Duration MAX_AGE = Duration.ofSeconds(2);

    /** Returns whether this node's own settings make the write STRONG. */
    public boolean isStrong() {
        return longest(own, true) >= 0;
    }

    /** Returns how long the write must wait, which may be no time. Every write asks, so that case allocates nothing. */
    public Duration window() {
        boolean strongOnly = !isStrong();
        long nanos = Math.max(longest(own, strongOnly), longest(generations.windowsOf(cache), strongOnly));
        return Duration.ofNanos(Math.max(0, nanos));
    }

    /** Returns -1 if there is no such window. */
    private static long longest(List<Window> windows, boolean strongOnly) {
        long longest = -1;
        for (int i = 0; i < windows.size(); i++) {
            Window window = windows.get(i);
            if (window.strong() || !strongOnly) {
                longest = Math.max(longest, window.length().toNanos());
            }
        }
        return longest;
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

package dev.seawall.internal.generation;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Tells the writers of tags about a STRONG cache once its values turn out to have tags, so that they wait for its readers.
 * To declare every STRONG cache from the start would slow down all writes of tags, and refuse them in an outage.
 *
 * <p>A writer may take a while to learn of the declaration. Until then, each read of a tagged value asks Redis.
 */
final class TagWindow {
    private final Generations generations;
    private final CacheGeneration cache;
    private final Clock clock;
    private final AtomicBoolean declaring = new AtomicBoolean();
    private volatile Window[] own = {};

    /** The instant after which every writer waits for this cache's readers, as far as it has to. */
    private volatile long knownFrom;

    TagWindow(Generations generations, CacheGeneration cache, boolean needed, Clock clock) {
        this.generations = generations;
        this.cache = cache;
        this.clock = clock;
        knownFrom = needed ? Long.MAX_VALUE : Clock.NEVER;
    }

    /** Is called for each value with tags, and starts the declaration unless that is done or under way. */
    void declare() {
        if (knownFrom != Long.MAX_VALUE || !declaring.compareAndSet(false, true)) {
            return;
        }
        if (own.length == 0) {
            own = new Window[] {generations.addTagWindow(cache.windows().get(0))};
            cache.doubt();
        }
        // A cache learns its generation again only when Redis has all its windows.
        Futures.whenDone(cache.since(Clock.NEVER), (learned, failure) -> {
            if (failure == null) {
                knownFrom = clock.now() + ReaderWindows.MAX_AGE.toNanos();
            }
            declaring.set(false);
        });
    }

    /** Returns whether a read may rely on a window that reaches back to the instant. */
    boolean isKnownAt(long instant) {
        return instant >= knownFrom;
    }

    Stream<Window> windows() {
        return Stream.of(own);
    }
}

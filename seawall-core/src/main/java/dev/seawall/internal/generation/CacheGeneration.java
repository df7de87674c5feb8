package dev.seawall.internal.generation;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this node knows of one cache's generation, and of the windows that other nodes read it under. */
public final class CacheGeneration {
    private final Generations all;
    private final String cache;
    private final List<Window> windows;
    private final ReaderWindows readers;
    private final KeyShapes keyShapes;
    private final TagWindow tagWindow;
    private final AtomicInteger localClears = new AtomicInteger();

    private volatile @Nullable Generation current;
    private volatile @Nullable HashSnapshot snapshot;
    private long doubtedAtRead;

    CacheGeneration(Generations all, String cache, List<Window> windows, Clock clock) {
        this.all = all;
        this.cache = cache;
        this.windows = windows;
        readers = new ReaderWindows(all, cache, windows.stream().limit(1).toList());
        keyShapes = new KeyShapes(all, this);
        boolean declaresTags =
                windows.stream().anyMatch(window -> window.cache().equals(Window.TAGS));
        tagWindow = new TagWindow(all, this, readers.isStrong() && !declaresTags, clock);
    }

    TagWindow tagWindow() {
        return tagWindow;
    }

    public KeyShapes keyShapes() {
        return keyShapes;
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

    /** Returns the instant before which an entry may have missed a write that no node can replay. */
    public long suspectBefore() {
        return all.suspectBefore();
    }

    public ReaderWindows readers() {
        return readers;
    }

    /** Returns the longest life that some node has asked for the cache's tombstones, or zero. */
    public Duration declaredTombstone() {
        return all.windowsOf(Window.tombstonesOf(cache)).stream()
                .map(Window::length)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Applies a clear made on this node to all that was read before it. */
    public void noteLocalClear() {
        localClears.incrementAndGet();
        all.invalidations().add();
    }

    /** Forgets the generation, and ignores the reads of it that are under way. */
    public synchronized void doubt() {
        doubtedAtRead = all.readsBegun();
        current = null;
    }

    synchronized void learn(long read, Generation generation, HashSnapshot source) {
        snapshot = source;
        if (read > doubtedAtRead) {
            current = generation;
            all.invalidations().add();
        }
    }

    /** Records that a read found the hash unchanged since the snapshot. Returns false if this cache must learn it anew. */
    @SuppressWarnings("ReferenceEquality") // Each read of the whole hash makes one snapshot.
    synchronized boolean confirm(long read, Reply reply, HashSnapshot source) {
        Generation known = current;
        if (known == null || snapshot != source) {
            return false;
        }
        learn(
                read,
                new Generation(known.id(), known.clearedAt(), known.knownSince(), reply.sentAt(), reply.watch()),
                source);
        return true;
    }

    int localClears() {
        return localClears.get();
    }

    /** Returns the latest read of the hash, even if in doubt. It is no older than any generation returned so far. */
    public @Nullable HashSnapshot snapshot() {
        return snapshot;
    }

    public String name() {
        return cache;
    }

    /** The cache's own, and then those of its tags, its tombstones, its start in shadow and its keys, if it declares any. */
    List<Window> windows() {
        return Stream.of(windows.stream(), tagWindow.windows(), keyShapes.windows())
                .flatMap(some -> some)
                .toList();
    }

    public String field() {
        return fieldOf(cache);
    }

    static String fieldOf(String cache) {
        return "c:" + cache;
    }
}

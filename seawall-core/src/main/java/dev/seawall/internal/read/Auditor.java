package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.Mode;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.write.OpenWrites;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Samples one cache's hits, one at a time, and reloads them in the background for {@link Comparisons}. A key is reloaded with
 * the loader and the context of the very read that was sampled. What is loaded here is never stored, and answers nobody.
 */
final class Auditor<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Auditor.class);

    /** Taking the first read that is due would sample only the key that each burst of reads begins with. */
    private static final int ONE_READ_IN = 16;

    private static final long BUSY = Long.MAX_VALUE;

    private final ReadPath<K, V> path;
    private final CacheState<K, V> cache;
    private final Backend backend;
    private final OpenWrites writes;
    private final Lookups<K, V> lookups;
    private final Comparisons<K, V> comparisons;
    private final long interval;
    private final AtomicLong dueAt = new AtomicLong();
    private final AtomicBoolean failing = new AtomicBoolean();

    Auditor(ReadPath<K, V> path, OpenWrites writes, Lookups<K, V> lookups) {
        this.path = path;
        this.writes = writes;
        this.lookups = lookups;
        cache = path.cache();
        backend = path.backend();
        comparisons = path.comparisons();
        interval = (long) (SECONDS.toNanos(1) / cache.settings().audit().samplesPerSecond());
    }

    boolean picks(long now) {
        return now >= dueAt.get() && ThreadLocalRandom.current().nextInt(ONE_READ_IN) == 0;
    }

    /**
     * Starts the audit of a read, on its thread, and neither blocks nor throws.
     *
     * @param copy what answered the read, or null if it is about to ask Redis
     */
    void sample(K key, @Nullable Source<K, V> source, @Nullable Copy<V> copy) {
        long now = backend.clock().now();
        long due = dueAt.get();
        // A loader that came with the call may use the caller's connection.
        boolean mayReload = source != null && (source.isCachesOwn() || !isInWrite());
        if (!mayReload || cache.mode() != Mode.NORMAL || now < due || !dueAt.compareAndSet(due, BUSY)) {
            return;
        }
        Futures.whenDone(Futures.attempt(() -> start(key, requireNonNull(source), copy)), (done, failure) -> {
            report(failure);
            dueAt.set(now + interval);
        });
    }

    private CompletableFuture<Void> start(K key, Source<K, V> source, @Nullable Copy<V> copy) {
        Request<K> request = lookups.request(key, null);
        if (comparisons.isOnTrial(request.identity())) {
            return Futures.done();
        }
        // Sent ahead of the read's own commands, so that a miss is not mistaken for a hit of its own fill.
        CompletableFuture<Inspector.@Nullable Stored> look =
                comparisons.inspector().look(request);
        Runnable inContext = cache.settings()
                .refreshContext()
                .apply(() -> audit(request, source, requireNonNull(look.join()), copy));
        return look.thenCompose(stored ->
                stored == null ? Futures.done() : CompletableFuture.runAsync(inContext, backend.threads()::startJob));
    }

    private void audit(Request<K> request, Source<K, V> source, Inspector.Stored stored, @Nullable Copy<V> copy) {
        Sighting<V> seen = comparisons.inspector().open(stored);
        // The context may have brought its transaction along.
        if (seen == null || isInWrite()) {
            return;
        }
        if (copy != null && comparisons.compare(copy.value(), seen.value()) == Comparisons.Finding.DIFFERENT) {
            seen = seen.overlaidBy(copy);
        }
        LoadExecutor.Loaded<V> loaded = load(request, source);
        Comparisons.Finding finding = comparisons.compare(seen, loaded);
        if (finding == Comparisons.Finding.DIFFERENT) {
            // A second load outwaits a replica, and shows up a loader that never returns the same twice.
            LoadExecutor.Loaded<V> first = loaded;
            Futures.join(
                    backend.threads().timer().delay(seen.seenAt() - first.load().viewAt()));
            loaded = load(request, source);
            finding = comparisons.compare(seen, loaded);
            if (finding == Comparisons.Finding.DIFFERENT
                    && comparisons.compare(first.value(), loaded.value()) != Comparisons.Finding.SAME) {
                finding = Comparisons.Finding.UNKNOWN;
            }
        }
        comparisons.record(request, seen, loaded.load(), finding);
    }

    private LoadExecutor.Loaded<V> load(Request<K> request, Source<K, V> source) {
        Call call = Call.blocking(backend.clock().now(), null, null, false).inBackground();
        Source<K, V> observed = path.observed(source, Priority.BACKGROUND);
        LoadExecutor.Loaded<V> loaded = call.drive(path.loads().run(call, observed, List.of(new Miss<>(request, null))))
                .get(0);
        // Nobody waits for this load, so its caller was free to reuse the key meanwhile.
        path.loads().unchanged(request);
        failing.set(false);
        return loaded;
    }

    private boolean isInWrite() {
        return writes.view() != null || writes.isInScope();
    }

    private void report(@Nullable Throwable thrown) {
        if (thrown == null || backend.threads().isClosing()) {
            return;
        }
        cache.count(Counter.AUDITS_UNDECIDED);
        Throwable failure = Futures.causeOf(thrown);
        boolean news = !(failure instanceof OverloadedException) && !failing.getAndSet(true);
        log.atLevel(news ? Level.WARN : Level.DEBUG)
                .setCause(failure)
                .log(
                        "An audit of cache '{}' failed. If its loader needs the caller's context, set refreshContext.",
                        cache.name());
    }
}

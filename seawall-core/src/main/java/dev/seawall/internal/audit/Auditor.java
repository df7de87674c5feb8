package dev.seawall.internal.audit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.Mode;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.read.Call;
import dev.seawall.internal.read.LoadExecutor;
import dev.seawall.internal.read.Miss;
import dev.seawall.internal.read.ReadListener;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.read.Requests;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Watchdog;
import dev.seawall.internal.write.OpenWrites;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Samples one cache's hits, one at a time, and reloads them in the background for {@link Comparisons}. A key is reloaded with
 * the loader and the context of the very read that was sampled. What is loaded here is never stored, and answers nobody.
 */
public final class Auditor<K, V> implements ReadListener<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Auditor.class);

    /** Taking the first read that is due would sample only the key that each burst of reads begins with. */
    private static final int ONE_READ_IN = 16;

    private static final long BUSY = Long.MAX_VALUE;

    private final CacheSettings<K, V> settings;
    private final CacheGroup group;
    private final Requests<K> requests;
    private final LoadExecutor<K, V> loads;
    private final Comparisons<K, V> comparisons;
    private final OpenWrites writes;
    private final Clock clock;
    private final Threads threads;
    private final long interval;
    private final AtomicLong dueAt = new AtomicLong();
    private final AtomicBoolean failing = new AtomicBoolean();

    public Auditor(
            CacheSettings<K, V> settings,
            CacheGroup group,
            Requests<K> requests,
            LoadExecutor<K, V> loads,
            Comparisons<K, V> comparisons,
            OpenWrites writes,
            Clock clock,
            Threads threads) {
        this.settings = settings;
        this.group = group;
        this.requests = requests;
        this.loads = loads;
        this.comparisons = comparisons;
        this.writes = writes;
        this.clock = clock;
        this.threads = threads;
        interval = (long) (SECONDS.toNanos(1) / settings.audit().samplesPerSecond());
    }

    @Override
    public <L> void onLocalHit(K key, Copy<V> copy, long now, L loader, Function<L, @Nullable Source<K, V>> asSource) {
        if (picks(now)) {
            sample(key, asSource.apply(loader), copy);
        }
    }

    @Override
    public Request<K> onLocalMiss(Request<K> request, Source<K, V> source) {
        if (picks(clock.now())) {
            sample(request.key(), source, null);
        }
        return request;
    }

    private boolean picks(long now) {
        return now >= dueAt.get() && ThreadLocalRandom.current().nextInt(ONE_READ_IN) == 0;
    }

    /**
     * Starts the audit of a read, on its thread, and neither blocks nor throws.
     *
     * @param copy what answered the read, or null if it is about to ask Redis
     */
    private void sample(K key, @Nullable Source<K, V> source, @Nullable Copy<V> copy) {
        long now = clock.now();
        long due = dueAt.get();
        // A loader that came with the call may use the caller's connection.
        boolean mayReload = source != null && (source.isCachesOwn() || !isInWrite());
        if (!mayReload || group.mode() != Mode.NORMAL || now < due || !dueAt.compareAndSet(due, BUSY)) {
            return;
        }
        CompletableFuture<Void> audit = Futures.attempt(() -> start(key, requireNonNull(source), copy));
        Futures.whenDone(Watchdog.watch(audit, Runnable::run), (done, failure) -> {
            report(failure);
            dueAt.set(now + interval);
        });
    }

    private CompletableFuture<Void> start(K key, Source<K, V> source, @Nullable Copy<V> copy) {
        Request<K> request = requests.of(key);
        if (comparisons.isOnTrial(request.identity())) {
            return Futures.done();
        }
        // Sent ahead of the read's own commands, so that a miss is not mistaken for a hit of its own fill.
        CompletableFuture<Inspector.@Nullable Stored> look =
                comparisons.inspector().look(request);
        Runnable inContext =
                settings.refreshContext().apply(() -> audit(request, source, requireNonNull(look.join()), copy));
        return look.thenCompose(
                stored -> stored == null ? Futures.done() : CompletableFuture.runAsync(inContext, threads::startJob));
    }

    private void audit(Request<K> request, Source<K, V> source, Inspector.Stored stored, @Nullable Copy<V> copy) {
        Sample<V> seen = comparisons.inspector().open(stored);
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
            Futures.join(threads.timer().delay(seen.seenAt() - first.load().viewAt()));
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
        Call call = Call.detached(clock.now()).inBackground();
        Source<K, V> observed = loads.observed(source, Priority.BACKGROUND);
        LoadExecutor.Loaded<V> loaded = call.drive(loads.run(call, observed, List.of(new Miss<>(request, null))))
                .get(0);
        // Nobody waits for this load, so its caller was free to reuse the key meanwhile.
        requests.unchanged(request);
        failing.set(false);
        return loaded;
    }

    private boolean isInWrite() {
        return writes.view() != null || writes.isInScope();
    }

    private void report(@Nullable Throwable thrown) {
        if (thrown == null || threads.isClosing()) {
            return;
        }
        group.counters().count(Counter.AUDITS_UNDECIDED);
        Throwable failure = Futures.causeOf(thrown);
        boolean news = !(failure instanceof OverloadedException) && !failing.getAndSet(true);
        log.atLevel(news ? Level.WARN : Level.DEBUG)
                .setCause(failure)
                .log(
                        "An audit of cache '{}' failed. If its loader needs the caller's context, set refreshContext.",
                        settings.name());
    }
}

package dev.seawall.internal.refresh;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.read.Call;
import dev.seawall.internal.read.EntryReader;
import dev.seawall.internal.read.ReadListener;
import dev.seawall.internal.read.Reader;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.read.Requests;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Lazy;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.write.OpenWrites;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Reloads one cache's keys in the background, on threads of that cache's own. A lease sees to it that one node does each. */
public final class Refresher<K, V> implements ReadListener<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Refresher.class);

    private static final int MAX_KEYS = 20_000;
    private static final Duration USUAL_REST = Duration.ofSeconds(1);
    private static final Duration LONGEST_REST = Duration.ofMinutes(1);
    private static final Duration REST_AFTER_SUCCESS = Duration.ofMillis(10);
    private static final int RESTS_PER_TTL = 20;

    private final CacheSettings<K, V> settings;
    private final Counters counters;
    private final Requests<K> requests;
    private final Preloads<K, V> preloads;
    private final OpenWrites writes;
    private final Clock clock;
    private final Threads threads;
    private final Executor pool;
    private final long usualRest;
    private final AtomicBoolean failing = new AtomicBoolean();

    /** By the hash of the key, which may be long. A collision delays a reload, and a loss costs a look at Redis. */
    private final Lazy<Cache<Integer, Rest>> rests;

    /** When a key may next be tried, and how long it rests if that try is in vain too. */
    private record Rest(long until, long next) {}

    public Refresher(
            CacheSettings<K, V> settings,
            Counters counters,
            Requests<K> requests,
            Preloads<K, V> preloads,
            OpenWrites writes,
            Clock clock,
            Threads threads) {
        this.settings = settings;
        this.counters = counters;
        this.requests = requests;
        this.preloads = preloads;
        this.writes = writes;
        this.clock = clock;
        this.threads = threads;
        pool = threads.newRefreshers();
        usualRest = Math.min(USUAL_REST.toNanos(), settings.expiry().ttl().toNanos() / RESTS_PER_TTL);
        rests = new Lazy<>(() -> Caffeine.newBuilder()
                .maximumSize(MAX_KEYS)
                .executor(threads.sweeper())
                .build());
    }

    @Override
    public <L> void onLocalHit(K key, Copy<V> copy, long now, L loader, Function<L, @Nullable Source<K, V>> asSource) {
        if (settings.expiry().isRefreshedByRead(copy, now) && !isResting(requests.identityOf(key))) {
            Source<K, V> source = asSource.apply(loader);
            if (source != null) {
                prepare(key, source, null).run();
            }
        }
    }

    @Override
    public Request<K> onLocalMiss(Request<K> request, Source<K, V> source) {
        return request.loadsAlone() ? request : request.refreshedBy(prepare(request.key(), source, null));
    }

    private boolean isResting(Object identity) {
        Rest rest = rests.get().getIfPresent(identity.hashCode());
        return rest != null && clock.now() < rest.until();
    }

    /**
     * Captures the calling thread's context, and returns what starts the reload, from any thread and without blocking.
     *
     * @param keeper reads the key afterwards, so as to leave a local copy too
     */
    Runnable prepare(K key, Source<K, V> source, @Nullable Reader<K, V> keeper) {
        // A loader that came with the call may use the caller's connection, and see its uncommitted rows.
        if (!source.isCachesOwn() && isInWrite()) {
            return () -> {};
        }
        Object identity = requests.identityOf(key);
        AtomicReference<Preloads.Result> result = new AtomicReference<>(Preloads.Result.UNSTORED);
        Runnable reload = settings.refreshContext().apply(() -> result.set(reload(key, identity, source, keeper)));
        return () -> start(identity.hashCode(), () -> {
            result.set(Preloads.Result.UNSTORED);
            reload.run();
            return requireNonNull(result.get());
        });
    }

    private boolean isInWrite() {
        return writes.view() != null || writes.isInScope();
    }

    private void start(int slot, Supplier<Preloads.Result> reload) {
        long now = clock.now();
        Rest before = rests.get().getIfPresent(slot);
        if (before != null && now < before.until()) {
            return;
        }
        long next = before == null || now - before.until() > LONGEST_REST.toNanos() ? usualRest : before.next();
        Rest running = new Rest(now + settings.maxLoadTime().toNanos(), next);
        if (before == null
                ? rests.get().asMap().putIfAbsent(slot, running) != null
                : !rests.get().asMap().replace(slot, before, running)) {
            return;
        }
        try {
            pool.execute(() -> rests.get().put(slot, restAfter(attempt(reload), next)));
        } catch (RejectedExecutionException full) {
            rests.get().put(slot, restAfter(Preloads.Result.LEFT, next));
        }
    }

    private Rest restAfter(Preloads.Result result, long next) {
        long now = clock.now();
        return switch (result) {
            case STORED -> new Rest(now + REST_AFTER_SUCCESS.toNanos(), usualRest);
            case UNSTORED -> new Rest(now + next, Math.min(LONGEST_REST.toNanos(), 2 * next));
            case LEFT, OUTAGE -> new Rest(now + usualRest, next);
        };
    }

    private Preloads.Result attempt(Supplier<Preloads.Result> reload) {
        try {
            Preloads.Result result = reload.get();
            failing.set(false);
            return result;
        } catch (OverloadedException shed) {
            return Preloads.Result.LEFT;
        } catch (RuntimeException failure) {
            boolean news = !threads.isClosing() && !failing.getAndSet(true);
            log.atLevel(news ? Level.WARN : Level.DEBUG)
                    .setCause(failure)
                    .log(
                            "A background reload of cache '{}' failed. The old value stays until it expires.",
                            settings.name());
            return Preloads.Result.UNSTORED;
        }
    }

    private Preloads.Result reload(K key, Object identity, Source<K, V> source, @Nullable Reader<K, V> keeper) {
        Request<K> request = requests.of(key);
        // The reader may have reused its key, or the context may have brought its transaction along.
        if (!request.identity().equals(identity) || isInWrite()) {
            return Preloads.Result.LEFT;
        }
        Call call = Call.detached(clock.now()).inBackground();
        double jitter = settings.expiry().jitter();
        Preloads.Result result = call.drive(
                        preloads.run(call, source, List.of(request), EntryReader.Want.REFRESH, jitter))
                .get(0);
        if (result == Preloads.Result.STORED) {
            counters.count(Counter.REFRESHES);
        }
        if (keeper != null) {
            call.drive(keeper.peek(call, request));
        }
        return result;
    }
}

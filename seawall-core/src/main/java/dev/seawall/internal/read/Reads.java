package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.write.OpenWrites;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The forms that a read of one cache takes. Each tries the local copies, and makes a {@link Call} for the rest. */
public final class Reads<K, V> {
    /** A window that asks for copies from the far future, so that none answers. */
    private static final long SHUT = Clock.NEVER;

    private final CacheState<K, V> cache;
    private final LocalCopies<V> local;
    private final Clock clock;

    private final Backend backend;
    private final OpenWrites writes;
    private final RunningLoads running;
    private final ReadPath<K, V> path;
    private final Lookups<K, V> lookups;
    private final Refresher<K, V> refresher;
    private final boolean readsRefresh;
    private final Pins<K, V> pins;
    private final Preloads<K, V> preloads;
    private final HotKeys<K> hotKeys = new HotKeys<>();
    private final @Nullable Auditor<K, V> auditor;
    private final boolean hitsHaveWork;

    /** W, or {@link #SHUT} while the kill switch is thrown. That way a hit has no mode to check. */
    private volatile long window;

    public Reads(
            CacheState<K, V> cache,
            Backend backend,
            Membership membership,
            Lane lane,
            OpenWrites writes,
            RunningLoads running,
            Supplier<@Nullable Filter> filterOfName) {
        this.cache = cache;
        this.backend = backend;
        this.writes = writes;
        this.running = running;
        local = cache.local();
        clock = backend.clock();

        path = new ReadPath<>(
                cache,
                backend,
                new LoadExecutor<>(cache, backend, lane, running, writes::doubts),
                new Fills<>(cache, backend),
                new Comparisons<>(cache, backend, membership),
                running);
        lookups = new Lookups<>(path, writes, running, filterOfName);
        preloads = new Preloads<>(path);
        refresher = new Refresher<>(path, writes, lookups, preloads);
        readsRefresh = cache.settings().expiry().readsRefresh();
        pins = new Pins<>(cache, backend, refresher);
        auditor = cache.settings().audit().samplesHits() ? new Auditor<>(path, writes, lookups) : null;
        hitsHaveWork = readsRefresh || auditor != null;
        cache.group()
                .onMode(mode -> window =
                        mode == Mode.NORMAL ? cache.settings().maxStaleness().toNanos() : SHUT);
    }

    /**
     * The fast path: returns the local copy that answers a read, if there is one. The loader comes in two parts so that a
     * hit need not wrap it; {@code asSource} may return null if the read does not load.
     */
    public <L> @Nullable Copy<V> hit(K key, L loader, Function<L, @Nullable Source<K, V>> asSource) {
        Object identity = cache.keys().identityOf(key);
        hotKeys.sample(key, identity);
        long now = clock.now();
        Copy<V> copy = local.fresh(identity, now, Call.oldest(now, window, running.current()));
        if (copy == null || writes.isWriting(cache.group(), identity, copy.generations())) {
            return null;
        }
        cache.count(Counter.LOCAL_HITS);
        if (hitsHaveWork) {
            afterHit(key, identity, copy, now, loader, asSource);
        }
        return copy;
    }

    private <L> void afterHit(
            K key, Object identity, Copy<V> copy, long now, L loader, Function<L, @Nullable Source<K, V>> asSource) {
        if (auditor != null && auditor.picks(now)) {
            auditor.sample(key, asSource.apply(loader), copy);
        }
        if (readsRefresh && cache.settings().expiry().isRefreshedByRead(copy, now)) {
            noteOrigin(copy.originAt(now));
            Source<K, V> source = refresher.isResting(identity) ? null : asSource.apply(loader);
            if (source != null) {
                refresher.prepare(key, source, false).run();
            }
        }
    }

    public Answer<V> answerWith(Copy<V> copy) {
        return new Answer<>(copy.value(), copy.originAt(clock.now()));
    }

    /** Reads a key that {@link #hit} had no answer for. */
    public Answer<V> get(K key, Source<K, V> source) {
        Request<K> request = toLoad(key, source);
        return blocking(call -> lookups.lookUp(call, path.observed(source, Priority.CALLER), request));
    }

    public CompletableFuture<Answer<V>> getAsync(K key, Source<K, V> source) {
        Request<K> request = toLoad(key, source);
        return async(call -> lookups.lookUp(call, path.observed(source, Priority.CALLER), request));
    }

    /** Reads a key that {@link #hit} had no answer for, from Redis only. */
    public @Nullable Answer<V> lookUpIfPresent(K key) {
        Call call = blockingCall();
        return call.drive(present(call, lookups.request(key, null)));
    }

    public @Nullable Answer<V> lookUpLatest(K key) {
        Call call = blockingCall().withoutWindow();
        return call.drive(present(call, lookups.request(key, null)));
    }

    public CompletableFuture<@Nullable Answer<V>> lookUpIfPresentAsync(K key) {
        Request<K> request = lookups.request(key, null);
        return async(call -> present(call, request));
    }

    public Map<K, Answer<V>> lookUpAll(Iterable<? extends K> keys, Source<K, V> source) {
        return blocking(plan(keys, source)::run);
    }

    public CompletableFuture<Map<K, Answer<V>>> lookUpAllAsync(Iterable<? extends K> keys, Source<K, V> source) {
        return async(plan(keys, source)::run);
    }

    public long warmUp(Stream<? extends K> keys, Source<K, V> source, LongConsumer progress) {
        return new WarmUp<>(cache.name(), cache.settings().replicaLag(), backend, lookups, preloads, source, progress)
                .run(keys);
    }

    public void pin(K key, Source<K, V> source) {
        pins.add(lookups.request(key, null), source);
    }

    public void unpin(K key) {
        pins.remove(cache.keys().identityOf(key));
    }

    public Map<K, Double> hotKeys(int limit) {
        return hotKeys.top(limit, cache.keys()::identityOf);
    }

    public Map<Object, Double> hotIdentities() {
        return hotKeys.byIdentity();
    }

    private GetAll<K, V> plan(Iterable<? extends K> keys, Source<K, V> source) {
        GetAll<K, V> call = new GetAll<>(path, lookups, path.observed(source, Priority.CALLER));
        for (K each : keys) {
            call.add(each, key -> hit(key, source, same -> same), key -> toLoad(key, source));
        }
        return call;
    }

    private Request<K> toLoad(K key, Source<K, V> source) {
        Request<K> request = lookups.requestToLoad(key, readsRefresh ? refresher.prepare(key, source, false) : null);
        if (auditor != null && auditor.picks(clock.now())) {
            auditor.sample(key, source, null);
        }
        return request;
    }

    private CompletableFuture<@Nullable Answer<V>> present(Call call, Request<K> request) {
        return lookups.peek(call, request).thenApply(probe -> {
            if (probe instanceof Probe.Hit<V> hit) {
                return lookups.take(call, hit);
            }
            cache.count(Counter.MISSES);
            if (probe instanceof Probe.Missing<V>) {
                path.fills().noteUnleasedMiss(request);
            }
            return null;
        });
    }

    private void noteOrigin(Answer.Origin origin) {
        if (origin == Answer.Origin.STALE) {
            cache.count(Counter.STALE_ANSWERS);
            RunningLoad outer = running.current();
            if (outer != null) {
                outer.taint(origin);
            }
        }
    }

    private <T> T blocking(Function<Call, CompletableFuture<T>> chain) {
        Call call = blockingCall();
        // To leave a slow load behind, the caller must not be the one that runs it.
        boolean mayLeave = cache.settings().degradation().fallbackAfter() != null && !call.isImpatient();
        return call.drive(mayLeave ? call.await(async(chain)) : chain.apply(call));
    }

    private Call blockingCall() {
        return Call.blocking(clock.now(), running.current(), writes.view(), writes.isInScope());
    }

    private <T> CompletableFuture<T> async(Function<Call, CompletableFuture<T>> chain) {
        return Futures.from(chain.apply(
                Call.async(clock.now(), running.current(), backend.threads().workers())));
    }
}

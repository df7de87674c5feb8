package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.local.Copy;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The forms that a read of one cache takes when its {@link LocalReader} has no answer. */
public final class Reads<K, V> {
    private final CacheSettings<K, V> settings;
    private final LocalReader<K, V> local;
    private final Requests<K> requests;
    private final Calls calls;
    private final Reader<K, V> reader;
    private final LoadExecutor<K, V> loads;
    private final Fills<K, V> fills;
    private final Counters counters;

    public Reads(
            CacheSettings<K, V> settings,
            LocalReader<K, V> local,
            Requests<K> requests,
            Calls calls,
            Reader<K, V> reader,
            LoadExecutor<K, V> loads,
            Fills<K, V> fills,
            Counters counters) {
        this.settings = settings;
        this.local = local;
        this.requests = requests;
        this.calls = calls;
        this.reader = reader;
        this.loads = loads;
        this.fills = fills;
        this.counters = counters;
    }

    public Answer<V> get(K key, Source<K, V> source) {
        Request<K> request = toLoad(key, source);
        return calls.loading(call -> read(call, batchOf(call, observed(source), 1), request));
    }

    public CompletableFuture<Answer<V>> getAsync(K key, Source<K, V> source) {
        Request<K> request = toLoad(key, source);
        return calls.async(call -> read(call, batchOf(call, observed(source), 1), request));
    }

    public @Nullable Answer<V> getIfPresent(K key) {
        return calls.blocking(call -> present(call, requests.of(key)));
    }

    public CompletableFuture<@Nullable Answer<V>> getIfPresentAsync(K key) {
        return calls.async(call -> present(call, requests.of(key)));
    }

    public @Nullable Answer<V> getIfPresent(K key, Source<K, V> reloader) {
        return calls.loading(call -> present(call, requests.of(key), reloader));
    }

    public CompletableFuture<@Nullable Answer<V>> getIfPresentAsync(K key, Source<K, V> reloader) {
        return calls.async(call -> present(call, requests.of(key), reloader));
    }

    public @Nullable Answer<V> getLatest(K key) {
        return calls.blocking(call -> present(call.withoutWindow(), requests.of(key)));
    }

    public Map<K, Answer<V>> getAll(Iterable<? extends K> keys, Source<K, V> source) {
        return calls.loading(plan(keys, source)::run);
    }

    public CompletableFuture<Map<K, Answer<V>>> getAllAsync(Iterable<? extends K> keys, Source<K, V> source) {
        return calls.async(plan(keys, source)::run);
    }

    Batch<K, V> batchOf(Call call, Source<K, V> source, int keys) {
        return new Batch<>(call, source, loads, keys);
    }

    CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        CompletableFuture<Answer<V>> answer = call.passOn(reader.read(call, batch, request));
        Dependent outer = call.dependent;
        return outer == null
                ? answer
                : answer.whenComplete((given, failure) -> outer.noteOutcome(settings, given, failure));
    }

    CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return reader.peek(call, request);
    }

    boolean choosesToReload(Call call, Request<K> request) {
        return local.choosesToReload(call, request);
    }

    /** Counts what a {@link #peek} found, and hands it to the caller. */
    CompletableFuture<Answer<V>> take(Call call, Probe.Hit<V> hit) {
        counters.countHit(Counter.REDIS_HITS, hit.answer().origin());
        Dependent.passUp(call.dependent, settings, hit.copy());
        return call.passOn(completedFuture(hit.answer()));
    }

    /** Tidies up after a {@link #peek} that found nothing, and that no load follows. */
    void leave(Request<K> request, Probe<V> probe) {
        if (probe instanceof Probe.Missing<V>) {
            fills.noteUnleasedMiss(request);
        }
    }

    private CompletableFuture<@Nullable Answer<V>> present(Call call, Request<K> request) {
        return present(call, request, null);
    }

    private CompletableFuture<@Nullable Answer<V>> present(
            Call call, Request<K> request, @Nullable Source<K, V> reloader) {
        return peek(call, request).thenCompose(probe -> {
            if (probe instanceof Probe.Hit<V> hit) {
                return reloader != null && choosesToReload(call, request)
                        ? read(call, batchOf(call, observed(reloader), 1), requests.toLoad(request.key()))
                        : take(call, hit);
            }
            counters.count(Counter.MISSES);
            leave(request, probe);
            return completedFuture(null);
        });
    }

    private GetAll<K, V> plan(Iterable<? extends K> keys, Source<K, V> source) {
        GetAll<K, V> plan = new GetAll<>(this, observed(source));
        for (K key : keys) {
            if (!plan.has(key)) {
                Copy<V> copy = local.hit(key, source, same -> same);
                if (copy != null) {
                    plan.addHit(key, local.answerWith(copy));
                } else {
                    plan.addMiss(toLoad(key, source));
                }
            }
        }
        return plan;
    }

    private Request<K> toLoad(K key, Source<K, V> source) {
        return local.missed(requests.toLoad(key), source);
    }

    private Source<K, V> observed(Source<K, V> source) {
        return loads.observed(source, Priority.CALLER);
    }
}

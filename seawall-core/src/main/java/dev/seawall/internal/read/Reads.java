package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.write.OpenWrites;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The forms that a read of one cache takes. Each tries the local copies, and makes a {@link Call} for the rest. */
public final class Reads<K, V> {
    /** How many single loads an asynchronous {@code getAll} runs at once, so that it cannot fill the gate's queue. */
    private static final int ASYNC_WIDTH = 8;

    private final CacheState<K, V> cache;
    private final LocalCopies<V> local;
    private final Backend backend;
    private final OpenWrites writes;
    private final RunningLoads running;
    private final ReadPath<K, V> path;
    private final Backups<K, V> backups;

    /** A key that the local copies had no answer for, with what only the caller's thread can tell. */
    private record Request<K>(K key, Address address, boolean beingWritten) {}

    public Reads(CacheState<K, V> cache, Backend backend, Lane lane, OpenWrites writes, RunningLoads running) {
        this.cache = cache;
        this.backend = backend;
        this.writes = writes;
        this.running = running;
        local = cache.local();
        path = new ReadPath<>(cache, backend, new Loads<>(cache, backend, lane, running), new Fills<>(cache, backend));
        backups = new Backups<>(cache, backend);
    }

    /** The fast path: returns the local copy that answers a read, if there is one. */
    public @Nullable Copy<V> hit(K key) {
        Object identity = cache.identityOf(key);
        Copy<V> copy = local.fresh(identity);
        if (copy == null || writes.isWriting(cache, identity)) {
            return null;
        }
        cache.count(Counter.LOCAL_HITS);
        return copy;
    }

    /** Reads a key that {@link #hit} had no answer for. */
    public Answer<V> get(K key, Source<K, V> source) {
        Request<K> request = toLoad(key);
        return blocking(call -> lookUp(call, source, request));
    }

    public CompletableFuture<Answer<V>> getAsync(K key, Source<K, V> source) {
        Request<K> request = toLoad(key);
        return async(call -> lookUp(call, source, request));
    }

    /** Reads a key that {@link #hit} had no answer for, from Redis only. */
    public @Nullable V getIfPresent(K key) {
        Call call = blockingCall();
        return call.drive(present(call, request(key)));
    }

    public CompletableFuture<@Nullable V> getIfPresentAsync(K key) {
        Request<K> request = request(key);
        return async(call -> present(call, request));
    }

    public Map<K, V> getAll(Iterable<? extends K> keys, Source<K, V> source) {
        return blocking(planGetAll(keys, source));
    }

    public CompletableFuture<Map<K, V>> getAllAsync(Iterable<? extends K> keys, Source<K, V> source) {
        return async(planGetAll(keys, source));
    }

    private Function<Call, CompletableFuture<Map<K, V>>> planGetAll(Iterable<? extends K> keys, Source<K, V> source) {
        Map<K, CompletableFuture<Answer<V>>> answers = new LinkedHashMap<>();
        Map<Object, CompletableFuture<Answer<V>>> byIdentity = new HashMap<>();
        Map<Request<K>, CompletableFuture<Answer<V>>> open = new LinkedHashMap<>();
        for (K key : keys) {
            answers.put(key, byIdentity.computeIfAbsent(cache.identityOf(key), first -> {
                Copy<V> copy = hit(key);
                if (copy != null) {
                    return completedFuture(new Answer<>(copy.value(), Answer.Origin.CURRENT));
                }
                return open.computeIfAbsent(toLoad(key), request -> new CompletableFuture<>());
            }));
        }
        return call -> {
            if (source.bulk()) {
                Batch<K, V> batch = new Batch<>(call, source, path.loads(), open.size());
                open.forEach((request, answer) -> Futures.relay(lookUp(call, batch, request), answer));
            } else {
                lookUpOneByOne(call, source, open);
            }
            return Futures.all(open.values()).thenApply(done -> rows(answers));
        };
    }

    /** Asks Redis for all at once, and then takes each miss in turn, so that no key is leased long before its load. */
    private void lookUpOneByOne(Call call, Source<K, V> source, Map<Request<K>, CompletableFuture<Answer<V>>> open) {
        Queue<CompletableFuture<?>> turns =
                new ArrayDeque<>(Collections.nCopies(call.isBlocking() ? 1 : ASYNC_WIDTH, Futures.done()));
        open.forEach((request, answer) -> {
            CompletableFuture<?> before = turns.remove();
            CompletableFuture<Answer<V>> found = peek(call, request)
                    .thenCompose(peeked -> peeked.isPresent()
                            ? completedFuture(peeked.get())
                            // After one failure the call has failed, and loads no more.
                            : before.thenComposeAsync(turn -> lookUp(call, source, request), call));
            Futures.relay(found, answer);
            turns.add(CompletableFuture.allOf(before, found));
        });
    }

    private Map<K, V> rows(Map<K, CompletableFuture<Answer<V>>> answers) {
        Map<K, V> rows = new LinkedHashMap<>();
        answers.forEach((key, answer) -> {
            V value = answer.join().value();
            if (value != null) {
                rows.put(key, value);
            }
        });
        return Collections.unmodifiableMap(rows);
    }

    private CompletableFuture<Answer<V>> lookUp(Call call, Source<K, V> source, Request<K> request) {
        return lookUp(call, new Batch<>(call, source, path.loads(), 1), request);
    }

    private CompletableFuture<Answer<V>> lookUp(Call call, Batch<K, V> batch, Request<K> request) {
        CompletableFuture<Answer<V>> lookup =
                new Lookup<>(path, call, batch, request.key(), request.address()).run(request.beingWritten());
        return backups.behind(lookup, call, request.key(), request.address()).thenApply(answer -> {
            if (call.outer != null && answer.origin() != Answer.Origin.CURRENT) {
                call.outer.taint(answer.origin());
            }
            return answer;
        });
    }

    private CompletableFuture<@Nullable V> present(Call call, Request<K> request) {
        return peek(call, request).thenApply(found -> {
            if (found.isEmpty()) {
                cache.count(Counter.MISSES);
            }
            return found.map(Answer::value).orElse(null);
        });
    }

    /** Reads Redis, and neither loads nor waits for a load. What it finds is kept unless the key has a flight already. */
    private CompletableFuture<Optional<Answer<V>>> peek(Call call, Request<K> request) {
        if (request.beingWritten()) {
            return completedFuture(Optional.empty());
        }
        Flight<V> flight = local.newFlight(request.address().identity());
        boolean leads = local.launch(flight) == null;
        return new Prober<>(cache, backend, call, request.address().redisKey(), backup -> {})
                .probe(Prober.Want.NOTHING)
                .<Optional<Answer<V>>>thenApply(probe -> {
                    if (!(probe instanceof Probe.Hit<V> hit)) {
                        return Optional.empty();
                    }
                    if (leads) {
                        local.keep(flight, hit.copy());
                    }
                    cache.count(Counter.REDIS_HITS);
                    return Optional.of(new Answer<>(hit.value(), Answer.Origin.CURRENT));
                })
                .whenComplete((found, failure) -> local.land(flight, new Flight.HandedOver<>()));
    }

    private Request<K> request(K key) {
        backend.threads().ensureOpen();
        Address address = cache.addressOf(key);
        return new Request<>(key, address, writes.isWriting(cache, address.identity()));
    }

    private Request<K> toLoad(K key) {
        Request<K> request = request(key);
        Load outer = running.current();
        if (outer != null && outer.isLoading(cache, request.address().identity())) {
            throw new RecursiveLoadException(cache.name());
        }
        return request;
    }

    private <T> T blocking(Function<Call, CompletableFuture<T>> chain) {
        Call call = blockingCall();
        // To leave a slow load behind, the caller must not be the one that runs it.
        boolean mayLeave = cache.settings().degradation().fallbackAfter() != null && !call.isImpatient();
        return call.drive(mayLeave ? call.await(async(chain)) : chain.apply(call));
    }

    private Call blockingCall() {
        return Call.blocking(backend.clock().now(), running.current(), writes.transaction(), writes.isInScope());
    }

    private <T> CompletableFuture<T> async(Function<Call, CompletableFuture<T>> chain) {
        Call call = Call.async(
                backend.clock().now(), running.current(), backend.threads().workers());
        return Futures.from(chain.apply(call));
    }
}

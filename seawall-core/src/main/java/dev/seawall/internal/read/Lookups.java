package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.write.OpenWrites;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What stands around one key's {@link Lookup}: the checks and the filter before it, and the backups behind it. */
final class Lookups<K, V> {
    private final ReadPath<K, V> path;
    private final CacheState<K, V> cache;
    private final OpenWrites writes;
    private final RunningLoads running;
    private final Supplier<@Nullable Filter> filterOfName;
    private final Fallbacks<K, V> fallbacks;
    private final KillSwitchReader<K, V> killSwitch;
    private final Answer<V> noSuchRow = new Answer<>(null, Answer.Origin.CURRENT);

    Lookups(ReadPath<K, V> path, OpenWrites writes, RunningLoads running, Supplier<@Nullable Filter> filterOfName) {
        this.path = path;
        this.writes = writes;
        this.running = running;
        this.filterOfName = filterOfName;
        cache = path.cache();
        fallbacks = new Fallbacks<>(cache, path.backend());
        killSwitch = new KillSwitchReader<>(path, filterOfName);
    }

    /** Checks a key, before any I/O and on the caller's thread. */
    Request<K> request(K key, @Nullable Runnable refresh) {
        path.backend().threads().ensureOpen();
        Address address = cache.keys().addressOf(key);
        if (!cache.settings().validKeys().test(key)) {
            throw new IllegalArgumentException("The key " + address.text() + " is impossible in cache '" + cache.name()
                    + "': validKeys refused it.");
        }
        EntryGenerations generations = cache.keys().generationsOf(key);
        return new Request<>(
                key, address, generations, writes.isWriting(cache.group(), address.identity(), generations), refresh);
    }

    Request<K> requestToLoad(K key, @Nullable Runnable refresh) {
        Request<K> request = request(key, refresh);
        RunningLoad outer = running.current();
        List<RunningLoad> loading = outer == null ? List.of() : outer.loadsOf(cache, request.identity());
        if (loading.size() > 1 || loading.stream().anyMatch(RunningLoad::isOfOneKey)) {
            throw new RecursiveLoadException(cache.name());
        }
        // One row of a bulk load may depend on another, which is in the same batch only by chance.
        return loading.isEmpty() ? request : request.alone();
    }

    CompletableFuture<Answer<V>> lookUp(Call call, Source<K, V> source, Request<K> request) {
        return lookUp(call, new Batch<>(call, source, path.loads(), 1), request);
    }

    CompletableFuture<Answer<V>> lookUp(Call call, Batch<K, V> batch, Request<K> request) {
        Mode mode = cache.mode();
        if (mode != Mode.NORMAL) {
            return backedUp(killSwitch.lookUp(mode, call, batch, request), call, request);
        }
        return isExcluded(call, request).thenCompose(excluded -> {
            if (!excluded) {
                return backedUp(new Lookup<>(path, call, batch, request).run(), call, request);
            }
            // The filter's read of the generation may have brought the news of the kill switch.
            if (cache.mode() != Mode.NORMAL) {
                return lookUp(call, batch, request);
            }
            Filter rejecting = requireNonNull(filterOfName.get());
            // A row that only the caller can see yet proves nothing against the filter.
            if (!call.isPrivate() && rejecting.samples(request.address())) {
                return sample(rejecting, call, batch, request);
            }
            cache.count(Counter.REJECTIONS);
            batch.stop();
            return completedFuture(noSuchRow);
        });
    }

    private CompletableFuture<Answer<V>> backedUp(CompletableFuture<Answer<V>> lookup, Call call, Request<K> request) {
        CompletableFuture<Answer<V>> counted = lookup.whenComplete((answer, failure) -> {
            if (failure != null && Futures.causeOf(failure) instanceof OverloadedException) {
                cache.count(Counter.SHED_READS);
            }
        });
        return fallbacks.behind(counted, call, request.key(), request.address()).thenApply(call::passOn);
    }

    /** Counts what a {@link #peek} found, and hands it to the caller. */
    Answer<V> take(Call call, Probe.Hit<V> hit) {
        cache.count(Counter.REDIS_HITS);
        if (hit.answer().origin() == Answer.Origin.STALE) {
            cache.count(Counter.STALE_ANSWERS);
        }
        return call.passOn(hit.answer());
    }

    /** Returns the backup for a key whose turn has come only after {@code fallbackAfter}, if it has one. */
    @Nullable
    Answer<V> overdue(Call call, Request<K> request) {
        Answer<V> backup = fallbacks.ifOverdue(call, request.key(), request.address());
        if (backup == null) {
            return null;
        }
        cache.count(Counter.MISSES);
        return call.passOn(backup);
    }

    /** Reads Redis, and neither loads nor waits for a load. What it finds is kept unless the key has a flight already. */
    CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        if (cache.mode() != Mode.NORMAL) {
            return completedFuture(new Probe.NotAsked<>());
        }
        return isExcluded(call, request).thenCompose(excluded -> {
            if (excluded || request.loadsAlone()) {
                return completedFuture(new Probe.NotAsked<>());
            }
            LocalCopies<V> local = cache.local();
            Flight<V> flight = request.newFlight(local);
            boolean leads = local.launch(flight) == null;
            return Futures.attempt(() -> new EntryReader<>(cache, path.backend(), call, request, backup -> {})
                            .probe(EntryReader.Want.NOTHING))
                    .whenComplete((probe, failure) -> {
                        if (leads && probe instanceof Probe.Hit<V> hit) {
                            local.keep(flight, hit.copy());
                        }
                        local.land(flight, new Flight.HandedOver<>());
                    });
        });
    }

    private CompletableFuture<Boolean> isExcluded(Call call, Request<K> request) {
        Filter filter = filterOfName.get();
        return filter == null || request.loadsAlone()
                ? completedFuture(false)
                : call.resume(filter.excludes(
                        request.address(),
                        call.oldest(call.startedAt, cache.settings().maxStaleness())));
    }

    /** Only the database can prove the filter wrong: Redis may hold a deleted row. If the load fails, the filter stands. */
    private CompletableFuture<Answer<V>> sample(Filter rejecting, Call call, Batch<K, V> batch, Request<K> request) {
        return new Lookup<>(path, call, batch, request.alone())
                .run()
                .exceptionallyCompose(failure ->
                        Futures.causeOf(failure) instanceof Error ? failedFuture(failure) : completedFuture(noSuchRow))
                .thenCompose(answer -> answer.value() == null
                        ? completedFuture(answer)
                        : call.resume(rejecting.found(request.address())).thenApply(noted -> call.passOn(answer)));
    }
}

package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Answer;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call of {@code getAll}: what the local copies answered, and the keys that are left. */
final class GetAll<K, V> {
    /** How many single loads an asynchronous call runs at once, so that it cannot fill the gate's queue. */
    private static final int ASYNC_WIDTH = 8;

    /** The most keys that are in flight, leased or passed to a bulk loader at a time. */
    private static final int MAX_KEYS = 5000;

    private final ReadPath<K, V> path;
    private final Lookups<K, V> lookups;
    private final Source<K, V> source;
    private final Map<K, CompletableFuture<Answer<V>>> answers = new LinkedHashMap<>();
    private final Map<Object, CompletableFuture<Answer<V>>> byIdentity = new HashMap<>();
    private final List<Request<K>> open = new ArrayList<>();

    GetAll(ReadPath<K, V> path, Lookups<K, V> lookups, Source<K, V> source) {
        this.path = path;
        this.lookups = lookups;
        this.source = source;
    }

    /** Adds a key. Of the two functions, the second is asked if the first has no copy. */
    void add(K key, Function<K, @Nullable Copy<V>> hit, Function<K, Request<K>> miss) {
        answers.put(key, byIdentity.computeIfAbsent(path.cache().keys().identityOf(key), first -> {
            Copy<V> copy = hit.apply(key);
            if (copy != null) {
                return completedFuture(new Answer<>(
                        copy.value(), copy.originAt(path.backend().clock().now())));
            }
            open.add(miss.apply(key));
            return new CompletableFuture<>();
        }));
    }

    CompletableFuture<Map<K, Answer<V>>> run(Call call) {
        CompletableFuture<Void> soFar = Futures.done();
        for (int first = 0; first < open.size(); first += MAX_KEYS) {
            List<Request<K>> part = open.subList(first, Math.min(open.size(), first + MAX_KEYS));
            soFar = soFar.thenCompose(before -> lookUp(call, part));
        }
        return soFar.thenApply(done -> {
            Map<K, Answer<V>> all = new LinkedHashMap<>();
            answers.forEach((key, answer) -> all.put(key, answer.join()));
            return Collections.unmodifiableMap(all);
        });
    }

    private CompletableFuture<Void> lookUp(Call call, List<Request<K>> part) {
        if (source.bulk()) {
            Batch<K, V> batch = new Batch<>(call, source, path.loads(), part.size());
            part.forEach(request -> Futures.relay(lookups.lookUp(call, batch, request), answerTo(request)));
        } else {
            lookUpOneByOne(call, part);
        }
        return Futures.all(part.stream().map(this::answerTo).toList());
    }

    /** Asks Redis for all at once, and then takes each miss in turn, so that no key is leased long before its load. */
    private void lookUpOneByOne(Call call, List<Request<K>> part) {
        Queue<CompletableFuture<?>> turns =
                new ArrayDeque<>(Collections.nCopies(call.isBlocking() ? 1 : ASYNC_WIDTH, Futures.done()));
        for (Request<K> request : part) {
            CompletableFuture<?> before = turns.remove();
            CompletableFuture<Answer<V>> found = lookups.peek(call, request).thenCompose(probe -> {
                if (probe instanceof Probe.Hit<V> hit) {
                    return completedFuture(lookups.take(call, hit));
                }
                // After one failure the call has failed, and loads no more.
                return before.thenComposeAsync(turn -> lookUpInTime(call, request), call)
                        .whenComplete((answer, failure) -> {
                            boolean skipped = failure != null || answer.origin() != Answer.Origin.CURRENT;
                            if (skipped && probe instanceof Probe.Missing<V>) {
                                path.fills().noteUnleasedMiss(request);
                            }
                        });
            });
            Futures.relay(found, answerTo(request));
            turns.add(CompletableFuture.allOf(before, found));
        }
    }

    /** A turn also ends with a backup for a slow load. Were the next to load regardless, all would run at once. */
    private CompletableFuture<Answer<V>> lookUpInTime(Call call, Request<K> request) {
        Answer<V> backup = lookups.overdue(call, request);
        return backup != null ? completedFuture(backup) : lookups.lookUp(call, source, request);
    }

    private CompletableFuture<Answer<V>> answerTo(Request<K> request) {
        return requireNonNull(byIdentity.get(request.identity()));
    }
}

package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;

import dev.seawall.Answer;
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
import org.jspecify.annotations.Nullable;

/** One call of {@code getAll}: what the local copies answered, and the keys that are left. */
final class GetAll<K, V> {
    /** How many single loads an asynchronous call runs at once, so that it cannot fill the gate's queue. */
    private static final int ASYNC_WIDTH = 8;

    /** The most keys that are in flight, leased or passed to a bulk loader at a time. */
    private static final int MAX_KEYS = 5000;

    private final Reads<K, V> reads;
    private final Source<K, V> source;
    private final List<Request<K>> open = new ArrayList<>();
    private final Map<Object, CompletableFuture<Answer<V>>> byIdentity = new HashMap<>();

    /** In the order asked for. Each null has its answer in {@link #late}, in the same order. */
    private final Map<K, @Nullable Answer<V>> answers = new LinkedHashMap<>();

    private final Queue<CompletableFuture<Answer<V>>> late = new ArrayDeque<>();

    GetAll(Reads<K, V> reads, Source<K, V> source) {
        this.reads = reads;
        this.source = source;
    }

    boolean has(K key) {
        return answers.containsKey(key);
    }

    void addHit(K key, Answer<V> answer) {
        answers.put(key, answer);
    }

    /** Keys that are not equal can have one identity, as arrays do. */
    void addMiss(Request<K> request) {
        answers.put(request.key(), null);
        late.add(byIdentity.computeIfAbsent(request.identity(), first -> {
            open.add(request);
            return new CompletableFuture<>();
        }));
    }

    @SuppressWarnings("NullAway") // No null is left at the end.
    CompletableFuture<Map<K, Answer<V>>> run(Call call) {
        CompletableFuture<Void> soFar = Futures.done();
        for (int first = 0; first < open.size(); first += MAX_KEYS) {
            List<Request<K>> part = open.subList(first, Math.min(open.size(), first + MAX_KEYS));
            soFar = soFar.thenCompose(before -> lookUp(call, part));
        }
        return soFar.thenApply(done -> {
            if (!late.isEmpty()) {
                answers.replaceAll(
                        (key, answer) -> answer != null ? answer : late.remove().join());
            }
            return Collections.unmodifiableMap(answers);
        });
    }

    private CompletableFuture<Void> lookUp(Call call, List<Request<K>> part) {
        if (source.bulk()) {
            Batch<K, V> batch = reads.batchOf(call, source, part.size());
            part.forEach(request -> Futures.relay(
                    reads.read(call, batch, request).whenComplete((answer, failure) -> batch.stop()),
                    answerTo(request)));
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
            CompletableFuture<Answer<V>> found = reads.peek(call, request).thenCompose(probe -> {
                if (probe instanceof Probe.Hit<V> hit && !reads.choosesToReload(call, request)) {
                    return reads.take(call, hit);
                }
                // After one failure the call has failed, and loads no more.
                return before.thenComposeAsync(
                                turn -> reads.read(
                                        call, reads.batchOf(call, source, 1).inTurn(), request),
                                call)
                        .whenComplete((answer, failure) -> {
                            if (failure != null || answer.origin() != Answer.Origin.CURRENT) {
                                reads.leave(request, probe);
                            }
                        });
            });
            Futures.relay(found, answerTo(request));
            turns.add(CompletableFuture.allOf(before, found));
        }
    }

    private CompletableFuture<Answer<V>> answerTo(Request<K> request) {
        return requireNonNull(byIdentity.get(request.identity()));
    }
}

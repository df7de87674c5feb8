package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Answers "no such row" for the keys that the key filter excludes. */
public final class FilterReader<K, V> implements Reader<K, V> {
    private final Filter filter;
    private final Duration window;
    private final CacheGroup group;
    private final Reader<K, V> next;
    private final Answer<V> noSuchRow = new Answer<>(null, Answer.Origin.CURRENT);

    public FilterReader(Filter filter, Duration window, CacheGroup group, Reader<K, V> next) {
        this.filter = filter;
        this.window = window;
        this.group = group;
        this.next = next;
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        return excludes(call, request).thenCompose(excluded -> {
            if (!excluded) {
                return next.read(call, batch, request);
            }
            // The filter's read of the generation may have brought the news of the kill switch.
            if (group.mode() != Mode.NORMAL) {
                return next.read(call, batch, request.alone());
            }
            // A row that only the caller can see yet proves nothing against the filter.
            if (!call.isPrivate() && filter.samples(request.address())) {
                return sample(call, batch, request);
            }
            group.counters().count(Counter.REJECTIONS);
            return completedFuture(noSuchRow);
        });
    }

    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return excludes(call, request)
                .thenCompose(excluded -> excluded ? completedFuture(new Probe.NotAsked<>()) : next.peek(call, request));
    }

    private CompletableFuture<Boolean> excludes(Call call, Request<K> request) {
        return request.loadsAlone()
                ? completedFuture(false)
                : call.resume(filter.excludes(request.address(), call.oldest(call.startedAt, window)));
    }

    /** Only the database can prove the filter wrong: Redis may hold a deleted row. If the load fails, the filter stands. */
    private CompletableFuture<Answer<V>> sample(Call call, Batch<K, V> batch, Request<K> request) {
        return next.read(call, batch, request.alone())
                .exceptionallyCompose(failure ->
                        Futures.causeOf(failure) instanceof Error ? failedFuture(failure) : completedFuture(noSuchRow))
                .thenCompose(answer -> answer.value() == null
                        ? completedFuture(answer)
                        : call.resume(filter.found(request.address())).thenApply(noted -> answer));
    }
}

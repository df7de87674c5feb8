package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.internal.filter.Filter;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The composed stages of one cache. They are composed anew if a later cache of the same name brings a key filter. */
public final class Stages<K, V> implements Reader<K, V> {
    private final Function<@Nullable Filter, Reader<K, V>> compose;
    private volatile Reader<K, V> first;

    public Stages(@Nullable Filter filter, Function<@Nullable Filter, Reader<K, V>> compose) {
        this.compose = compose;
        first = compose.apply(filter);
    }

    public void use(Filter filter) {
        first = compose.apply(filter);
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        return first.read(call, batch, request);
    }

    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return first.peek(call, request);
    }
}

package dev.seawall.bench.contender;

import dev.seawall.TypeToken;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongFunction;

/** What stands behind a cache. It counts its loads, so that a scenario can tell hits from misses. */
public final class Source<V> {
    private final TypeToken<V> type;
    private final LongFunction<V> loader;
    private final LongAdder loads = new LongAdder();

    @SuppressWarnings("unchecked") // The token of a class is of that class.
    public Source(Class<V> type, LongFunction<V> loader) {
        this((TypeToken<V>) TypeToken.of(type), loader);
    }

    public Source(TypeToken<V> type, LongFunction<V> loader) {
        this.type = type;
        this.loader = loader;
    }

    public static Source<Product> products() {
        return new Source<>(Product.class, Product::of);
    }

    public TypeToken<V> type() {
        return type;
    }

    @SuppressWarnings("unchecked") // A cache holds only what this source gave it.
    public V cast(Object cached) {
        return (V) cached;
    }

    public V load(Long key) {
        loads.increment();
        return loader.apply(key);
    }

    public long loads() {
        return loads.sum();
    }
}

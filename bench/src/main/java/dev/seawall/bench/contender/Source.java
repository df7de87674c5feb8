package dev.seawall.bench.contender;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongFunction;

/** What stands behind a cache. It counts its loads, so that a scenario can tell hits from misses. */
public final class Source<V> {
    private final Class<V> type;
    private final LongFunction<V> loader;
    private final LongAdder loads = new LongAdder();

    public Source(Class<V> type, LongFunction<V> loader) {
        this.type = type;
        this.loader = loader;
    }

    public static Source<Product> products() {
        return new Source<>(Product.class, Product::of);
    }

    public Class<V> type() {
        return type;
    }

    public V load(Long key) {
        loads.increment();
        return loader.apply(key);
    }

    public long loads() {
        return loads.sum();
    }
}

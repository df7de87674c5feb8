package dev.seawall.bench.contender;

/** One instance of an application, with its own connections and one read-through cache. */
public interface Node<V> extends AutoCloseable {
    /** A key that no scenario reads. */
    Long UNUSED_KEY = Long.MIN_VALUE;

    V get(Long key);

    /** Changes a row, and evicts it in the way that this cache is meant to be used. */
    void write(Long key, Runnable change);

    /** Returns once Redis has the stores and evictions that callers did not wait for. An eviction queues behind them. */
    default void finishBackgroundWork() {
        write(UNUSED_KEY, () -> {});
    }

    /** Forgets what this process holds, and leaves Redis as it is. */
    default void emptyLocalTier() {}

    @Override
    void close();
}

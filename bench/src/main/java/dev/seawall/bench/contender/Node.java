package dev.seawall.bench.contender;

/** One instance of an application, with its own connections and one read-through cache. */
public interface Node<V> extends AutoCloseable {
    V get(Long key);

    /** Changes a row, and evicts it in the way that this cache is meant to be used. */
    void write(Long key, Runnable change);

    /** A cache may answer before Redis has the value. It waits for an eviction, which queues behind those stores. */
    default void finishBackgroundWork() {
        write(-1L, () -> {});
    }

    /** Forgets what this process holds, and leaves Redis as it is. */
    default void emptyLocalTier() {}

    @Override
    void close();
}

package dev.seawall.upgrade;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A node of either version. Each version has its own classes, so only the JDK's types and these appear here. */
public interface Peer extends AutoCloseable {
    <K, V> CacheBuilder<K, V> cache(String name, Class<K> keyType, Class<V> valueType);

    void invalidateTag(String tag);

    void setFleetMode(String mode);

    void setCacheMode(String cache, String mode);

    Optional<Lock> tryLock(String name);

    CompletableFuture<Lock> lock(String name);

    <V> V atomicValue(String name, Class<V> type);

    <V> void updateAtomicValue(String name, Class<V> type, V initial, UnaryOperator<V> function);

    long addToCounter(String name, long delta);

    boolean usingRedis();

    int liveNodes();

    Duration heartbeatAge();

    @Override
    void close();

    interface CacheBuilder<K, V> {
        CacheBuilder<K, V> strong();

        CacheBuilder<K, V> maxStaleness(Duration window);

        CacheBuilder<K, V> tagged(String tag);

        CacheBuilder<K, V> bloomFilter(Supplier<Stream<K>> keys);

        Cache<K, V> build(Rows<K, V> rows);
    }

    interface Rows<K, V> {
        V load(K key) throws Exception;
    }

    interface Cache<K, V> {
        V get(K key);

        CompletableFuture<V> getAsync(K key);

        Map<K, V> getAll(List<K> keys);

        V getIfPresent(K key);

        void write(K key, Runnable commit);

        void put(K key, Supplier<V> commit);

        void clear();

        long localHits();

        long rejections();

        boolean filterInUse();

        String mode();
    }

    record Lock(long fencingToken, Runnable release) {}

    record Sku(String shop, long id) {}

    record Product(String name, long cents) {}

    record Basket(List<Product> products) {}
}

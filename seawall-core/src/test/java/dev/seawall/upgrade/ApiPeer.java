package dev.seawall.upgrade;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.seawall.Consistency;
import dev.seawall.HeldLock;
import dev.seawall.KeyFilter;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** This file is compiled against both versions, so it may use only the public API of 0.1.0. */
public final class ApiPeer implements Peer {
    private final Seawall node;

    public ApiPeer(String uri) {
        // A busy machine must not pass for an outage, nor a slow replay for a lost one.
        node = Seawall.builder()
                .redis(uri)
                .redisTimeout(ofSeconds(3))
                .replayWait(ofMinutes(1))
                .build();
    }

    @Override
    public <K, V> CacheBuilder<K, V> cache(String name, Class<K> keyType, Class<V> valueType) {
        return new ApiBuilder<>(node, node.cache(name, keyType, valueType));
    }

    @Override
    public void invalidateTag(String tag) {
        node.invalidateTag(tag);
    }

    @Override
    public void setFleetMode(String mode) {
        node.setFleetMode(Mode.valueOf(mode));
    }

    @Override
    public void setCacheMode(String cache, String mode) {
        node.setCacheMode(cache, Mode.valueOf(mode));
    }

    @Override
    public Optional<Lock> tryLock(String name) {
        return node.lock(name).tryAcquire().map(ApiPeer::lockOf);
    }

    @Override
    public CompletableFuture<Lock> lock(String name) {
        return node.lock(name).acquireAsync(ofSeconds(20)).thenApply(ApiPeer::lockOf);
    }

    private static Lock lockOf(HeldLock held) {
        return new Lock(held.fencingToken(), held::close);
    }

    @Override
    public <V> V atomicValue(String name, Class<V> type) {
        return node.atomic(name, type).get();
    }

    @Override
    public <V> void updateAtomicValue(String name, Class<V> type, V initial, UnaryOperator<V> function) {
        node.atomic(name, type).update(initial, function);
    }

    @Override
    public long addToCounter(String name, long delta) {
        return node.counter(name).add(delta);
    }

    @Override
    public boolean usingRedis() {
        return node.stats().usingRedis() && node.stats().undeliveredInvalidations() == 0;
    }

    @Override
    public int liveNodes() {
        return node.stats().liveNodes();
    }

    @Override
    public Duration heartbeatAge() {
        return node.stats().heartbeatAge();
    }

    @Override
    public void close() {
        node.close();
    }

    private record ApiBuilder<K, V>(Seawall node, SeawallCache.Builder<K, V> builder) implements CacheBuilder<K, V> {
        @Override
        public CacheBuilder<K, V> strong() {
            return new ApiBuilder<>(node, builder.consistency(Consistency.STRONG));
        }

        @Override
        public CacheBuilder<K, V> maxStaleness(Duration window) {
            return new ApiBuilder<>(node, builder.maxStaleness(window));
        }

        @Override
        public CacheBuilder<K, V> tagged(String tag) {
            return new ApiBuilder<>(node, builder.tags(key -> List.of(tag)));
        }

        @Override
        public CacheBuilder<K, V> bloomFilter(Supplier<Stream<K>> keys) {
            return new ApiBuilder<>(node, builder.keyFilter(KeyFilter.bloom(1000, 1e-6, keys)));
        }

        @Override
        public Cache<K, V> build(Rows<K, V> rows) {
            return new ApiCache<>(node, builder.build(rows::load));
        }
    }

    private record ApiCache<K, V>(Seawall node, SeawallCache<K, V> cache) implements Cache<K, V> {
        @Override
        public V get(K key) {
            return cache.get(key);
        }

        @Override
        public CompletableFuture<V> getAsync(K key) {
            return cache.getAsync(key);
        }

        @Override
        public Map<K, V> getAll(List<K> keys) {
            return cache.getAll(keys);
        }

        @Override
        public V getIfPresent(K key) {
            return cache.getIfPresent(key);
        }

        @Override
        public void write(K key, Runnable commit) {
            cache.write(key, commit::run);
        }

        @Override
        public void put(K key, Supplier<V> commit) {
            try (WriteScope write = node.beginWrite()) {
                write.reserve(cache, key);
                write.put(cache, key, commit.get());
            }
        }

        @Override
        public void clear() {
            cache.clear();
        }

        @Override
        public long localHits() {
            return cache.stats().localHits();
        }

        @Override
        public long rejections() {
            return cache.stats().rejections();
        }

        @Override
        public boolean filterInUse() {
            return cache.stats().keyFilterInUse();
        }

        @Override
        public String mode() {
            return cache.stats().mode().name();
        }
    }
}

package dev.seawall.bench.contender;

import java.util.List;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.MapLoader;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.api.options.LocalCachedMapOptions.EvictionPolicy;
import org.redisson.api.options.LocalCachedMapOptions.SyncStrategy;

/** Redisson's {@code RLocalCachedMap}. Guarded, it reads through a {@code MapLoader}, which locks the key. */
final class LocalCachedMapNode<V> implements Node<V> {
    private final Source<V> source;
    private final RedissonClient client;
    private final RLocalCachedMap<Long, V> map;

    LocalCachedMapNode(Setup<V> setup, boolean tuned) {
        source = setup.source();
        client = RedissonClients.connect(setup.redis(), tuned);
        LocalCachedMapOptions<Long, V> options = LocalCachedMapOptions.<Long, V>name(Setup.CACHE);
        if (tuned) {
            // With no bound and no TTL, a hit is one lookup in a hash map. UPDATE spares other nodes a read.
            options.useObjectAsCacheKey(true).syncStrategy(SyncStrategy.UPDATE);
        } else {
            options.cacheSize(Setup.LOCAL_ENTRIES)
                    .evictionPolicy(EvictionPolicy.LRU)
                    .timeToLive(Setup.TTL);
        }
        if (setup.guarded()) {
            options.loader(new Loader());
        }
        map = client.getLocalCachedMap(options);
    }

    @Override
    public V get(Long key) {
        V value = map.get(key);
        if (value == null) {
            value = source.load(key);
            map.fastPut(key, value);
        }
        return value;
    }

    @Override
    public void write(Long key, Runnable change) {
        change.run();
        map.fastRemove(key);
    }

    @Override
    public void emptyLocalTier() {
        map.clearLocalCache();
    }

    @Override
    public void close() {
        client.shutdown();
    }

    private final class Loader implements MapLoader<Long, V> {
        @Override
        public V load(Long key) {
            return source.load(key);
        }

        @Override
        public Iterable<Long> loadAllKeys() {
            return List.of();
        }
    }
}

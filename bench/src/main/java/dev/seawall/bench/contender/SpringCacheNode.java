package dev.seawall.bench.contender;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.bench.measure.Wait;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.redisson.spring.cache.CacheConfig;
import org.redisson.spring.cache.RedissonSpringCacheManager;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.data.redis.cache.BatchStrategies;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;

/** A Spring cache, called as {@code @Cacheable} and {@code @CacheEvict} call it. Guarded means {@code sync = true}. */
final class SpringCacheNode<V> implements Node<V> {
    private final Source<V> source;
    private final boolean sync;
    private final Cache cache;
    private final Runnable shutdown;

    private SpringCacheNode(Setup<V> setup, CacheManager manager, Runnable shutdown) {
        this.source = setup.source();
        this.sync = setup.guarded();
        this.cache = requireNonNull(manager.getCache(Setup.CACHE));
        this.shutdown = shutdown;
    }

    static <V> Node<V> onSpringDataRedis(Setup<V> setup, boolean tuned) {
        ClientResources resources = MergedFlushes.resources(tuned);
        var connections = new LettuceConnectionFactory(
                LettuceConnectionFactory.createRedisConfiguration(setup.redis()),
                LettuceClientConfiguration.builder().clientResources(resources).build());
        connections.start();
        RedisCacheConfiguration defaults = RedisCacheConfiguration.defaultCacheConfig()
                .prefixCacheNameWith(Setup.NAMESPACE + ":")
                .entryTtl(Setup.TTL);
        if (tuned) {
            defaults = defaults.serializeValuesWith(SerializationPair.fromSerializer(new FastSerializer()));
        }
        RedisCacheWriter writer = setup.guarded()
                ? lockingWriter(connections, tuned)
                : RedisCacheWriter.nonLockingRedisCacheWriter(connections);
        return new SpringCacheNode<>(setup, new RedisCacheManager(writer, defaults), () -> {
            connections.destroy();
            Wait.on(resources.shutdown(0, 2, SECONDS));
        });
    }

    /** Tuned, a waiter asks for the lock every millisecond, and not every 50. */
    private static RedisCacheWriter lockingWriter(LettuceConnectionFactory connections, boolean tuned) {
        return tuned
                ? RedisCacheWriter.lockingRedisCacheWriter(
                        connections,
                        Duration.ofMillis(1),
                        RedisCacheWriter.TtlFunction.persistent(),
                        BatchStrategies.keys())
                : RedisCacheWriter.lockingRedisCacheWriter(connections);
    }

    /** Tuned, it has no TTL: that makes the cache a plain hash, which is read without a script. */
    static <V> Node<V> onRedisson(Setup<V> setup, boolean tuned) {
        RedissonClient client = RedissonClients.connect(setup.redis(), tuned);
        CacheConfig expiry = new CacheConfig(tuned ? 0 : Setup.TTL.toMillis(), 0);
        var manager = new RedissonSpringCacheManager(client, new HashMap<>(Map.of(Setup.CACHE, expiry)));
        return new SpringCacheNode<>(setup, manager, client::shutdown);
    }

    @Override
    public V get(Long key) {
        if (sync) {
            return requireNonNull(cache.get(key, () -> source.load(key)));
        }
        Cache.ValueWrapper hit = cache.get(key);
        if (hit != null) {
            return source.type().cast(requireNonNull(hit.get()));
        }
        V value = source.load(key);
        cache.put(key, value);
        return value;
    }

    @Override
    public void write(Long key, Runnable change) {
        change.run();
        cache.evict(key);
    }

    @Override
    public void close() {
        shutdown.run();
    }

    private static final class FastSerializer implements RedisSerializer<Object> {
        @Override
        public byte[] serialize(@Nullable Object value) {
            return FastCodec.encode(value);
        }

        @Override
        public @Nullable Object deserialize(byte @Nullable [] bytes) {
            return bytes == null ? null : FastCodec.decode(bytes);
        }
    }
}

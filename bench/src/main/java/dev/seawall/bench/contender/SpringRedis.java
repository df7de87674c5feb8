package dev.seawall.bench.contender;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.bench.measure.Wait;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.BatchStrategies;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;

/** Spring's Redis cache, in version 3.5 or, through {@link Spring4}, in 4. Version 4 does not wait for puts and evictions. */
public final class SpringRedis {
    private final ClientResources resources;
    private final LettuceConnectionFactory connections;
    private final RedisCacheManager manager;

    private SpringRedis(Setup<?> setup, boolean tuned) {
        resources = MergedFlushes.resources(tuned);
        connections = new LettuceConnectionFactory(
                LettuceConnectionFactory.createRedisConfiguration(setup.redis()),
                LettuceClientConfiguration.builder().clientResources(resources).build());
        // Lettuce finds classes through the thread that connects, and only this one is sure to have the right loader.
        connections.setEagerInitialization(true);
        connections.start();
        RedisCacheConfiguration defaults = RedisCacheConfiguration.defaultCacheConfig()
                .prefixCacheNameWith(Setup.NAMESPACE + ":")
                .entryTtl(Setup.TTL);
        if (tuned) {
            defaults = defaults.serializeValuesWith(SerializationPair.fromSerializer(new FastSerializer()));
        }
        manager = new RedisCacheManager(
                setup.guarded()
                        ? lockingWriter(connections, tuned)
                        : RedisCacheWriter.nonLockingRedisCacheWriter(connections),
                defaults);
    }

    public static <V> Node<V> node(Setup<V> setup, boolean tuned) {
        SpringRedis redis = new SpringRedis(setup, tuned);
        return new SpringCacheNode<>(setup, redis.manager, redis::drain, redis::close);
    }

    public static Shop shop(Setup<Product> setup, boolean tuned, @Nullable DataSource database) {
        SpringRedis redis = new SpringRedis(setup, tuned);
        return AnnotatedShop.on(redis.manager, setup.source(), database, redis::drain, redis::close);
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

    /** Version 4 writes on the reactive connection, so an asynchronous read queues behind its writes. */
    private void drain() {
        Wait.on(requireNonNull(requireNonNull(manager.getCache(Setup.CACHE)).retrieve(Node.UNUSED_KEY)));
    }

    private void close() {
        connections.destroy();
        Wait.on(resources.shutdown(0, 2, SECONDS));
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

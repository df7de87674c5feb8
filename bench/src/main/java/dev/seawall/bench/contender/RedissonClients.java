package dev.seawall.bench.contender;

import io.netty.channel.Channel;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.fory.logging.LoggerFactory;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.DefaultNettyHook;
import org.redisson.client.codec.Codec;
import org.redisson.client.codec.LongCodec;
import org.redisson.codec.CompositeCodec;
import org.redisson.codec.ForyCodec;
import org.redisson.config.Config;
import org.redisson.spring.cache.CacheConfig;
import org.redisson.spring.cache.RedissonSpringCacheManager;

final class RedissonClients {
    private static final Codec FAST = fastCodec();

    private RedissonClients() {}

    static RedissonClient connect(String redis, boolean tuned) {
        Config config = new Config();
        config.useSingleServer().setAddress(redis);
        if (tuned) {
            config.setCodec(FAST)
                    .setNettyHook(new FlushHook())
                    .setUseThreadClassLoader(false)
                    .setCheckLockSyncedSlaves(false)
                    .setNettyThreads(Runtime.getRuntime().availableProcessors());
        }
        return Redisson.create(config);
    }

    /** Tuned, it has no TTL: that makes the cache a plain hash, which is read without a script. It defers no work. */
    static <V> Node<V> springCache(Setup<V> setup, boolean tuned) {
        RedissonClient client = connect(setup.redis(), tuned);
        CacheConfig expiry = new CacheConfig(tuned ? 0 : Setup.TTL.toMillis(), 0);
        var manager = new RedissonSpringCacheManager(client, new HashMap<>(Map.of(Setup.CACHE, expiry)));
        return new SpringCacheNode<>(setup, manager, () -> {}, client::shutdown);
    }

    private static Codec fastCodec() {
        LoggerFactory.useSlf4jLogging(true);
        Codec values =
                new ForyCodec(FastCodec.VALUES.stream().map(Class::getName).collect(Collectors.toSet()));
        return new CompositeCodec(LongCodec.INSTANCE, values, values);
    }

    private static final class FlushHook extends DefaultNettyHook {
        @Override
        public void afterChannelInitialization(Channel channel) {
            MergedFlushes.addTo(channel);
        }
    }
}

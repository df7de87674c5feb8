package dev.seawall.bench.contender;

import io.netty.channel.Channel;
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

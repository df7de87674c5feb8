package dev.seawall.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;

/** The floor over the network: {@code GET}, and {@code SETEX} on a miss, on one shared connection. */
final class LettuceNode<V> implements Node<V> {
    private final Source<V> source;
    private final ClientResources resources;
    private final RedisClient client;
    private final RedisAsyncCommands<byte[], byte[]> redis;

    LettuceNode(Setup<V> setup) {
        source = setup.source();
        resources = MergedFlushes.resources(true);
        client = RedisClient.create(resources, setup.redis());
        redis = client.connect(ByteArrayCodec.INSTANCE).async();
    }

    /** Cheaper than Lettuce's synchronous API, which goes through a reflective proxy. */
    static <T> T reply(RedisFuture<T> command) {
        return LettuceFutures.awaitOrCancel(command, 10, SECONDS);
    }

    @Override
    public V get(Long key) {
        byte[] name = nameOf(key);
        byte[] stored = reply(redis.get(name));
        if (stored != null) {
            return source.cast(FastCodec.decode(stored));
        }
        V value = source.load(key);
        reply(redis.setex(name, Setup.TTL.toSeconds(), FastCodec.encode(value)));
        return value;
    }

    @Override
    public void write(Long key, Runnable change) {
        change.run();
        reply(redis.del(nameOf(key)));
    }

    private static byte[] nameOf(Long key) {
        return (Setup.NAMESPACE + ":" + Setup.CACHE + ":" + key).getBytes(UTF_8);
    }

    @Override
    public void close() {
        client.shutdown();
        resources.shutdown(0, 2, SECONDS).syncUninterruptibly();
    }
}

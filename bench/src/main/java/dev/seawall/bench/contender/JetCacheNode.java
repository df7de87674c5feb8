package dev.seawall.bench.contender;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheBuilder;
import com.alicp.jetcache.CacheUtil;
import com.alicp.jetcache.MultiLevelCache;
import com.alicp.jetcache.SimpleCacheManager;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.embedded.LinkedHashMapCacheBuilder;
import com.alicp.jetcache.redis.lettuce.JetCacheCodec;
import com.alicp.jetcache.redis.lettuce.LettuceConnectionManager;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.alicp.jetcache.support.JavaValueDecoder;
import com.alicp.jetcache.support.JavaValueEncoder;
import com.alicp.jetcache.support.JetCacheExecutor;
import com.alicp.jetcache.template.CacheBuilderTemplate;
import com.alicp.jetcache.template.NotifyMonitorInstaller;
import com.alicp.jetcache.template.QuickConfig;
import dev.seawall.bench.measure.Wait;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.resource.ClientResources;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** JetCache with both levels, and with its broadcast that evicts other nodes' copies. */
final class JetCacheNode<V> implements Node<V> {
    private final ClientResources resources;
    private final RedisClient client;
    private final SimpleCacheManager manager = new SimpleCacheManager();
    private final Cache<Long, V> cache;
    private final Function<Long, V> loader;
    private final boolean tuned;

    @SuppressWarnings("unchecked") // JetCache takes its builders as generic varargs.
    JetCacheNode(Setup<V> setup, boolean tuned) {
        this.tuned = tuned;
        resources = MergedFlushes.resources(tuned);
        client = RedisClient.create(resources, setup.redis());
        loader = setup.source()::load;

        CacheBuilder remote = remoteTier(client, tuned);
        var template = new CacheBuilderTemplate(
                setup.guarded(),
                Map.of(CacheConsts.DEFAULT_AREA, localTier(tuned)),
                Map.of(CacheConsts.DEFAULT_AREA, remote));
        template.getCacheMonitorInstallers().add(new NotifyMonitorInstaller(area -> remote));
        manager.setCacheBuilderTemplate(template);
        cache = manager.getOrCreateCache(QuickConfig.newBuilder(Setup.CACHE + ":")
                .cacheType(CacheType.BOTH)
                .expire(Setup.TTL)
                .localLimit(Setup.LOCAL_ENTRIES)
                .syncLocal(true)
                .build());
    }

    private static CacheBuilder localTier(boolean tuned) {
        return tuned
                ? CaffeineCacheBuilder.createCaffeineCacheBuilder()
                : LinkedHashMapCacheBuilder.createLinkedHashMapCacheBuilder()
                        .keyConvertor(Fastjson2KeyConvertor.INSTANCE);
    }

    @SuppressWarnings("unchecked") // JetCache's codec is a raw type.
    private static CacheBuilder remoteTier(RedisClient client, boolean tuned) {
        var remote = RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                .redisClient(client)
                .pubSubConnection(client.connectPubSub(new JetCacheCodec()))
                .broadcastChannel(Setup.NAMESPACE)
                .keyPrefix(Setup.NAMESPACE + ":");
        return tuned
                ? remote.valueEncoder(FastCodec::encode).valueDecoder(FastCodec::decode)
                : remote.keyConvertor(Fastjson2KeyConvertor.INSTANCE)
                        .valueEncoder(JavaValueEncoder.INSTANCE)
                        .valueDecoder(JavaValueDecoder.INSTANCE);
    }

    @Override
    public V get(Long key) {
        return cache.computeIfAbsent(key, loader);
    }

    @Override
    public void write(Long key, Runnable change) {
        change.run();
        cache.remove(key);
    }

    @Override
    public void emptyLocalTier() {
        Cache<?, ?> local = ((MultiLevelCache<?, ?>) CacheUtil.getAbstractCache(cache)).caches()[0];
        if (tuned) {
            local.unwrap(com.github.benmanes.caffeine.cache.Cache.class).invalidateAll();
        } else {
            local.unwrap(LinkedHashMap.class).clear();
        }
    }

    /** JetCache broadcasts from a thread of its own, once Redis has answered a store. */
    @Override
    public void finishBackgroundWork() {
        var redis =
                (RedisCommands<?, ?>) LettuceConnectionManager.defaultManager().commands(client);
        redis.ping();
        Wait.on(CompletableFuture.runAsync(() -> {}, JetCacheExecutor.defaultExecutor()));
        redis.ping();
    }

    @Override
    public void close() {
        finishBackgroundWork();
        manager.close();
        LettuceConnectionManager.defaultManager().removeAndClose(client);
        Wait.on(resources.shutdown(0, 2, SECONDS));
    }
}

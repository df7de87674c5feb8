package dev.seawall.spring.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.spring.internal.cache.Unobserved;
import dev.seawall.spring.internal.proxy.SpringFields;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.cache.BatchStrategy;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Deletes the keys with a prefix, as Spring's clear does. Some may belong to a cache that is left to Spring, which only
 * another node need have built. It has threads of its own, since the application's connection may hang in an outage.
 */
final class SpringsClears {
    private static final Logger log = LoggerFactory.getLogger(SpringsClears.class);
    private static final int THREADS = 4;
    private static final int MAX_WAITING = 10_000;
    private static final long WAIT_SECONDS = 2;

    private final Executor threads;
    private final boolean hasRedis;

    SpringsClears(boolean hasRedis) {
        this.hasRedis = hasRedis;
        CustomizableThreadFactory factory = new CustomizableThreadFactory("seawall-spring-clear-");
        factory.setDaemon(true);
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(THREADS, THREADS, 1, SECONDS, new LinkedBlockingQueue<>(MAX_WAITING), factory);
        pool.allowCoreThreadTimeOut(true);
        threads = pool;
    }

    /** The future never fails, and does not wait for a slow deletion, which goes on. */
    CompletableFuture<?> clear(RedisCache cache, String prefix) {
        if (!hasRedis) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> deletion;
        try {
            deletion = CompletableFuture.runAsync(() -> Unobserved.run(() -> delete(cache, prefix + "*")), threads);
        } catch (RejectedExecutionException full) {
            deletion = CompletableFuture.failedFuture(full);
        }
        return deletion.exceptionally(failure -> {
                    log.warn(
                            "The clear of '{}' did not reach the keys that Spring keeps under its prefix: {}",
                            cache.getName(),
                            failure.toString());
                    return null;
                })
                .completeOnTimeout(null, WAIT_SECONDS, SECONDS);
    }

    /** Spring's own writer is not called, since its later versions delete on yet another thread. */
    private static void delete(RedisCache cache, String pattern) {
        byte[] bytes = pattern.getBytes(UTF_8);
        Object writer = cache.getNativeCache();
        if (SpringFields.find(writer, "connectionFactory") instanceof RedisConnectionFactory factory
                && SpringFields.find(writer, "batchStrategy") instanceof BatchStrategy strategy) {
            try (RedisConnection connection = factory.getConnection()) {
                strategy.cleanCache(connection, cache.getName(), bytes);
            }
        } else {
            cache.getNativeCache().clean(cache.getName(), bytes);
        }
    }
}

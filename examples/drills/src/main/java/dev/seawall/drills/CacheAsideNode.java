package dev.seawall.drills;

import dev.failsafe.RateLimiter;
import io.lettuce.core.RedisException;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The baseline: cache-aside as a careful team writes it. It jitters its TTLs, caches "no such row", lets the threads of
 * one node share a query, deletes after the commit and again later, retries a failed deletion until it succeeds, and
 * goes on without Redis.
 */
final class CacheAsideNode implements Node {
    /** As many as Seawall takes. */
    static final int WARM_UP_BATCH = 200;

    private static final String NO_SUCH_ROW = "none";
    private static final Duration ABSENT_TTL = Duration.ofSeconds(30);
    private static final Duration RETRY_DELAY = Duration.ofMillis(250);
    private static final int RATE_PERIODS_PER_SECOND = 10;

    private final Wiring wiring;
    private final RedisConnection connection;
    private final RedisClusterCommands<String, String> redis;
    private final @Nullable RateLimiter<Object> rateLimit;
    private final Map<Long, CompletableFuture<@Nullable Long>> loading = new ConcurrentHashMap<>();
    private final ScheduledExecutorService deleter = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger pendingDeletions = new AtomicInteger();

    CacheAsideNode(Wiring wiring) {
        this.wiring = wiring;
        connection = wiring.redis().connect(wiring.resources(), Settings.REDIS_TIMEOUT);
        redis = connection.commands();
        rateLimit = wiring.settings().hasRateLimit() ? shareOf(wiring.settings().queriesPerSecond()) : null;
    }

    private static RateLimiter<Object> shareOf(int queriesPerSecond) {
        return RateLimiter.burstyBuilder(
                        queriesPerSecond / Settings.NODES / RATE_PERIODS_PER_SECOND,
                        Duration.ofSeconds(1).dividedBy(RATE_PERIODS_PER_SECOND))
                .build();
    }

    @Override
    public void warmUp(List<Long> ids) {
        for (int first = 0; first < ids.size(); first += WARM_UP_BATCH) {
            List<Long> batch = ids.subList(first, Math.min(ids.size(), first + WARM_UP_BATCH));
            var cached = redis.mget(batch.stream().map(this::key).toArray(String[]::new));
            List<Long> missing = IntStream.range(0, batch.size())
                    .filter(i -> !cached.get(i).hasValue())
                    .mapToObj(batch::get)
                    .toList();
            if (!missing.isEmpty()) {
                wiring.table()
                        .readAll(missing)
                        .forEach((id, version) ->
                                set(id, version.toString(), wiring.settings().ttl()));
            }
        }
    }

    @Override
    public @Nullable Long read(long id) {
        String cached = get(id);
        if (cached != null) {
            return cached.equals(NO_SUCH_ROW) ? null : Long.valueOf(cached);
        }
        CompletableFuture<@Nullable Long> mine = new CompletableFuture<>();
        CompletableFuture<@Nullable Long> theirs = loading.putIfAbsent(id, mine);
        if (theirs != null) {
            return theirs.join();
        }
        try {
            mine.complete(load(id));
        } catch (RuntimeException e) {
            mine.completeExceptionally(e);
        } finally {
            loading.remove(id);
        }
        return mine.join();
    }

    private @Nullable Long load(long id) {
        if (rateLimit != null && !rateLimit.tryAcquirePermit()) {
            return REFUSED;
        }
        Table table = wiring.table();
        Long version = wiring.settings().hasReplica() ? table.readReplica(id) : table.readPrimary(id);
        if (version == null) {
            set(id, NO_SUCH_ROW, ABSENT_TTL);
        } else {
            set(id, version.toString(), wiring.settings().ttl());
        }
        return version;
    }

    @Override
    public void write(long id, Runnable change) {
        change.run();
        delete(id);
        deleteAfter(Settings.ASSUMED_LAG, id);
    }

    private @Nullable String get(long id) {
        try {
            return redis.get(key(id));
        } catch (RedisException unreachable) {
            return null;
        }
    }

    private void set(long id, String value, Duration ttl) {
        double share = 1 - ThreadLocalRandom.current().nextDouble(Settings.TTL_JITTER);
        try {
            redis.psetex(key(id), (long) (share * (double) ttl.toMillis()), value);
        } catch (RedisException unreachable) {
            // The next read loads the row again.
        }
    }

    private void delete(long id) {
        try {
            redis.del(key(id));
        } catch (RedisException unreachable) {
            deleteAfter(RETRY_DELAY, id);
        }
    }

    private void deleteAfter(Duration delay, long id) {
        pendingDeletions.incrementAndGet();
        Runnable deletion = () -> {
            delete(id);
            pendingDeletions.decrementAndGet();
        };
        var unused = deleter.schedule(deletion, delay.toMillis(), TimeUnit.MILLISECONDS);
    }

    private String key(long id) {
        return wiring.namespace() + ":" + id;
    }

    @Override
    public Table table() {
        return wiring.table();
    }

    @Override
    public Shop shop() {
        return new PlainShop(redis, wiring.namespace());
    }

    @Override
    public boolean isSettled() {
        return pendingDeletions.get() == 0 && connection.answers();
    }

    @Override
    public void close() {
        deleter.shutdownNow();
        connection.close();
    }
}

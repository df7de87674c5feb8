package dev.seawall.drills;

import io.lettuce.core.SetArgs;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Duration;

/** The baseline: read, decide, write. It is right as long as there is one caller. */
record PlainShop(RedisClusterCommands<String, String> redis, String namespace) implements Shop {
    @Override
    public void open(long price, long stock) {
        redis.set(namespace + ":price", Long.toString(price));
        redis.set(namespace + ":stock", Long.toString(stock));
    }

    @Override
    public void raisePrice(long amount) {
        redis.set(namespace + ":price", Long.toString(price() + amount));
    }

    @Override
    public long price() {
        return Long.parseLong(redis.get(namespace + ":price"));
    }

    @Override
    public boolean sellOne() {
        if (Long.parseLong(redis.get(namespace + ":stock")) <= 0) {
            return false;
        }
        redis.decr(namespace + ":stock");
        return true;
    }

    @Override
    public void underLock(Duration lease, Runnable work) {
        String lock = namespace + ":lock";
        Waits.until(
                "the lock", () -> redis.set(lock, "held", SetArgs.Builder.nx().px(lease)) != null);
        try {
            work.run();
        } finally {
            redis.del(lock);
        }
    }
}

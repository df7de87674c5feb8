package dev.seawall.bench.contender;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.bench.measure.Wait;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** One node's way to a lock that all nodes share. */
public final class Locker implements AutoCloseable {
    public static final Set<Contender> CONTENDERS =
            Set.of(Contender.SEAWALL, Contender.RAW, Contender.REDISSON, Contender.REDISSON_TUNED);

    private static final String NAME = "stock";
    private static final Duration LEASE = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofMillis(1);
    private static final String RELEASE =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

    private final Consumer<Runnable> locked;
    private final Runnable shutdown;

    private Locker(Consumer<Runnable> locked, Runnable shutdown) {
        this.locked = locked;
        this.shutdown = shutdown;
    }

    public static Locker open(Contender contender, String redis) {
        return switch (contender) {
            case SEAWALL -> seawall(redis);
            case RAW -> raw(redis);
            case REDISSON, REDISSON_TUNED -> redisson(redis, contender.isTuned());
            default -> throw new IllegalArgumentException(contender.label() + " is not measured as a lock");
        };
    }

    private static Locker seawall(String redis) {
        Seawall seawall = SeawallNode.connect(redis);
        SeawallLock lock = seawall.lock(NAME);
        return new Locker(work -> lock.run(LEASE, held -> work.run()), seawall::close);
    }

    /** Tuned, it names its lease, which spares it the watchdog that renews one. */
    private static Locker redisson(String redis, boolean tuned) {
        RedissonClient client = RedissonClients.connect(redis, tuned);
        RLock lock = client.getLock(NAME);
        return new Locker(
                work -> {
                    if (tuned) {
                        lock.lock(LEASE.toSeconds(), SECONDS);
                    } else {
                        lock.lock();
                    }
                    try {
                        work.run();
                    } finally {
                        lock.unlock();
                    }
                },
                client::shutdown);
    }

    private static Locker raw(String uri) {
        RedisClient client = RedisClient.create(uri);
        RedisAsyncCommands<String, String> redis = client.connect().async();
        String release = LettuceNode.reply(redis.scriptLoad(RELEASE));
        SetArgs ifFree = SetArgs.Builder.nx().px(LEASE);
        return new Locker(
                work -> {
                    String token = Long.toHexString(ThreadLocalRandom.current().nextLong());
                    while (LettuceNode.reply(redis.set(NAME, token, ifFree)) == null) {
                        Wait.sleep(RETRY);
                    }
                    try {
                        work.run();
                    } finally {
                        LettuceNode.reply(redis.evalsha(release, ScriptOutputType.INTEGER, new String[] {NAME}, token));
                    }
                },
                client::shutdown);
    }

    public void whileLocked(Runnable work) {
        locked.accept(work);
    }

    @Override
    public void close() {
        shutdown.run();
    }
}

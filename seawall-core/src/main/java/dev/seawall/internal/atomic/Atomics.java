package dev.seawall.internal.atomic;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.seawall.SeawallException;
import dev.seawall.internal.codec.value.DurableFormat;
import dev.seawall.internal.lock.LockName;
import dev.seawall.internal.lock.Locks;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** What one node's atomic values and counters share. They themselves are only names, and cheap to make. */
public final class Atomics {
    private final Redis redis;
    private final Threads threads;
    private final Clock clock;
    private final Function<String, SeawallException> outcomeUnknown;
    private final Tokens tokens;
    private final Locks locks;
    private final OperationIds operationIds;
    private final Set<StoredValue.Running> running = ConcurrentHashMap.newKeySet();
    private final Keyspace keyspace;
    private final LoadingCache<Type, DurableFormat<?>> formats =
            Caffeine.newBuilder().maximumSize(1024).executor(Runnable::run).build(DurableFormat::new);

    public Atomics(
            Redis redis,
            Threads threads,
            Clock clock,
            Tokens tokens,
            Keyspace keyspace,
            Locks locks,
            Function<String, SeawallException> outcomeUnknown) {
        this.redis = redis;
        this.threads = threads;
        this.clock = clock;
        this.outcomeUnknown = outcomeUnknown;
        this.tokens = tokens;
        this.keyspace = keyspace;
        this.locks = locks;
        operationIds = new OperationIds(tokens);
    }

    @SuppressWarnings("unchecked") // The caller's V is this type.
    public <V> StoredValue<V> value(String name, Type type) {
        return new StoredValue<>(
                this::call,
                locks,
                tokens,
                running,
                "atomic value '" + name + "'",
                keyspace.atomicValue(name),
                new LockName("updates of " + name, keyspace.updateQueue(name)),
                (DurableFormat<V>) formats.get(type));
    }

    /** Processes that are restored from one checkpoint must not share operation ids, or one's receipt would pass for another's. */
    public void forgetSessions() {
        operationIds.forgetFree();
    }

    public StoredCounter counter(String name) {
        return new StoredCounter(this::call, operationIds, "counter '" + name + "'", keyspace.counter(name));
    }

    private RetryingCall call(String subject, String key, AtomicSettings settings) {
        threads.ensureOpen();
        return new RetryingCall(redis, threads.timer(), clock, outcomeUnknown, subject, key, settings);
    }
}

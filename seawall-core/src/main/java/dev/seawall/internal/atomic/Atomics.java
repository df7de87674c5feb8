package dev.seawall.internal.atomic;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.seawall.internal.codec.value.DurableFormat;
import dev.seawall.internal.lock.LockName;
import dev.seawall.internal.lock.Locks;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.redis.Keyspace;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What one node's atomic values and counters share. They themselves are only names, and cheap to make. */
public final class Atomics {
    /** An update whose function is running. */
    record Running(String key, Thread thread) {}

    final Backend backend;
    final Locks locks;
    final Lanes lanes;
    final Set<Running> running = ConcurrentHashMap.newKeySet();

    private final Keyspace keyspace;
    private final LoadingCache<Type, DurableFormat<?>> formats =
            Caffeine.newBuilder().maximumSize(1024).executor(Runnable::run).build(DurableFormat::new);

    public Atomics(Backend backend, Keyspace keyspace, Locks locks) {
        this.backend = backend;
        this.keyspace = keyspace;
        this.locks = locks;
        lanes = new Lanes(backend.tokens());
    }

    @SuppressWarnings("unchecked") // The caller's V is this type.
    public <V> StoredValue<V> value(String name, Type type) {
        return new StoredValue<>(
                this,
                "atomic value '" + name + "'",
                keyspace.atomicValue(name),
                new LockName("updates of " + name, keyspace.updateQueue(name)),
                (DurableFormat<V>) formats.get(type));
    }

    /** Processes that are restored from one checkpoint must not share lanes, or one's receipt would pass for another's. */
    public void forgetLanes() {
        lanes.forgetFree();
    }

    public StoredCounter counter(String name) {
        return new StoredCounter(this, "counter '" + name + "'", keyspace.counter(name));
    }
}

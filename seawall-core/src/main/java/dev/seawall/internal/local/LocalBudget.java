package dev.seawall.internal.local;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heap that all of a node's local copies share. One eviction policy ranks the copies of every cache, so a cache has as
 * much as its reads earn it, and an idle one reserves nothing. A cache with a cap answers to a second policy as well.
 */
public final class LocalBudget {
    private static final Logger log = LoggerFactory.getLogger(LocalBudget.class);
    private static final int DEFAULT_SHARE_OF_HEAP = 10;

    private final long maxBytes;
    private final Touches touches;
    private final Executor sweeper;
    private final EvictionPolicy policy;
    private final Weigher weigher = new Weigher();
    private final LongAdder bytes = new LongAdder();
    private final AtomicBoolean warnedOfCap = new AtomicBoolean();

    /** Whoever called a policy empties this afterwards. Two policies that evicted from each other directly could deadlock. */
    private final Queue<Resident> evicted = new ConcurrentLinkedQueue<>();

    public LocalBudget(long maxBytes, Touches touches, Executor sweeper) {
        this.maxBytes = maxBytes;
        this.touches = touches;
        this.sweeper = sweeper;
        policy = new EvictionPolicy(maxBytes, evicted::add);
    }

    public static long defaultBytes() {
        return Runtime.getRuntime().maxMemory() / DEFAULT_SHARE_OF_HEAP;
    }

    /**
     * Returns the place for one cache's copies.
     *
     * @param cap the most that they may weigh, or {@link Long#MAX_VALUE}
     * @param redisKeyOf names the entry that an identity stands for
     */
    public <V> CopyStore<V> newStore(String cache, long cap, Function<Object, String> redisKeyOf) {
        if (cap > maxBytes && cap != Long.MAX_VALUE && !warnedOfCap.getAndSet(true)) {
            log.warn(
                    "Cache '{}' has a maxLocalBytes of {}, and all caches of this node share {}. Raise localBudget to give"
                            + " it more.",
                    cache,
                    cap,
                    maxBytes);
        }
        EvictionPolicy[] policies = cap < maxBytes
                ? new EvictionPolicy[] {policy, new EvictionPolicy(cap, evicted::add)}
                : new EvictionPolicy[] {policy};
        return new CopyStore<>(this, Math.min(cap, maxBytes), policies, weigher, touches, sweeper, redisKeyOf);
    }

    public long maxBytes() {
        return maxBytes;
    }

    public long bytes() {
        return bytes.sum();
    }

    void charge(long moreBytes) {
        bytes.add(moreBytes);
    }

    /** Takes the copies that a policy has given up out of their stores. The caller holds no lock. */
    void finishEvictions() {
        for (Resident resident = evicted.poll(); resident != null; resident = evicted.poll()) {
            resident.store.evict(resident);
        }
    }

    /** For a hit, which must not wait for a store's lock. */
    void finishEvictionsSoon() {
        if (!evicted.isEmpty()) {
            sweeper.execute(this::finishEvictions);
        }
    }
}

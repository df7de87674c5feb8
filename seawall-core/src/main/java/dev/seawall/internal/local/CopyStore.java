package dev.seawall.internal.local;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One cache's copies by identity, within the node's {@link LocalBudget}. A read is one lookup in a plain map. A change takes
 * this object's lock, and tells the eviction policies after it has let go.
 */
public final class CopyStore<V> {
    /** A larger template would push out too many other values, so its value is decoded for each caller. */
    private static final int TEMPLATE_SHARE = 4;

    /** A map never gives its table back, so one that has fallen to this share of its peak is built anew. */
    private static final int SHRINK_SHARE = 8;

    private static final int SMALLEST_PEAK_TO_SHRINK = 64;

    private final LocalBudget budget;
    private final long maxBytes;
    private final EvictionPolicy[] policies;
    private final Weigher weigher;
    private final Touches touches;
    private final Executor sweeper;
    private final Function<Object, String> redisKeyOf;

    private volatile Map<Object, Copy<V>> copies = new ConcurrentHashMap<>();
    private int peakSize;
    private long bytes;

    CopyStore(
            LocalBudget budget,
            long maxBytes,
            EvictionPolicy[] policies,
            Weigher weigher,
            Touches touches,
            Executor sweeper,
            Function<Object, String> redisKeyOf) {
        this.budget = budget;
        this.maxBytes = maxBytes;
        this.policies = policies;
        this.weigher = weigher;
        this.touches = touches;
        this.sweeper = sweeper;
        this.redisKeyOf = redisKeyOf;
    }

    @Nullable
    Copy<V> get(Object identity) {
        return copies.get(identity);
    }

    /** Keeps a copy if the condition holds of the one that is there. No removal can come between the two. */
    boolean putIf(Object identity, Copy<V> copy, long now, Predicate<@Nullable Copy<V>> condition) {
        touches.noteRead(copy.generations());
        if (maxBytes == 0) {
            return false;
        }
        Resident resident = new Resident(this, identity, copy, now);
        long weight = Weigher.of(copy) + Weigher.ofKey(identity, policies.length) + weigher.holdTags(resident);
        boolean kept;
        Resident leaving = resident;
        synchronized (this) {
            Copy<V> old = copies.get(identity);
            kept = condition.test(old);
            if (kept) {
                leaving = old == null ? null : discharge(old);
                copy.resident = resident;
                setWeight(resident, weight);
                copies.put(identity, copy);
                peakSize = Math.max(peakSize, copies.size());
            }
        }
        if (leaving != null) {
            release(leaving);
        }
        if (kept) {
            admit(resident);
        }
        budget.finishEvictions();
        return kept;
    }

    /** Puts a copy in the place of that very other one. With the same value and tags it keeps the other's rank. */
    @SuppressWarnings("ReferenceEquality")
    boolean replace(Object identity, Copy<V> old, Copy<V> copy, long now) {
        Resident resident = old.resident;
        if (resident == null) {
            return false;
        }
        if (!copy.hasContentOf(old) || copy.generations() != old.generations()) {
            return putIf(identity, copy, now, present -> present == old);
        }
        synchronized (this) {
            if (copies.get(identity) != old) {
                return false;
            }
            copy.resident = resident;
            setWeight(resident, resident.weight + Weigher.of(copy) - Weigher.of(old));
            copies.put(identity, copy);
        }
        reweigh(resident);
        return true;
    }

    void removeIf(Object identity, Predicate<Copy<V>> condition) {
        Resident removed = take(identity, condition);
        if (removed != null) {
            release(removed);
            budget.finishEvictions();
        }
    }

    /** Removes copies in the background. */
    void sweep(Predicate<Copy<V>> condition) {
        if (!copies.isEmpty()) {
            sweeper.execute(() -> copies.keySet().forEach(identity -> removeIf(identity, condition)));
        }
    }

    /** Tells the policies of a hit, and through {@link Touches} that of Redis. Only a copy's first can take a lock. */
    void noteHit(Copy<V> copy, long now) {
        Resident resident = requireNonNull(copy.resident);
        long templateBytes = copy.makeTemplate(maxBytes / TEMPLATE_SHARE);
        if (templateBytes > 0) {
            grow(resident, templateBytes);
        }
        for (EvictionPolicy policy : policies) {
            policy.noteHit(resident);
        }
        budget.finishEvictionsSoon();
        touches.noteHit(resident, now);
    }

    /** Returns the key in Redis that a resident's copy rests on, or null if there is none by now. */
    @Nullable
    String redisKeyOf(Resident resident) {
        Copy<V> copy = get(resident.identity);
        return copy != null && copy.isFromRedis() && !copy.isRevoked() ? redisKeyOf.apply(resident.identity) : null;
    }

    long size() {
        return copies.size();
    }

    synchronized long bytes() {
        return bytes;
    }

    void evict(Resident resident) {
        if (take(resident.identity, copy -> copy.resident == resident) != null) {
            release(resident);
        }
    }

    private synchronized @Nullable Resident take(Object identity, Predicate<Copy<V>> condition) {
        Copy<V> copy = copies.get(identity);
        if (copy == null || !condition.test(copy)) {
            return null;
        }
        copies.remove(identity);
        if (peakSize >= SMALLEST_PEAK_TO_SHRINK && copies.size() < peakSize / SHRINK_SHARE) {
            copies = new ConcurrentHashMap<>(copies);
            peakSize = copies.size();
        }
        return discharge(copy);
    }

    private Resident discharge(Copy<V> copy) {
        Resident resident = requireNonNull(copy.resident);
        resident.isRemoved = true;
        charge(-resident.weight);
        return resident;
    }

    private void grow(Resident resident, long moreBytes) {
        synchronized (this) {
            if (!resident.isRemoved) {
                setWeight(resident, resident.weight + moreBytes);
            }
        }
        reweigh(resident);
    }

    private void setWeight(Resident resident, long weight) {
        int bounded = (int) Math.min(Integer.MAX_VALUE, weight);
        charge((long) bounded - resident.weight);
        resident.weight = bounded;
    }

    private void charge(long moreBytes) {
        bytes += moreBytes;
        budget.charge(moreBytes);
    }

    private void admit(Resident resident) {
        int weight = resident.weight;
        for (EvictionPolicy policy : policies) {
            policy.add(resident);
        }
        // Another thread may have told the policies of a change before they knew the resident.
        if (resident.isRemoved) {
            removeFromPolicies(resident);
        } else if (resident.weight != weight) {
            reweigh(resident);
        }
    }

    private void reweigh(Resident resident) {
        for (EvictionPolicy policy : policies) {
            policy.reweigh(resident);
        }
        budget.finishEvictions();
    }

    private void release(Resident resident) {
        weigher.releaseTags(resident);
        removeFromPolicies(resident);
    }

    private void removeFromPolicies(Resident resident) {
        for (EvictionPolicy policy : policies) {
            policy.remove(resident);
        }
    }
}

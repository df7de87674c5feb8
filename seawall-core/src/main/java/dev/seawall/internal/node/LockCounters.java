package dev.seawall.internal.node;

import dev.seawall.internal.lock.LockHandle;
import dev.seawall.internal.runtime.Clock;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts how one node's requests for locks have ended. */
public final class LockCounters {
    private final Clock clock;
    private final LongAdder acquired = new LongAdder();
    private final LongAdder notAcquired = new LongAdder();
    private final LongAdder waitNanos = new LongAdder();
    private final LongAdder lost = new LongAdder();

    LockCounters(Clock clock) {
        this.clock = clock;
    }

    /** Returns the instant to pass to {@link #ended}. */
    public long begin() {
        return clock.now();
    }

    /** The handle is null if the wait ended without the lock. */
    public void ended(long begunAt, @Nullable LockHandle handle) {
        waitNanos.add(clock.now() - begunAt);
        if (handle == null) {
            notAcquired.increment();
        } else {
            acquired.increment();
            handle.countLosses(lost);
        }
    }

    public long acquired() {
        return acquired.sum();
    }

    public long notAcquired() {
        return notAcquired.sum();
    }

    public long waitNanos() {
        return waitNanos.sum();
    }

    public long lost() {
        return lost.sum();
    }
}

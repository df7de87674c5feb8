package dev.seawall.internal.cache;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The calls of one cache's loaders that have begun and not ended. A database that hangs shows in no other count, since those
 * rise only when a load ends.
 */
public final class UnfinishedLoads {
    private static final long LEAST_PATIENCE = Duration.ofSeconds(3).toNanos();
    private static final int PATIENCE_IN_USUAL_LOADS = 4;
    private static final int SMOOTHING = 8;

    private final Set<Load> loads = ConcurrentHashMap.newKeySet();
    private final Clock clock;

    /** A moving mean of the loads that succeeded, or 0 before the first. A race only loses one of them. */
    private volatile long usualNanos;

    public UnfinishedLoads(Clock clock) {
        this.clock = clock;
    }

    /** One call of a loader. */
    public final class Load {
        private final long beganAt;
        private final long overdueAt;

        private Load(long beganAt, long overdueAt) {
            this.beganAt = beganAt;
            this.overdueAt = overdueAt;
        }

        public void end(long tookNanos, boolean succeeded) {
            loads.remove(this);
            long usual = usualNanos;
            if (succeeded) {
                usualNanos = usual == 0 ? tookNanos : usual + (tookNanos - usual) / SMOOTHING;
            }
        }
    }

    /** A load is overdue once it has taken far longer than is usual in its cache, or than others wait for it. */
    public Load begin(long now, Duration maxLoadTime) {
        long patience = Math.min(PATIENCE_IN_USUAL_LOADS * usualNanos, maxLoadTime.toNanos());
        Load load = new Load(now, now + Math.max(LEAST_PATIENCE, patience));
        loads.add(load);
        return load;
    }

    public int overdue() {
        long now = clock.now();
        return (int) loads.stream().filter(load -> load.overdueAt < now).count();
    }

    public Duration oldestAge() {
        long now = clock.now();
        return Duration.ofNanos(
                loads.stream().mapToLong(load -> now - load.beganAt).reduce(0, Math::max));
    }
}

package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import org.jspecify.annotations.Nullable;

/** What Redis had to say about a key. */
public sealed interface Probe<V> {
    /** A value that answers the read, with an instance for the caller. */
    record Hit<V>(Copy<V> copy, Answer<V> answer) implements Probe<V> {}

    /** Another load holds the lease, until {@code leaseEndsAt} unless it renews it. */
    record Busy<V>(
            long leaseToken, long leaseEndsAt, @Nullable Watch watch) implements Probe<V> {}

    /**
     * No value. The caller may load, and may fill if it has a lease.
     *
     * @param watch reports the end of an open write
     * @param markedAt when that write last marked the key, or {@link Clock#NEVER}
     * @param replacesValue whether there is a value after all, which is due for a reload
     */
    record Missing<V>(@Nullable Lease lease, @Nullable Watch watch, long markedAt, boolean replacesValue)
            implements Probe<V> {
        static <V> Missing<V> unleased() {
            return new Missing<>(null, null, Clock.NEVER, false);
        }
    }

    /** Redis cannot be asked, or cannot be believed. */
    record Outage<V>() implements Probe<V> {}

    /** The filter, the kill switch or the caller's own write made the question pointless. */
    record NotAsked<V>() implements Probe<V> {}
}

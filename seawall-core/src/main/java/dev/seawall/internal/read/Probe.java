package dev.seawall.internal.read;

import dev.seawall.internal.local.Copy;
import dev.seawall.internal.protocol.Lease;
import dev.seawall.internal.redis.Watch;
import org.jspecify.annotations.Nullable;

/** What Redis had to say about a key. */
sealed interface Probe<V> {
    /** A current value, with an instance for the caller. */
    record Hit<V>(Copy<V> copy, @Nullable V value) implements Probe<V> {}

    /** Another load holds the lease, until {@code leaseEndsAt} unless it renews it. */
    record Busy<V>(
            long leaseToken, long leaseEndsAt, @Nullable Watch watch) implements Probe<V> {}

    /** No value. The caller may load, and may fill if it has a lease. The watch reports the end of an open write. */
    record Missing<V>(@Nullable Lease lease, @Nullable Watch watch) implements Probe<V> {}

    /** Redis cannot be asked, or cannot be believed. */
    record Outage<V>() implements Probe<V> {}
}

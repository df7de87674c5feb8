package dev.seawall.internal.audit;

import dev.seawall.internal.local.Copy;
import org.jspecify.annotations.Nullable;

/**
 * What the cache would have answered for a key at some instant.
 *
 * @param localOnly the local copy that the value is from, if Redis held another
 */
record Sample<V>(
        @Nullable V value,
        Stamp stamp,
        long seenAt,
        @Nullable Copy<V> localOnly) {
    /** Tells one fill of a key from every other, also from a later one of the same value. */
    record Stamp(int generation, long deadline, int payloadHash) {}

    Sample<V> overlaidBy(Copy<V> copy) {
        return new Sample<>(copy.value(), stamp, seenAt, copy);
    }
}

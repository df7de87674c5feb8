package dev.seawall.internal.cache;

import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * How a cache is checked against its loader.
 *
 * @param samplesPerSecond zero if the auditor is off
 * @param same null to compare the data that the codec stores
 * @param startsInShadow whether the cache is in shadow until its mode is set
 */
public record Audit<V>(
        double samplesPerSecond, @Nullable BiPredicate<? super V, ? super V> same, boolean startsInShadow) {
    public boolean samplesHits() {
        return samplesPerSecond > 0;
    }
}

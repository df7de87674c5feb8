package dev.seawall.spring.internal.diagnosis;

import org.jspecify.annotations.Nullable;

/**
 * Events a second. The first five say where reads were answered, and add up to all reads.
 *
 * @param database reads that missed and were not shed; several may share one load
 * @param loads calls of a loader that began, also in the background
 * @param successes loads that returned
 * @param failures loads that threw
 * @param loadMillis the mean time of the loads that ended, or null if none did
 */
public record Rates(
        double memory,
        double redis,
        double filter,
        double database,
        double shed,
        double loads,
        double successes,
        double failures,
        @Nullable Double loadMillis) {

    public double cached() {
        return memory + redis + filter;
    }

    public double reads() {
        return cached() + database + shed;
    }
}

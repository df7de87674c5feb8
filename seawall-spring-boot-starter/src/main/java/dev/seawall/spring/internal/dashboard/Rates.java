package dev.seawall.spring.internal.dashboard;

/**
 * Events a second. The first five say where reads were answered, and add up to all reads.
 *
 * @param database reads that missed and were not shed; several may share one load
 * @param loads calls of a loader, also in the background
 * @param failures loads that threw
 * @param loadMillis the mean time of a load
 */
public record Rates(
        double memory,
        double redis,
        double filter,
        double database,
        double shed,
        double loads,
        double failures,
        double loadMillis) {

    double cached() {
        return memory + redis + filter;
    }

    double reads() {
        return cached() + database + shed;
    }
}

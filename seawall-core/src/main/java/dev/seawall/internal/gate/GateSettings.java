package dev.seawall.internal.gate;

/**
 * The limits that the user set.
 *
 * @param maxConcurrentLoads the hard cap on loads that run at once, or 0 if not set
 * @param loadsPerSecond the rate limit, or 0 for none
 * @param rateIsForFleet whether the live nodes share the rate, rather than each having all of it
 * @param capOption the option that sets the cap, for messages
 */
public record GateSettings(int maxConcurrentLoads, double loadsPerSecond, boolean rateIsForFleet, String capOption) {
    /** The settings of a node's shared gate. */
    public GateSettings(int maxConcurrentLoads, double loadsPerSecond, boolean rateIsForFleet) {
        this(maxConcurrentLoads, loadsPerSecond, rateIsForFleet, "maxConcurrentLoads");
    }

    public GateSettings {
        if (maxConcurrentLoads < 0) {
            throw new IllegalArgumentException("maxConcurrentLoads must be positive, but is " + maxConcurrentLoads);
        }
        if (loadsPerSecond < 0 || !Double.isFinite(loadsPerSecond)) {
            throw new IllegalArgumentException(
                    rateOption(rateIsForFleet) + " must be positive and finite, but is " + loadsPerSecond);
        }
    }

    static String rateOption(boolean forFleet) {
        return forFleet ? "maxFleetLoadsPerSecond" : "maxLoadsPerSecond";
    }
}

package dev.seawall.bench.report;

import org.jspecify.annotations.Nullable;

/**
 * A bound that Seawall aims at, and the figure that it reached: NaN if the run left out what that needs.
 *
 * @param ratio the comparison that the figure is the median of, if it is one
 */
public record Target(
        String what,
        double figure,
        boolean isCeiling,
        double bound,
        @Nullable Ratio ratio) {
    public static Target atMost(double bound, String what, double figure) {
        return new Target(what, figure, true, bound, null);
    }

    public static Target atMost(double bound, String what, Ratio ratio) {
        return new Target(what, ratio.value().median(), true, bound, ratio);
    }

    public static Target atLeast(double bound, String what, Ratio ratio) {
        return new Target(what, ratio.value().median(), false, bound, ratio);
    }

    public boolean isMeasured() {
        return !Double.isNaN(figure);
    }

    /** A target that asks for a lead is not met by a tie, whatever the medians say. */
    public boolean isMet() {
        boolean asksForALead = isCeiling ? bound < 1 : bound > 1;
        return isWithinBound() && !(asksForALead && ratio != null && ratio.standing() == Ratio.Standing.TIE);
    }

    /** A negative figure is a disturbed measurement, and proves nothing. */
    boolean isWithinBound() {
        return figure >= 0 && (isCeiling ? figure <= bound : figure >= bound);
    }
}

package dev.seawall.bench.report;

/** A bound that Seawall aims at, and the figure that it reached: NaN if the run left out what that needs. */
public record Target(String what, double figure, boolean isCeiling, double bound) {
    public static Target atMost(double bound, String what, double figure) {
        return new Target(what, figure, true, bound);
    }

    public static Target atLeast(double bound, String what, double figure) {
        return new Target(what, figure, false, bound);
    }

    public boolean isMeasured() {
        return !Double.isNaN(figure);
    }

    /** A negative figure is a disturbed measurement, and proves nothing. */
    public boolean isMet() {
        return figure >= 0 && (isCeiling ? figure <= bound : figure >= bound);
    }
}

package dev.seawall.bench.report;

/**
 * Seawall's figure over another contender's. The range sets Seawall's worst round against the best round of any of
 * the others, and the reverse, so it includes 1 exactly if the ranges overlap.
 */
public record Ratio(Spread value, boolean moreIsBetter) {
    static final Ratio UNMEASURED = new Ratio(new Spread(Double.NaN, Double.NaN, Double.NaN), true);

    public enum Standing {
        AHEAD,
        TIE,
        BEHIND
    }

    public Standing standing() {
        if (value.min() <= 1 && value.max() >= 1) {
            return Standing.TIE;
        }
        return (value.min() > 1) == moreIsBetter ? Standing.AHEAD : Standing.BEHIND;
    }
}

package dev.seawall.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import org.apache.commons.math3.stat.StatUtils;

/** One figure over all rounds. */
public record Spread(double median, double min, double max) {
    public static Spread of(List<Double> samples) {
        double[] values = samples.stream().mapToDouble(Double::doubleValue).toArray();
        return new Spread(StatUtils.percentile(values, 50), StatUtils.min(values), StatUtils.max(values));
    }

    /** Three significant digits, and no more than two decimals. */
    public static String format(double value) {
        if (Double.isNaN(value)) {
            return "?";
        }
        if (Double.isInfinite(value)) {
            return "∞";
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return new DecimalFormat("#,##0.##", DecimalFormatSymbols.getInstance(Locale.ROOT)).format(rounded);
    }

    @Override
    public String toString() {
        return format(median) + (format(min).equals(format(max)) ? "" : " (" + format(min) + "–" + format(max) + ")");
    }
}

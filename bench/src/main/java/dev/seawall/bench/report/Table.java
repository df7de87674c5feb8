package dev.seawall.bench.report;

import dev.seawall.bench.contender.Contender;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;

/** The samples of one scenario, by row and metric. */
public final class Table {
    /** Code counts as warm once the JIT compiler is busy for less of a round than this. */
    public static final double SETTLED_COMPILING_PERCENT = 15;

    private final Map<String, Map<Metric, List<Double>>> rows = new LinkedHashMap<>();
    private final List<String> repeats = new ArrayList<>();

    public void add(String row, Map<Metric, Double> sample) {
        Map<Metric, List<Double>> cells = rows.computeIfAbsent(row, any -> new EnumMap<>(Metric.class));
        sample.forEach((metric, value) ->
                cells.computeIfAbsent(metric, any -> new ArrayList<>()).add(value));
    }

    /** Notes a round that failed its check, and left no sample. */
    public void noteRepeat(String row) {
        repeats.add(row);
    }

    List<String> repeats() {
        return List.copyOf(repeats);
    }

    /** The rows that were measured before their code was compiled, and so look slower than they are. */
    List<String> coldRows() {
        return rows().stream()
                .filter(row -> median(row, Metric.COMPILING) >= SETTLED_COMPILING_PERCENT)
                .toList();
    }

    public List<String> rows() {
        return List.copyOf(rows.keySet());
    }

    public List<Metric> metrics() {
        return rows.values().stream()
                .flatMap(cells -> cells.keySet().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public Optional<Spread> cell(String row, Metric metric) {
        return Optional.ofNullable(rows.getOrDefault(row, Map.of()).get(metric)).map(Spread::of);
    }

    /** NaN if it was not measured, which carries through to whatever is computed from it. */
    public double median(String row, Metric metric) {
        return cell(row, metric).map(Spread::median).orElse(Double.NaN);
    }

    public double median(Contender contender, Metric metric) {
        return median(contender.label(), metric);
    }

    /** The one with the best median, of those that were measured. */
    public Optional<Contender> best(Metric metric, Set<Contender> among) {
        return among.stream()
                .filter(contender -> cell(contender.label(), metric).isPresent())
                .min(Comparator.comparingDouble(
                        contender -> (metric.moreIsBetter() ? -1 : 1) * median(contender, metric)));
    }

    /** Seawall's figure over the best of the others. */
    public Ratio overBest(Metric metric, Set<Contender> others) {
        Optional<Spread> seawall = cell(Contender.SEAWALL.label(), metric);
        List<Spread> cells = others.stream()
                .flatMap(other -> cell(other.label(), metric).stream())
                .toList();
        if (seawall.isEmpty() || cells.isEmpty()) {
            return Ratio.UNMEASURED;
        }
        DoubleBinaryOperator better = metric.moreIsBetter() ? Math::max : Math::min;
        ToDoubleFunction<ToDoubleFunction<Spread>> best =
                part -> cells.stream().mapToDouble(part).reduce(better).orElseThrow();
        return new Ratio(
                new Spread(
                        seawall.get().median() / best.applyAsDouble(Spread::median),
                        seawall.get().min() / best.applyAsDouble(Spread::max),
                        seawall.get().max() / best.applyAsDouble(Spread::min)),
                metric.moreIsBetter());
    }

    /** How many times one row's median is another's. */
    public double ratio(Metric metric, String row, String base) {
        return median(row, metric) / median(base, metric);
    }
}

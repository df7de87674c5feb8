package dev.seawall.bench.report;

import dev.seawall.bench.contender.Contender;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.DoubleStream;

/** The samples of one scenario, by row and metric. */
public final class Table {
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

    /** Seawall's median over the highest median of the others. */
    public double overHighest(Metric metric, Set<Contender> others) {
        return median(Contender.SEAWALL, metric) / medians(metric, others).max().orElse(Double.NaN);
    }

    /** Seawall's median over the lowest median of the others. */
    public double overLowest(Metric metric, Set<Contender> others) {
        return median(Contender.SEAWALL, metric) / medians(metric, others).min().orElse(Double.NaN);
    }

    private DoubleStream medians(Metric metric, Set<Contender> contenders) {
        return contenders.stream()
                .mapToDouble(contender -> median(contender, metric))
                .filter(median -> !Double.isNaN(median));
    }

    /** How many times one row's median is another's. */
    public double ratio(Metric metric, String row, String base) {
        return median(row, metric) / median(base, metric);
    }
}

package dev.seawall.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tables that read well both rendered and in a terminal. */
public final class Markdown {
    private Markdown() {}

    public static String result(Result result) {
        return figures(result.table())
                + listing("Rounds that were repeated", result.table().repeats())
                + listing(
                        "Still being compiled, and so too slow here",
                        result.table().coldRows())
                + (result.remark().isEmpty() ? "" : "\n" + result.remark().strip() + "\n");
    }

    private static String listing(String heading, List<String> rows) {
        return rows.isEmpty() ? "" : "\n" + heading + ": " + String.join("; ", rows) + ".\n";
    }

    /** Shows the range of the first metric, and only the medians of most others. */
    private static String figures(Table table) {
        List<Metric> metrics = table.metrics();
        List<List<String>> lines = new ArrayList<>();
        lines.add(Stream.concat(Stream.of(""), metrics.stream().map(Metric::heading))
                .toList());
        for (String row : table.rows()) {
            List<String> line = new ArrayList<>(List.of(row));
            for (Metric metric : metrics) {
                line.add(table.cell(row, metric)
                        .map(cell -> metric == metrics.get(0) || metric.showsRange()
                                ? cell.toString()
                                : Spread.format(cell.median()))
                        .orElse(""));
            }
            lines.add(line);
        }
        return table(lines, 1);
    }

    public static String targets(Map<String, Result> results) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("Work", "Seawall's figure", "Target", "Measured", "Met", "Lead"));
        results.forEach((title, result) -> result.targets()
                .forEach(target -> lines.add(List.of(
                        title,
                        target.what(),
                        (target.isCeiling() ? "≤ " : "≥ ") + Spread.format(target.bound()),
                        figureOf(target),
                        target.isMet() ? "yes" : "**no**",
                        leadOf(target.ratio())))));
        return lines.size() == 1 ? "" : table(lines, 2);
    }

    /** Rounding must not make a miss look like the bound itself. */
    private static String figureOf(Target target) {
        String median = Spread.format(target.figure());
        String figure = target.ratio() == null ? median : target.ratio().value().toString();
        if (target.isWithinBound() || !median.equals(Spread.format(target.bound()))) {
            return figure;
        }
        return (target.isCeiling() ? "just over " : "just under ") + figure;
    }

    private static String leadOf(@Nullable Ratio ratio) {
        if (ratio == null) {
            return "";
        }
        return switch (ratio.standing()) {
            case AHEAD -> "ahead";
            case TIE -> "ranges overlap";
            case BEHIND -> "behind";
        };
    }

    /** The first line is the heading. Columns after the {@code textColumns} are set flush right. */
    public static String table(List<List<String>> lines, int textColumns) {
        int[] widths = IntStream.range(0, lines.get(0).size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .reduce(3, Math::max))
                .toArray();
        List<List<String>> ruled = new ArrayList<>(lines);
        ruled.add(
                1,
                IntStream.range(0, widths.length)
                        .mapToObj(column -> "-".repeat(widths[column] - 1) + (column < textColumns ? "-" : ":"))
                        .toList());
        StringBuilder text = new StringBuilder();
        for (List<String> line : ruled) {
            for (int column = 0; column < widths.length; column++) {
                String cell = line.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                text.append("| ")
                        .append(column < textColumns ? cell + padding : padding + cell)
                        .append(' ');
            }
            text.append("|\n");
        }
        return text.toString();
    }
}

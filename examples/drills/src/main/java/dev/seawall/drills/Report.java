package dev.seawall.drills;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The table of results. */
final class Report {
    private static final String ROW = "  %-11s %7s %8s %7s %8s %7s %9s %7s %8s %8s%n";
    private static final String TOTAL_ROW = "  %-11s %7s %12s %13s %10s %8s%n";
    private static final String LEGEND = """
            at once:     the most queries that ran or waited for one of the %d connections at one time
            stale read:  it began after a write had returned, and missed it. By default Seawall allows that for 1 s
            turned away: shed, timed out, or answered with the fallback
            The baseline has jitter, cached absence, one query per key and node, double delete, retries and a rate limit.
            It warms up in bulk, and has no key filter and no refresh ahead.
            examples/drills/README.md has the method.
            """;

    private final StringBuilder rows = new StringBuilder();
    private final StringBuilder totals = new StringBuilder();

    void add(Drill drill, Map<Contender, Result> results) {
        if (results.values().stream().allMatch(result -> result.total() != null)) {
            addTotals(drill, results);
        } else {
            addReads(drill, results);
        }
    }

    private void addTotals(Drill drill, Map<Contender, Result> results) {
        totals.append(format("%s: %s%n", drill.name(), drill.description()));
        results.forEach((contender, result) -> totals.append(format(
                TOTAL_ROW,
                contender == Contender.SEAWALL ? contender.label() : "read, write",
                count(result.reads()),
                count(requireNonNull(result.total()).right()),
                count(result.total().actual()),
                millis(result.medianLatency()),
                millis(result.p99Latency()))));
    }

    private void addReads(Drill drill, Map<Contender, Result> results) {
        rows.append(format("%s: %s%n", drill.name(), drill.description()));
        results.forEach((contender, result) -> rows.append(format(
                ROW,
                contender.label(),
                count(result.reads()),
                count(result.queries()),
                count(Math.round(result.queriesPerSecond())),
                count(result.peakQueries()),
                count(result.staleReads()),
                result.staleReads() == 0 ? "-" : millis(result.longestStale()),
                count(result.turnedAway()),
                millis(result.medianLatency()),
                millis(result.p99Latency()))));
    }

    String text() {
        return Stream.of(rows.isEmpty() ? "" : textOfReads(), totals.isEmpty() ? "" : textOfTotals())
                .filter(table -> !table.isEmpty())
                .collect(joining(System.lineSeparator()));
    }

    private String textOfTotals() {
        return format(TOTAL_ROW, "", "calls", "right total", "actual total", "median ms", "p99 ms") + totals;
    }

    private String textOfReads() {
        return format(ROW, "", "", "database", "queries", "queries", "stale", "stale for", "turned", "median", "p99")
                + format(ROW, "", "reads", "queries", "per s", "at once", "reads", "ms", "away", "ms", "ms")
                + rows
                + System.lineSeparator()
                + format(LEGEND, Database.CONNECTIONS);
    }

    private static String count(long count) {
        return format("%,d", count);
    }

    private static String millis(Duration time) {
        double millis = (double) time.toNanos() / 1e6;
        return format(millis < 1 ? "%.3f" : millis < 100 ? "%.1f" : "%,.0f", millis);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}

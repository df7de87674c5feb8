package dev.seawall.bench;

import static java.util.Objects.requireNonNull;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.report.BarChart;
import dev.seawall.bench.report.BarChart.Bar;
import dev.seawall.bench.report.BarChart.Panel;
import dev.seawall.bench.report.BarChart.Role;
import dev.seawall.bench.report.Machine;
import dev.seawall.bench.report.Markdown;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Page;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Spread;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.scenario.Scenario;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Lays out the results of one run for the performance page. */
record Report(String command, Duration time, Map<Scenario, Result> results) {
    private static final List<Scenario> LOCAL = List.of(
            Scenario.LOCAL_HIT,
            Scenario.LOCAL_ONE_KEY,
            Scenario.LOCAL_MUTABLE,
            Scenario.LOCAL_LOOP,
            Scenario.LOCAL_CACHEABLE,
            Scenario.LOCAL_THREE_ARGUMENTS);
    private static final List<Scenario> NETWORK = List.of(
            Scenario.REDIS_HIT,
            Scenario.REDIS_HIT_ALONE,
            Scenario.COLD_MISS,
            Scenario.STAMPEDE,
            Scenario.SERVICE,
            Scenario.SERVICE_FEW_WRITES,
            Scenario.MEMORY,
            Scenario.LOCK,
            Scenario.LOCK_CONTENDED);
    private static final String LEGEND = "Medians, with the range of the rounds. Pale bars are floors.";

    static String sectionOf(Set<Scenario> scenarios) {
        return scenarios.contains(Scenario.SOAK) ? "soak" : "results";
    }

    String targets() {
        Map<String, Result> byTitle = new LinkedHashMap<>();
        results.forEach((scenario, result) -> byTitle.put(scenario.title(), result));
        return Markdown.targets(byTitle);
    }

    void writeTo(Page page) {
        List<String> blocks = new ArrayList<>();
        blocks.add(String.format(
                Locale.ROOT,
                "From `%s`, which took %d min %d s on %s.\n%s.\n",
                command,
                time.toMinutes(),
                time.toSecondsPart(),
                Machine.hardware(),
                Machine.software()));
        if (results.containsKey(Scenario.SOAK)) {
            blocks.add(Markdown.result(results.get(Scenario.SOAK)));
            blocks.add(targets());
        } else {
            blocks.add(page.addChart(
                    "headline",
                    "Seawall beside each peer at its better setting",
                    BarChart.svg(
                            headline(),
                            "Seawall on its defaults, and each peer at the better of two settings. Pale bars are floors. "
                                    + Machine.hardware() + ".")));
            blocks.add("### Targets\n");
            blocks.add(targets());
            blocks.add(page.addChart(
                    "local",
                    "Local hits",
                    BarChart.svg(LOCAL.stream().map(this::panel).toList(), LEGEND)));
            blocks.add(page.addChart(
                    "network",
                    "Work that reaches Redis",
                    BarChart.svg(NETWORK.stream().map(this::panel).toList(), LEGEND)));
            results.forEach(
                    (scenario, result) -> blocks.add("### " + scenario.title() + "\n\n" + Markdown.result(result)));
        }
        page.replaceSection(String.join("\n", blocks));
    }

    private List<Panel> headline() {
        return Stream.of(
                        panel(Scenario.LOCAL_HIT),
                        panel(Scenario.MEMORY),
                        panel(Scenario.REDIS_HIT),
                        panel(Scenario.COLD_MISS),
                        panel(Scenario.SERVICE),
                        panel("Old data in that service", tableOf(Scenario.SERVICE), Metric.STALE),
                        panel(Scenario.SERVICE_FEW_WRITES),
                        panel("Old data in that service", tableOf(Scenario.SERVICE_FEW_WRITES), Metric.STALE))
                .map(Report::withBetterSettings)
                .toList();
    }

    private Table tableOf(Scenario scenario) {
        return requireNonNull(results.get(scenario)).table();
    }

    private Panel panel(Scenario scenario) {
        Table table = tableOf(scenario);
        return panel(scenario.title().replace("`", ""), table, table.metrics().get(0));
    }

    /** The best bar comes first. */
    private static Panel panel(String title, Table table, Metric metric) {
        boolean moreIsBetter = metric.moreIsBetter();
        Comparator<Bar> rising = Comparator.comparingDouble(bar -> bar.value().median());
        List<Bar> bars = Stream.of(Contender.values())
                .flatMap(contender -> table
                        .cell(contender.label(), metric)
                        .map(value -> new Bar(contender.label(), roleOf(contender), value, loadsOf(contender, table)))
                        .stream())
                .sorted(moreIsBetter ? rising.reversed() : rising)
                .toList();
        String unit = metric.heading() + (moreIsBetter ? "; more is better" : "; less is better");
        return new Panel(title, unit, bars);
    }

    /** A quick answer to a cold key is worth little if every caller loaded it. */
    private static String loadsOf(Contender contender, Table table) {
        return table.cell(contender.label(), Metric.LOADS)
                .map(loads -> ", " + Spread.format(loads.median()) + (loads.median() == 1 ? " load" : " loads"))
                .orElse("");
    }

    private static Role roleOf(Contender contender) {
        if (contender == Contender.SEAWALL) {
            return Role.SEAWALL;
        }
        return Contender.peers().contains(contender) ? Role.PEER : Role.FLOOR;
    }

    private static Panel withBetterSettings(Panel panel) {
        Map<String, Bar> best = new LinkedHashMap<>();
        for (Bar bar : panel.bars()) {
            best.computeIfAbsent(
                    bar.label().replace(", tuned", ""), peer -> new Bar(peer, bar.role(), bar.value(), bar.note()));
        }
        return new Panel(panel.title(), panel.unit(), List.copyOf(best.values()));
    }
}

package dev.seawall.cli.doctor;

import dev.seawall.cli.output.Exit;
import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
import dev.seawall.internal.redis.Deployment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The findings on a deployment, the most severe first. */
public record Diagnosis(
        boolean passed, Deployment.Kind topology, List<String> primaries, List<String> replicas, List<Finding> findings)
        implements Report {

    static Diagnosis of(
            Deployment.Kind topology,
            List<String> primaries,
            List<String> replicas,
            List<Finding> all,
            boolean strict) {
        Map<Finding, List<String>> serversOf = new LinkedHashMap<>();
        all.forEach(finding -> serversOf
                .computeIfAbsent(finding.on(List.of()), same -> new ArrayList<>())
                .addAll(finding.servers()));
        List<Finding> merged = serversOf.entrySet().stream()
                .map(entry -> entry.getKey().on(entry.getValue()))
                .sorted(Comparator.comparing(Finding::level).reversed())
                .toList();
        Finding.Level failing = strict ? Finding.Level.WARN : Finding.Level.FAIL;
        boolean passed = merged.stream().allMatch(finding -> finding.level().compareTo(failing) < 0);
        return new Diagnosis(passed, topology, primaries, replicas, merged);
    }

    @Override
    public void print(Printer out) {
        out.line(
                switch (topology) {
                    case STANDALONE -> "Standalone Redis at " + primaries.get(0);
                    case SENTINEL ->
                        "Redis under Sentinel: the primary at " + primaries.get(0) + ", and "
                                + Formats.count(replicas.size(), "replica");
                    case CLUSTER ->
                        "Redis Cluster: " + Formats.count(primaries.size(), "primary", "primaries") + " and "
                                + Formats.count(replicas.size(), "replica");
                });
        out.line("");
        for (Finding finding : findings) {
            String label = "%-8s %-12s ".formatted(Formats.of(finding.level()), finding.check());
            String indent = " ".repeat(label.length());
            out.hanging(label, finding.summary());
            String fix = finding.fix();
            if (fix != null) {
                if (topology != Deployment.Kind.STANDALONE && !finding.servers().isEmpty()) {
                    out.hanging(indent + "On:  ", String.join(", ", finding.servers()));
                }
                out.hanging(indent + "Fix: ", fix);
            }
        }
        out.line("");
        out.line((passed ? "Passed: " : "Failed: ")
                + Formats.count(count(Finding.Level.FAIL), "failure") + ", "
                + Formats.count(count(Finding.Level.WARN), "warning") + ", "
                + count(Finding.Level.UNKNOWN) + " not checked.");
    }

    private long count(Finding.Level level) {
        return findings.stream().filter(finding -> finding.level() == level).count();
    }

    @Override
    public int exitCode() {
        return passed ? Exit.OK : Exit.FINDINGS;
    }
}

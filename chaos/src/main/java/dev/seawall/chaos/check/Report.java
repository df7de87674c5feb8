package dev.seawall.chaos.check;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toList;

import dev.seawall.chaos.history.Event.Added;
import dev.seawall.chaos.history.Event.Audited;
import dev.seawall.chaos.history.Event.Begun;
import dev.seawall.chaos.history.Event.Ended;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.FoundHidden;
import dev.seawall.chaos.history.Event.Held;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Rebuilt;
import dev.seawall.chaos.history.Event.Rejected;
import dev.seawall.chaos.history.Event.Remedied;
import dev.seawall.chaos.history.Event.Remedy;
import dev.seawall.chaos.history.Event.Shed;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import java.util.Collections;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The verdict on a history, with its figures. */
public final class Report {
    private final Findings findings;
    private final HitRate hitRate;
    private final SharedLoads sharedLoads;
    private final List<FailoverWindow> failoverWindows;
    private final Remedies remedies;
    private final List<Episode> episodes;
    private final long writes;
    private final long shed;
    private final long holds;
    private final List<Long> changes;
    private final Map<Outcome, Long> outcomes;
    private final Map<Style, Long> styles;
    private final Map<TestCache, Long> rejections;
    private final long rebuilds;
    private final long hiddenRows;
    private final long mismatches;

    Report(
            History history,
            Findings findings,
            HitRate hitRate,
            SharedLoads sharedLoads,
            List<FailoverWindow> failoverWindows,
            Remedies remedies) {
        this.remedies = remedies;
        this.findings = findings;
        this.hitRate = hitRate;
        this.sharedLoads = sharedLoads;
        this.failoverWindows = failoverWindows;
        episodes = history.all(Episode.class).toList();
        writes = history.all(Begun.class).count();
        shed = history.all(Shed.class).count();
        holds = history.all(Held.class).count();
        changes = history.all(Added.class).map(Added::result).toList();
        outcomes = history.all(Ended.class).collect(groupingBy(Ended::outcome, counting()));
        styles = history.all(Begun.class).collect(groupingBy(Begun::style, counting()));
        rejections = history.all(Rejected.class).collect(groupingBy(Rejected::testCache, summingLong(Rejected::reads)));
        rebuilds = history.all(Rebuilt.class).count();
        mismatches = history.all(Audited.class).mapToLong(Audited::mismatches).sum();
        hiddenRows = history.all(FoundHidden.class).count();
    }

    public Findings findings() {
        return findings;
    }

    public List<FailoverWindow> failovers() {
        return failoverWindows;
    }

    public long reads() {
        return hitRate.reads();
    }

    public long writes() {
        return writes;
    }

    public long writesByTag() {
        return styles.getOrDefault(Style.INVALIDATE_TAG, 0L) + styles.getOrDefault(Style.SCOPE_TAG, 0L);
    }

    public long writesBySql() {
        return styles.getOrDefault(Style.SQL_TRANSACTION, 0L) + styles.getOrDefault(Style.SQL_AUTO_COMMIT, 0L);
    }

    /** Returns how many reads of tracked caches returned what another node had loaded. */
    public long sharedTrackedReads() {
        return sharedLoads.count();
    }

    /** Returns how many reads the cache's key filter answered. */
    public long rejections(TestCache testCache) {
        return rejections.getOrDefault(testCache, 0L);
    }

    public int faults() {
        return episodes.size();
    }

    public long violations() {
        return findings.violations().values().stream().mapToLong(count -> count).sum();
    }

    @Override
    public String toString() {
        Formatter out = new Formatter(Locale.ROOT);
        out.format("Reads   %,d, with a hit rate of %s; %,d more were shed%n", reads(), hitRate, shed);
        out.format(
                "Writes  %,d, of which %,d were refused, %,d not confirmed and %,d returned ahead of a replay%n",
                writes,
                outcomes.getOrDefault(Outcome.REFUSED, 0L),
                outcomes.getOrDefault(Outcome.UNCONFIRMED, 0L),
                outcomes.getOrDefault(Outcome.RETURNED_UNDELIVERED, 0L));
        out.format(
                "        %,d were announced only by a tag, and %,d were puts%n",
                writesByTag(), styles.getOrDefault(Style.PUT, 0L));
        out.format(
                "Tracked %,d reads, with a hit rate of %s and %,d of another node's load; %,d writes%n",
                sharedLoads.hitRate().reads(), sharedLoads.hitRate(), sharedTrackedReads(), writesBySql());
        out.format(
                "Filters rejected %,d BOUNDED and %,d STRONG reads; %,d rebuilds on request; %,d rows found by samples%n",
                rejections(TestCache.BOUNDED_FILTERED), rejections(TestCache.STRONG_FILTERED), rebuilds, hiddenRows);
        out.format(
                "Audits  %,d verdicts, of which %,d were mismatches%n",
                findings.timesChecked(Rule.AUDITOR), mismatches);
        out.format("Locks   %,d holds%n", holds);
        out.format(
                "Changes %,d of atomic values and counters, of which %,d were refused and %,d ended as unknown%n",
                changes.size(),
                Collections.frequency(changes, Added.REFUSED),
                Collections.frequency(changes, Added.UNKNOWN));
        out.format(
                "Faults  %,d, of which %,d cleared every cache, and %,d only those in use for writes%n",
                faults(), cleared(episodes), partlyCleared(episodes));
        formatFaults(out);
        formatFailovers(out);
        formatClears(out);
        out.format("%n%-56s %9s%n", "Stale reads and overlapping holds excused because", "Times");
        for (Limit limit : Limit.values()) {
            out.format("%-56s %,9d%n", limit.title, findings.excused().getOrDefault(limit, 0L));
        }
        out.format(
                "%-56s %9s%n",
                "The latest of them after a cut-off or dead writer, by", millis(findings.longestStale()));
        formatRules(out);
        return out.toString();
    }

    private void formatFaults(Formatter out) {
        out.format("%n%-36s %5s %12s %16s%n", "Fault", "Times", "Cleared all", "Cleared written");
        episodes.stream()
                .collect(groupingBy(Episode::fault, TreeMap::new, toList()))
                .forEach((fault, times) ->
                        out.format("%-36s %5d %12d %16d%n", fault, times.size(), cleared(times), partlyCleared(times)));
    }

    private void formatFailovers(Formatter out) {
        String row = "%-30s %8s %13s %13s %12s %15s %8s%n";
        if (!failoverWindows.isEmpty()) {
            out.format(
                    "%n" + row,
                    "Failover",
                    "At",
                    "All switched",
                    "Stale window",
                    "Stale reads",
                    "Hit rate after",
                    "Cleared");
        }
        for (FailoverWindow failover : failoverWindows) {
            out.format(
                    row,
                    failover.fault,
                    failover.start / RunClock.SECOND + " s",
                    millis(failover.end - failover.start),
                    millis(failover.staleWindow()),
                    failover.staleReads(),
                    failover.aftermath,
                    failover.cleared ? "all" : remedies.clearedSome(failover.start, failover.end) ? "written" : "no");
        }
    }

    private void formatClears(Formatter out) {
        String row = "%-30s %8s %5s %8s  %s%n";
        List<Remedied> clears = remedies.clears();
        if (!clears.isEmpty()) {
            out.format("%n" + row, "Clear", "At", "Node", "Caches", "Evidence");
        }
        for (Remedied clear : clears) {
            out.format(
                    row,
                    remedies.faultAt(clear.at()),
                    clear.at() / RunClock.SECOND + " s",
                    clear.node(),
                    clear.remedy() == Remedy.CLEAR_ALL ? "all" : "written",
                    clear.evidence());
        }
    }

    private long partlyCleared(List<Episode> some) {
        return some.stream()
                .filter(episode -> !episode.cleared() && remedies.clearedSome(episode.start(), episode.end()))
                .count();
    }

    private void formatRules(Formatter out) {
        out.format("%n%-26s %12s %11s%n", "Guarantee", "Checked", "Violations");
        for (Rule rule : Rule.values()) {
            out.format(
                    "%-26s %,12d %,11d%n",
                    rule.title,
                    findings.timesChecked(rule),
                    findings.violations().getOrDefault(rule, 0L));
        }
        for (Rule rule : Rule.values()) {
            findings.examples(rule).forEach(example -> out.format("%nVIOLATION %s: %s%n", rule, example));
        }
    }

    private static long cleared(List<Episode> episodes) {
        return episodes.stream().filter(Episode::cleared).count();
    }

    private static String millis(long micros) {
        return micros > RunClock.NEVER / 2 ? "never" : micros / RunClock.MILLISECOND + " ms";
    }
}

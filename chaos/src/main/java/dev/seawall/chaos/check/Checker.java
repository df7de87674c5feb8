package dev.seawall.chaos.check;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.seawall.chaos.check.Values.Value;
import dev.seawall.chaos.history.Event.DataLost;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Failover;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.ReadBack;
import dev.seawall.chaos.history.Event.Threw;
import dev.seawall.chaos.history.Event.Version;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

/** Checks a history against the contract. */
public final class Checker {
    /** Redis keeps time in whole milliseconds, on a clock that may be slewed against the run's. */
    private static final long CLOCK_TOLERANCE = 10 * RunClock.MILLISECOND;

    private final History history;
    private final Findings findings = new Findings();
    private final HitRate hitRate = new HitRate();
    private final SharedLoads sharedLoads = new SharedLoads();
    private final Timeline timeline;
    private final Relays relays;
    private final Map<Long, Write> writes;
    private final Values values;
    private final List<FailoverWindow> failoverWindows;
    private final Staleness staleness;
    private final Filters filters;

    private Checker(History history) {
        this.history = history;
        timeline = new Timeline(history);
        relays = new Relays(history, timeline);
        writes = Write.allIn(history);
        values = new Values(history, writes);
        failoverWindows = history.all(Failover.class)
                .map(failover -> new FailoverWindow(failover, timeline, episodeAt(failover.start())))
                .toList();
        staleness = new Staleness(history, writes, timeline, relays, failoverWindows, findings);
        filters = new Filters(history, timeline, values, staleness);
    }

    public static Report check(History history) {
        return new Checker(history).report();
    }

    private Report report() {
        history.reads().forEach(this::checkRead);
        Remedies remedies = new Remedies(history);
        remedies.check(findings);
        OneLoad oneLoad = new OneLoad(writes.values(), timeline, relays, remedies);
        new Audits(history, staleness).check(oneLoad, findings);
        oneLoad.check(values, findings);
        filters.check(findings);
        sharedLoads.check(history, findings);
        checkRefusals();
        checkGate();
        Spans dataLosses = new Spans();
        history.all(DataLost.class).forEach(loss -> dataLosses.add(loss.start(), loss.end()));
        new MutualExclusion(dataLosses, findings).check(history);
        new ExactlyOnce(history, timeline, dataLosses, findings).check();
        history.all(ReadBack.class)
                .filter(readBack -> !readBack.sawOwnChange())
                .forEach(readBack ->
                        findings.violated(Rule.BOUNDED_STALENESS, readBack, "A writer missed its own change"));
        history.all(Threw.class).forEach(threw -> findings.violated(Rule.SOUNDNESS, threw, "See the node's log"));
        history.all(Episode.class)
                .filter(episode -> !episode.recovered())
                .forEach(episode -> findings.violated(Rule.SOUNDNESS, episode, "A node did not recover"));
        return new Report(history, findings, hitRate, sharedLoads, failoverWindows, remedies);
    }

    private void checkRead(Read read) {
        Value value = values.returnedBy(read);
        boolean hit = value != null && value.load.end() < read.start();
        hitRate.count(hit);
        failoverWindows.forEach(failoverWindow -> failoverWindow.noteRead(read, hit));
        findings.checked(Rule.SOUNDNESS);
        if (value == null) {
            findings.violated(Rule.SOUNDNESS, read.load(), () -> read + " returned what no load of its key made");
            return;
        }
        findings.checked(Rule.NO_STALE_FILL);
        if (!wasCommittedBy(value, read.end())) {
            findings.violated(Rule.NO_STALE_FILL, value, () -> read + " returned the uncommitted " + value.load);
            return;
        }
        staleness.check(read, value.load, findings);
        filters.note(read);
        sharedLoads.note(read, value.load);
        if (read.load() != Read.NO_ROW) {
            checkTtl(read, value);
        }
    }

    private boolean wasCommittedBy(Value value, long instant) {
        Write origin = writes.get(value.load.origin());
        return value.committed
                && (origin == null
                        || origin.committed() == null
                        || origin.committed().start() <= instant);
    }

    /** A value is stored before its first read returns, unless its transaction is still open or a fault delays the fill. */
    private void checkTtl(Read read, Value value) {
        Write transaction = writes.get(value.load.inside());
        long sentBy = transaction == null
                ? value.firstServed
                : Math.max(value.firstServed, Math.min(transaction.end(), timeline.deathOf(transaction.node())));
        findings.checked(Rule.TTL);
        if (read.start() > timeline.calmFrom(sentBy) + TestCache.of(read.key()).ttl() + CLOCK_TOLERANCE) {
            findings.violated(Rule.TTL, value, () -> read + " returned the expired " + value.load);
        }
    }

    /** A STRONG write that cannot reach Redis is refused, and a refused write changes nothing. */
    private void checkRefusals() {
        history.all(Version.class).forEach(version -> {
            Write write = requireNonNull(writes.get(version.write()));
            if (write.endedAs(Outcome.REFUSED)) {
                findings.violated(Rule.STRONG, write.begun(), "A refused write was committed");
            } else if (TestCache.of(version.key()).isStrong()
                    && write.begun().style().marks()
                    && write.committed() != null
                    && timeline.wasCutThroughout(
                            write.node(), write.start(), write.committed().start())) {
                findings.violated(Rule.STRONG, write.begun(), "A write went ahead without Redis");
            }
        });
    }

    /** No node runs more loads at once than its cap. */
    private void checkGate() {
        Set<Long> calls = new HashSet<>();
        Map<Integer, Queue<Long>> runningUntilByNode = new HashMap<>();
        history.all(Load.class).sorted(comparingLong(Load::start)).forEach(load -> {
            if (load.call() != Load.PUT && calls.add(load.call())) {
                Queue<Long> running = runningUntilByNode.computeIfAbsent(load.node(), node -> new ArrayDeque<>());
                running.removeIf(end -> end <= load.start());
                running.add(load.end());
                findings.checked(Rule.GATE);
                if (running.size() > TestCache.LOAD_CAP) {
                    findings.violated(Rule.GATE, load, running.size() + " loads ran at once");
                }
            }
        });
    }

    private Optional<Episode> episodeAt(long instant) {
        return history.all(Episode.class)
                .filter(episode -> episode.start() <= instant && instant < episode.end())
                .findFirst();
    }
}

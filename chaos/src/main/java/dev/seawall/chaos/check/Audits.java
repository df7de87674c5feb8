package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.MILLISECOND;
import static dev.seawall.chaos.history.RunClock.SECOND;

import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.Event.Audited;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.TestCache;
import java.util.List;
import java.util.stream.Stream;

/**
 * The auditors' verdicts. A mismatch says that Redis still held an older version than an audit had loaded a second or more
 * before. The count names no key, so for some key that the node audited, a read must have been allowed to return just that.
 */
final class Audits {
    private static final long SHORTEST_TRIAL = SECOND;
    private static final long LONGEST_TRIAL = 125 * SECOND;

    /** From the auditor's last look at the entry until its count rises. */
    private static final long EVICTION = 500 * MILLISECOND;

    private static final long TIME_TO_AUDIT = 30 * SECOND;

    private final History history;
    private final Staleness staleness;
    private final List<Load> loads;

    Audits(History history, Staleness staleness) {
        this.history = history;
        this.staleness = staleness;
        loads = history.all(Load.class)
                .filter(load -> load.inside() == Event.AUDIT)
                .toList();
    }

    /** Also tells the check of second loads about each eviction that a mismatch may have made. */
    void check(OneLoad oneLoad, Findings findings) {
        List<Audited> verdicts = history.all(Audited.class).toList();
        for (Audited verdict : verdicts) {
            findings.checked(Rule.AUDITOR, verdict.matches() + verdict.mismatches());
            if (verdict.mismatches() > 0) {
                List<Integer> keys =
                        explaining(verdict).map(Load::key).distinct().toList();
                keys.forEach(key -> oneLoad.noteEviction(key, verdict.start() - EVICTION, verdict.end()));
                if (keys.size() < verdict.mismatches()) {
                    findings.violated(Rule.AUDITOR, verdict, "No limit explains a mismatch");
                }
            }
        }
        if (verdicts.isEmpty() && history.all(Episode.class).anyMatch(episode -> episode.start() > TIME_TO_AUDIT)) {
            findings.violated(Rule.SOUNDNESS, Rule.AUDITOR, () -> "No auditor reached a verdict");
        }
    }

    private Stream<Load> explaining(Audited verdict) {
        return loads.stream()
                .filter(load -> load.node() == verdict.node() && TestCache.of(load.key()) == verdict.testCache())
                .filter(load ->
                        load.end() + SHORTEST_TRIAL <= verdict.end() && load.end() + LONGEST_TRIAL > verdict.start())
                .filter(load -> load.version() > 0
                        && allowsOlderThan(load, Math.max(load.end() + SHORTEST_TRIAL, verdict.start() - EVICTION)));
    }

    private boolean allowsOlderThan(Load audit, long at) {
        Load older =
                new Load(audit.node(), 0, 0, audit.key(), audit.version() - 1, Event.NO_WRITE, Event.NO_WRITE, 0, 0);
        return staleness.allows(new Read(audit.node(), audit.key(), audit.id(), at, at), older);
    }
}

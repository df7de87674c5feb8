package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.NEVER;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.seawall.chaos.history.Event.Covering;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Version;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.TestCache;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * From some instant on, reads must see each committed version. A read that returns an older one is a
 * violation, unless a limit excuses it for every version that it had to see.
 */
final class Staleness {
    private final Timeline timeline;
    private final Relays relays;
    private final boolean coversOutages;
    private final List<FailoverWindow> failoverWindows;
    private final Map<Integer, NavigableMap<Integer, Expectation>> expectationsByKey = new HashMap<>();

    /**
     * A version that reads must see.
     *
     * @param due the instant after which every node must serve it
     * @param waiver a limit that the writer's own circumstances invoke
     */
    private record Expectation(
            Write write, Rule rule, long due, @Nullable Waiver waiver) {}

    private record Waiver(Limit limit, long until) {}

    Staleness(
            History history,
            Map<Long, Write> writes,
            Timeline timeline,
            Relays relays,
            List<FailoverWindow> failoverWindows,
            Findings findings) {
        this.timeline = timeline;
        this.relays = relays;
        this.failoverWindows = failoverWindows;
        coversOutages = history.all(Covering.class).findAny().isPresent();
        Map<Long, Long> firstSeen = history.all(Load.class)
                .filter(load -> load.inside() != load.origin())
                .collect(toMap(Load::origin, Load::end, Math::min));
        history.all(Version.class).forEach(version -> {
            Write write = requireNonNull(writes.get(version.write()), "A version has no write");
            TestCache testCache = TestCache.of(version.key());
            Expectation expected = write.ended() == null
                    ? ofDeadWriter(write, testCache, firstSeen.getOrDefault(version.write(), NEVER), findings)
                    : ofEnded(write, testCache);
            expectationsByKey
                    .computeIfAbsent(version.key(), key -> new TreeMap<>())
                    .put(version.version(), expected);
        });
    }

    private Expectation ofEnded(Write write, TestCache testCache) {
        Rule rule = testCache.isStrong() ? Rule.STRONG : Rule.BOUNDED_STALENESS;
        if (!write.returned()) {
            // Reads need not see a write that threw, until its journal or its outbox has been delivered.
            long delivered = Math.min(timeline.replayedAfter(write.node(), write.end()), relays.deliveredBy(write));
            return new Expectation(write, rule, delivered + testCache.window(), null);
        }
        if (testCache.isStrong()) {
            return new Expectation(write, rule, write.end(), null);
        }
        return new Expectation(write, rule, write.end() + testCache.window(), untilReplay(write, testCache));
    }

    /** After an outage of all nodes, none "still reaches Redis": each must wait for the replay, or clear. */
    private @Nullable Waiver untilReplay(Write write, TestCache testCache) {
        if (!write.endedAs(Outcome.RETURNED_UNDELIVERED) || timeline.wasOutageThroughout(write.start(), write.end())) {
            return null;
        }
        long replayed = timeline.replayedAfter(write.node(), write.end());
        return narrowed(
                write,
                testCache,
                replayed == NEVER && timeline.deathOf(write.node()) != NEVER
                        ? new Waiver(Limit.DIED_BEFORE_REPLAY, NEVER)
                        : new Waiver(Limit.AWAITING_REPLAY, replayed + testCache.window()));
    }

    /** An outbox ends a writer's waiver as soon as some relay must have delivered. */
    private Waiver narrowed(Write write, TestCache testCache, Waiver waiver) {
        long relayed = relays.deliveredBy(write);
        return relayed != NEVER && relayed + testCache.window() < waiver.until()
                ? new Waiver(Limit.AWAITING_RELAY, relayed + testCache.window())
                : waiver;
    }

    private Expectation ofDeadWriter(Write write, TestCache testCache, long firstSeen, Findings findings) {
        long committed = Math.min(
                firstSeen, write.committed() == null ? NEVER : write.committed().end());
        if (!write.begun().style().marks() || committed == NEVER) {
            // Unless an outbox has it, it is a change behind Seawall's back.
            long relayed = relays.deliveredBy(write);
            return new Expectation(
                    write, Rule.WRITER_MAY_DIE, relayed == NEVER ? NEVER : relayed + testCache.window(), null);
        }
        boolean markLasted = committed - write.start() < Timeline.MARK_TERM
                && timeline.usedRedisThroughout(write.node(), write.start(), committed);
        findings.checked(Rule.WRITER_MAY_DIE);
        return new Expectation(
                write,
                Rule.WRITER_MAY_DIE,
                committed + testCache.window(),
                markLasted ? null : narrowed(write, testCache, new Waiver(Limit.MARK_LOST, NEVER)));
    }

    void check(Read read, Load load, Findings findings) {
        findings.checked(TestCache.of(read.key()).isStrong() ? Rule.STRONG : Rule.BOUNDED_STALENESS);
        if (restsOnOutbox(read, load)) {
            findings.checked(Rule.COVERED_OUTAGE);
        }
        if (read.mayBeRejection()) {
            findings.checked(Rule.NO_HIDDEN_ROW);
        }
        FailoverWindow excusing = judge(read, load, findings);
        if (excusing != null) {
            excusing.noteStale(read);
        }
    }

    /** Returns whether a read would pass, and counts nothing. */
    boolean allows(Read read, Load load) {
        Findings trial = new Findings();
        judge(read, load, trial);
        return trial.violations().isEmpty();
    }

    /** Returns the failover that excuses the read, if one does. */
    private @Nullable FailoverWindow judge(Read read, Load load, Findings findings) {
        Limit limit = null;
        long staleFor = 0;
        FailoverWindow excusing = null;
        for (Expectation expected : expectationsByKey
                .getOrDefault(read.key(), Collections.emptyNavigableMap())
                .tailMap(load.version(), false)
                .values()) {
            if (expected.write().start() > read.end()) {
                // Later versions were committed later still.
                break;
            }
            Rule broken = ruleBroken(expected, read, load);
            if (broken == null) {
                continue;
            }
            boolean excusable = !heardNothingFromRedis(read);
            Waiver waiver = expected.waiver();
            FailoverWindow failoverWindow = switchoverThatLost(expected.write(), read);
            if (excusable && failoverWindow != null) {
                excusing = failoverWindow;
            } else if (excusable && waiver != null && read.start() <= waiver.until() && !isWritersOwn(expected, read)) {
                limit = waiver.limit();
                staleFor = Math.max(
                        staleFor,
                        read.start()
                                - Math.min(
                                        expected.write().end(),
                                        timeline.deathOf(expected.write().node())));
            } else {
                findings.violated(
                        restsOnOutbox(read, load) ? Rule.COVERED_OUTAGE : broken,
                        expected,
                        () -> read + " returned " + load + ", which is older than " + expected);
                return null;
            }
        }
        if (excusing != null) {
            findings.excuse(Limit.FAILOVER);
        } else if (limit != null) {
            findings.excuse(limit);
            findings.noteStaleFor(staleFor);
        }
        return excusing;
    }

    private static @Nullable Rule ruleBroken(Expectation expected, Read read, Load load) {
        Write write = expected.write();
        // A value gets to another node only through Redis. A clear or a tag does not refuse a fill: it outdates it.
        boolean storedThoughOvertaken = read.load() != Read.NO_ROW
                && read.node() != load.node()
                && write.returned()
                && !write.replacesGeneration()
                && write.end() < load.end();
        if (storedThoughOvertaken) {
            return Rule.NO_STALE_FILL;
        }
        if (read.start() <= expected.due() && !isWritersOwn(expected, read)) {
            return null;
        }
        return read.mayBeRejection() ? Rule.NO_HIDDEN_ROW : expected.rule();
    }

    private static boolean isWritersOwn(Expectation expected, Read read) {
        Write write = expected.write();
        return write.returned() && read.node() == write.node() && read.start() > write.end();
    }

    /** Every limit is about what Redis holds, so none covers a node that has been cut off for a whole window. */
    private boolean heardNothingFromRedis(Read read) {
        return timeline.wasCutThroughout(
                read.node(), read.start() - TestCache.of(read.key()).window(), read.end());
    }

    /** Returns whether only the outbox can have vouched for the value. */
    private boolean restsOnOutbox(Read read, Load load) {
        TestCache testCache = TestCache.of(read.key());
        long oldest = read.start() - testCache.window();
        return coversOutages
                && !testCache.isStrong()
                && read.load() != Read.NO_ROW
                && load.end() < oldest
                && (heardNothingFromRedis(read) || timeline.wasOutageThroughout(oldest, read.end()));
    }

    private @Nullable FailoverWindow switchoverThatLost(Write write, Read read) {
        return failoverWindows.stream()
                .filter(failoverWindow -> failoverWindow.covers(read) && failoverWindow.mayHaveLost(write, read))
                .findFirst()
                .orElse(null);
    }
}

package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.NEVER;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Version;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.Shelf;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Points 2 to 5, and 7. Each committed version is owed to reads from some instant on. A read that returns an older one is a
 * violation, unless a limit excuses it for every version that it was owed.
 */
final class Staleness {
    private final Timeline timeline;
    private final Relays relays;
    private final List<Switchover> switchovers;
    private final Map<Integer, NavigableMap<Integer, Debt>> debtsByKey = new HashMap<>();

    /**
     * A version that is owed.
     *
     * @param due the instant after which every node owes it
     * @param waiver a limit that the writer's own circumstances invoke
     */
    private record Debt(
            Write write, Rule rule, long due, @Nullable Waiver waiver) {}

    private record Waiver(Limit limit, long until) {}

    Staleness(
            History history,
            Map<Long, Write> writes,
            Timeline timeline,
            Relays relays,
            List<Switchover> switchovers,
            Findings findings) {
        this.timeline = timeline;
        this.relays = relays;
        this.switchovers = switchovers;
        Map<Long, Long> firstSeen = history.all(Load.class)
                .filter(load -> load.inside() != load.origin())
                .collect(toMap(Load::origin, Load::end, Math::min));
        history.all(Version.class).forEach(version -> {
            Write write = requireNonNull(writes.get(version.write()), "A version has no write");
            Shelf shelf = Shelf.of(version.key());
            Debt debt = write.ended() == null
                    ? ofDeadWriter(write, shelf, firstSeen.getOrDefault(version.write(), NEVER), findings)
                    : ofEnded(write, shelf);
            debtsByKey.computeIfAbsent(version.key(), key -> new TreeMap<>()).put(version.version(), debt);
        });
    }

    private Debt ofEnded(Write write, Shelf shelf) {
        Rule rule = shelf.isStrong() ? Rule.STRONG : Rule.BOUNDED_STALENESS;
        if (!write.returned()) {
            // Nothing is owed for a write that threw, until its journal or its outbox has been delivered.
            long delivered = Math.min(timeline.replayedAfter(write.node(), write.end()), relays.deliveredBy(write));
            return new Debt(write, rule, delivered + shelf.window(), null);
        }
        if (shelf.isStrong()) {
            return new Debt(write, rule, write.end(), null);
        }
        return new Debt(write, rule, write.end() + shelf.window(), untilReplay(write, shelf));
    }

    /** After an outage of all nodes, none "still reaches Redis": each must wait for the replay, or clear. */
    private @Nullable Waiver untilReplay(Write write, Shelf shelf) {
        if (!write.endedAs(Outcome.RETURNED_UNDELIVERED) || timeline.wasOutageThroughout(write.start(), write.end())) {
            return null;
        }
        long replayed = timeline.replayedAfter(write.node(), write.end());
        return narrowed(
                write,
                shelf,
                replayed == NEVER && timeline.deathOf(write.node()) != NEVER
                        ? new Waiver(Limit.DIED_BEFORE_REPLAY, NEVER)
                        : new Waiver(Limit.AWAITING_REPLAY, replayed + shelf.window()));
    }

    /** An outbox ends a writer's waiver as soon as some relay must have delivered. */
    private Waiver narrowed(Write write, Shelf shelf, Waiver waiver) {
        long relayed = relays.deliveredBy(write);
        return relayed != NEVER && relayed + shelf.window() < waiver.until()
                ? new Waiver(Limit.AWAITING_RELAY, relayed + shelf.window())
                : waiver;
    }

    private Debt ofDeadWriter(Write write, Shelf shelf, long firstSeen, Findings findings) {
        long committed = Math.min(
                firstSeen, write.committed() == null ? NEVER : write.committed().end());
        if (!write.begun().style().marks() || committed == NEVER) {
            // Unless an outbox has it, it is a change behind Seawall's back.
            long relayed = relays.deliveredBy(write);
            return new Debt(write, Rule.WRITER_MAY_DIE, relayed == NEVER ? NEVER : relayed + shelf.window(), null);
        }
        boolean markLasted = committed - write.start() < Timeline.MARK_TERM
                && timeline.usedRedisThroughout(write.node(), write.start(), committed);
        findings.checked(Rule.WRITER_MAY_DIE);
        return new Debt(
                write,
                Rule.WRITER_MAY_DIE,
                committed + shelf.window(),
                markLasted ? null : narrowed(write, shelf, new Waiver(Limit.MARK_LOST, NEVER)));
    }

    void check(Read read, Load load, Findings findings) {
        findings.checked(Shelf.of(read.key()).isStrong() ? Rule.STRONG : Rule.BOUNDED_STALENESS);
        if (read.mayBeRejection()) {
            findings.checked(Rule.NO_HIDDEN_ROW);
        }
        Switchover excusing = judge(read, load, findings);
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
    private @Nullable Switchover judge(Read read, Load load, Findings findings) {
        Limit limit = null;
        long staleFor = 0;
        Switchover excusing = null;
        for (Debt debt : debtsByKey
                .getOrDefault(read.key(), Collections.emptyNavigableMap())
                .tailMap(load.version(), false)
                .values()) {
            if (debt.write().start() > read.end()) {
                // Later versions were committed later still.
                break;
            }
            Rule broken = ruleBroken(debt, read, load);
            if (broken == null) {
                continue;
            }
            boolean excusable = !heardNothingFromRedis(read);
            Waiver waiver = debt.waiver();
            Switchover switchover = switchoverThatLost(debt.write(), read);
            if (excusable && switchover != null) {
                excusing = switchover;
            } else if (excusable && waiver != null && read.start() <= waiver.until() && !isWritersOwn(debt, read)) {
                limit = waiver.limit();
                staleFor = Math.max(
                        staleFor,
                        read.start()
                                - Math.min(
                                        debt.write().end(),
                                        timeline.deathOf(debt.write().node())));
            } else {
                findings.violated(broken, debt, () -> read + " returned " + load + ", which is older than " + debt);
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

    private static @Nullable Rule ruleBroken(Debt debt, Read read, Load load) {
        Write write = debt.write();
        // A value gets to another node only through Redis. A clear or a tag does not refuse a fill: it disowns it.
        boolean storedThoughOvertaken = read.load() != Read.NO_ROW
                && read.node() != load.node()
                && write.returned()
                && !write.isWholesale()
                && write.end() < load.end();
        if (storedThoughOvertaken) {
            return Rule.NO_STALE_FILL;
        }
        if (read.start() <= debt.due() && !isWritersOwn(debt, read)) {
            return null;
        }
        return read.mayBeRejection() ? Rule.NO_HIDDEN_ROW : debt.rule();
    }

    private static boolean isWritersOwn(Debt debt, Read read) {
        Write write = debt.write();
        return write.returned() && read.node() == write.node() && read.start() > write.end();
    }

    /** Every limit is about what Redis holds, so none covers a node that has been cut off for a whole window. */
    private boolean heardNothingFromRedis(Read read) {
        return timeline.wasCutThroughout(
                read.node(), read.start() - Shelf.of(read.key()).window(), read.end());
    }

    private @Nullable Switchover switchoverThatLost(Write write, Read read) {
        return switchovers.stream()
                .filter(switchover -> switchover.covers(read) && switchover.mayHaveLost(write, read))
                .findFirst()
                .orElse(null);
    }
}

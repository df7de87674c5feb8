package dev.seawall.chaos.check;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.seawall.chaos.history.Event.Added;
import dev.seawall.chaos.history.Event.Adding;
import dev.seawall.chaos.history.Event.DataLost;
import dev.seawall.chaos.history.History;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Every change adds one, so between two losses of data the results count up in order of time. A result that
 * repeats is a lost update. A number that is skipped must be that of a change whose outcome nobody was told, or else a
 * change applied twice, or after it was refused.
 */
final class ExactlyOnce {
    private final History history;
    private final Timeline timeline;
    private final Spans dataLosses;
    private final Findings findings;

    /** For an unknown outcome, the end is the last instant at which the change can have arrived. */
    private record Change(Adding begun, long result, long end) {
        long start() {
            return begun.at();
        }
    }

    ExactlyOnce(History history, Timeline timeline, Spans dataLosses, Findings findings) {
        this.history = history;
        this.timeline = timeline;
        this.dataLosses = dataLosses;
        this.findings = findings;
    }

    void check() {
        Map<Long, Added> ends = history.all(Added.class).collect(toMap(Added::id, added -> added));
        history.all(Adding.class)
                .map(begun -> changeOf(
                        begun,
                        ends.getOrDefault(
                                begun.id(), new Added(begun.id(), Added.UNKNOWN, timeline.deathOf(begun.node())))))
                .filter(change -> change.result() != Added.REFUSED)
                .collect(groupingBy(change -> change.begun().item()))
                .values()
                .forEach(this::checkItem);
    }

    private Change changeOf(Adding begun, Added end) {
        boolean unknown = end.result() == Added.UNKNOWN || dataLosses.overlaps(begun.at(), end.at());
        return unknown && end.result() != Added.REFUSED
                ? new Change(begun, Added.UNKNOWN, timeline.calmFrom(end.at()))
                : new Change(begun, end.result(), end.at());
    }

    private void checkItem(List<Change> changes) {
        List<Change> unknown = new ArrayList<>(changes.stream()
                .filter(change -> change.result() == Added.UNKNOWN)
                .toList());
        List<Long> losses = history.all(DataLost.class).map(DataLost::start).toList();
        changes.stream()
                .filter(change -> change.result() != Added.UNKNOWN)
                .sorted(comparingLong(Change::result))
                .collect(groupingBy(change ->
                        losses.stream().filter(loss -> loss < change.start()).count()))
                .values()
                .forEach(era -> checkEra(era, unknown));
    }

    private void checkEra(List<Change> byResult, List<Change> unknown) {
        Change begunLast = byResult.get(0);
        for (int i = 1; i < byResult.size(); i++) {
            Change previous = byResult.get(i - 1);
            Change change = byResult.get(i);
            findings.checked(Rule.ATOMIC_VALUES);
            if (change.result() == previous.result()) {
                violated(change, "has the same result as " + previous);
            } else if (change.end() < begunLast.start()) {
                violated(begunLast, "missed the earlier " + change);
            } else if (!explainGap(previous, change, unknown)) {
                violated(change, "skips a number that no change accounts for, after " + previous);
            }
            begunLast = change.start() > begunLast.start() ? change : begunLast;
        }
    }

    /** Uses up one unknown change for each skipped number, and first those that could explain no later gap. */
    private static boolean explainGap(Change before, Change after, List<Change> unknown) {
        for (long skipped = before.result() + 1; skipped < after.result(); skipped++) {
            Optional<Change> cause = unknown.stream()
                    .filter(change -> change.start() <= after.end() && change.end() >= before.start())
                    .min(comparingLong(Change::end));
            if (cause.isEmpty()) {
                return false;
            }
            unknown.remove(cause.get());
        }
        return true;
    }

    private void violated(Change change, String what) {
        findings.violated(Rule.ATOMIC_VALUES, change, () -> change + " " + what);
    }
}

package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.SECOND;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.seawall.chaos.history.Event.FoundHidden;
import dev.seawall.chaos.history.Event.Rejected;
import dev.seawall.chaos.history.Event.Shed;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.TestCache;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * What the key filters' own counts say about hidden rows. A row that a sample finds had been rejected first. The count names
 * no key, so some read that returned a row at the time must have been allowed to say "no such row" instead.
 */
final class Filters {
    /** A node that is killed takes its latest reads with it. */
    private static final long UNRECORDED = 5 * SECOND;

    /** A shorter run can be over before a filter is built. */
    private static final long TIME_TO_BUILD = 30 * SECOND;

    private final History history;
    private final Values values;
    private final Staleness staleness;
    private final List<FoundHidden> unexplained;

    Filters(History history, Timeline timeline, Values values, Staleness staleness) {
        this.history = history;
        this.values = values;
        this.staleness = staleness;
        unexplained = history.all(FoundHidden.class)
                .filter(found -> timeline.deathOf(found.node()) > found.end() + UNRECORDED && !mayHaveBeenShed(found))
                .collect(toCollection(ArrayList::new));
    }

    void note(Read read) {
        if (read.load() != Read.NO_ROW && TestCache.of(read.key()).isFiltered()) {
            unexplained.removeIf(found -> found.node() == read.node()
                    && found.testCache() == TestCache.of(read.key())
                    && read.start() <= found.end()
                    && read.end() >= found.start()
                    && mayHaveBeenRejected(read));
        }
    }

    /** Call it once all reads are noted. */
    void check(Findings findings) {
        unexplained.forEach(found -> findings.violated(Rule.NO_HIDDEN_ROW, found, "A sample found an announced row"));
        history.all(Rejected.class).collect(groupingBy(Rejected::testCache)).forEach((testCache, tallies) -> {
            LongSummaryStatistics times =
                    tallies.stream().mapToLong(Rejected::at).summaryStatistics();
            if (times.getMax() - times.getMin() >= TIME_TO_BUILD
                    && tallies.stream().allMatch(tally -> tally.reads() == 0)) {
                findings.violated(
                        Rule.SOUNDNESS, testCache, () -> "The key filter of " + testCache + " never rejected a read");
            }
        });
    }

    private boolean mayHaveBeenRejected(Read read) {
        Read rejection = new Read(read.node(), read.key(), Read.NO_ROW, read.start(), read.end());
        return staleness.allows(rejection, requireNonNull(values.returnedBy(rejection)).load);
    }

    /** A bulk read that the gate refuses in part records none of its keys. */
    private boolean mayHaveBeenShed(FoundHidden found) {
        return history.all(Shed.class)
                .anyMatch(shed ->
                        shed.node() == found.node() && shed.start() <= found.end() && shed.end() >= found.start());
    }
}

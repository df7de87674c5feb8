package dev.seawall.chaos.check;

import static java.util.stream.Collectors.toMap;

import dev.seawall.chaos.history.Event.Begun;
import dev.seawall.chaos.history.Event.Committed;
import dev.seawall.chaos.history.Event.Ended;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that is known of one write. A writer that was killed leaves out the later parts. */
record Write(
        Begun begun,
        @Nullable Committed committed,
        @Nullable Ended ended) {
    static Map<Long, Write> allIn(History history) {
        Map<Long, Committed> commits = history.all(Committed.class).collect(toMap(Committed::write, commit -> commit));
        Map<Long, Ended> ends = history.all(Ended.class).collect(toMap(Ended::write, end -> end));
        return history.all(Begun.class)
                .collect(toMap(
                        Begun::write, begun -> new Write(begun, commits.get(begun.write()), ends.get(begun.write()))));
    }

    int node() {
        return begun.node();
    }

    long start() {
        return begun.at();
    }

    long earliestCommit() {
        return committed == null ? start() : committed.start();
    }

    long end() {
        return ended == null ? RunClock.NEVER : ended.at();
    }

    boolean endedAs(Outcome outcome) {
        return ended != null && ended.outcome() == outcome;
    }

    boolean returned() {
        return endedAs(Outcome.RETURNED) || endedAs(Outcome.RETURNED_UNDELIVERED);
    }

    /** Returns whether it is a clear, a tag's invalidation or tracked SQL, which replace a generation and touch no entry. */
    boolean replacesGeneration() {
        return begun.style() == Style.CLEAR
                || begun.style().isByTag()
                || begun.style().isBySql();
    }

    /** Returns the keys whose entries it may have ended. */
    List<Integer> reach() {
        if (!replacesGeneration()) {
            return begun.keys();
        }
        if (begun.style().isBySql()) {
            return TestCache.allKeys()
                    .filter(key -> TestCache.of(key).isTracked())
                    .boxed()
                    .toList();
        }
        int changed = begun.keys().get(0);
        return TestCache.allKeys()
                .filter(key -> begun.style().isByTag()
                        ? !Collections.disjoint(TestCache.tagsOf(key), TestCache.tagsOf(changed))
                        : TestCache.of(key) == TestCache.of(changed))
                .boxed()
                .toList();
    }
}

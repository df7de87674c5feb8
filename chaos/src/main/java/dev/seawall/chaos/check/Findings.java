package dev.seawall.chaos.check;

import dev.seawall.chaos.history.Event;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** How often each rule was put to the test, broken, or waived by a limit. */
public final class Findings {
    private static final int EXAMPLES_PER_RULE = 5;

    private final Map<Rule, Long> checked = new EnumMap<>(Rule.class);
    private final Map<Rule, Long> violations = new EnumMap<>(Rule.class);
    private final Map<Limit, Long> excused = new EnumMap<>(Limit.class);
    private final Map<Rule, Map<Object, String>> examples = new EnumMap<>(Rule.class);

    private long longestStale;

    void checked(Rule rule) {
        checked(rule, 1);
    }

    void checked(Rule rule, long times) {
        checked.merge(rule, times, Long::sum);
    }

    /** Keeps one example for each cause, since one lost write makes thousands of stale reads. */
    void violated(Rule rule, Object cause, Supplier<String> description) {
        violations.merge(rule, 1L, Long::sum);
        Map<Object, String> kept = examples.computeIfAbsent(rule, first -> new LinkedHashMap<>());
        if (kept.size() < EXAMPLES_PER_RULE) {
            kept.computeIfAbsent(cause, first -> description.get());
        }
    }

    void violated(Rule rule, Event event, String what) {
        violated(rule, event, () -> what + ": " + event);
    }

    void excuse(Limit limit) {
        excused.merge(limit, 1L, Long::sum);
    }

    /** Notes how long after a writer had returned or died its own circumstances still excused a read. */
    void noteStaleFor(long micros) {
        longestStale = Math.max(longestStale, micros);
    }

    long longestStale() {
        return longestStale;
    }

    public long timesChecked(Rule rule) {
        return checked.getOrDefault(rule, 0L);
    }

    /** Returns the count for each rule that was broken. */
    public Map<Rule, Long> violations() {
        return Collections.unmodifiableMap(violations);
    }

    /** Returns the count of reads for each limit that excused any. */
    public Map<Limit, Long> excused() {
        return Collections.unmodifiableMap(excused);
    }

    Collection<String> examples(Rule rule) {
        return examples.getOrDefault(rule, Map.of()).values();
    }
}

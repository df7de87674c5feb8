package dev.seawall.chaos.check;

import static java.util.Comparator.comparingLong;

import dev.seawall.chaos.check.Values.Value;
import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Between two loads of a key there must have been a write, an expiry, a fault or a suspicion. */
final class OneLoad {
    /** Seawall takes deadlines early by a round trip, which a busy machine can stretch. */
    private static final long EARLY_EXPIRY = 300 * RunClock.MILLISECOND;

    private final Timeline timeline;
    private final Remedies remedies;
    private final Map<Integer, Spans> writesByKey = new HashMap<>();

    OneLoad(Collection<Write> writes, Timeline timeline, Relays relays, Remedies remedies) {
        this.timeline = timeline;
        this.remedies = remedies;
        for (Write write : writes) {
            long end = relays.mayRepeatUntil(Math.min(write.end(), timeline.deathOf(write.node())));
            if (write.ended() == null || !timeline.isCalm(write.start(), end)) {
                // Its mark may have arrived after its end, or have been left behind.
                end = timeline.calmFrom(end) + Timeline.MARK_TERM;
            }
            for (int key : write.reach()) {
                writesOf(key)
                        .add(
                                write.start(),
                                write.replacesGeneration()
                                        ? end + TestCache.of(key).window()
                                        : end);
            }
        }
    }

    void noteEviction(int key, long start, long end) {
        writesOf(key).add(start, end);
    }

    void check(Values values, Findings findings) {
        values.rows().stream()
                .filter(this::mayBeRefusedReload)
                .toList()
                .forEach(reload ->
                        noteEviction(reload.load.key(), reload.load.end(), reload.firstServed + EARLY_EXPIRY));
        Map<Integer, Value> lastByKey = new HashMap<>();
        values.rows().stream()
                .filter(value -> value.load.inside() == Event.NO_WRITE && value.firstAsked != RunClock.NEVER)
                // A tracked cache may decline to store a load, as it does the first by each column.
                .filter(value -> !TestCache.of(value.load.key()).isTracked())
                .sorted(comparingLong(value -> value.load.start()))
                .forEach(second -> {
                    Value first = lastByKey.put(second.load.key(), second);
                    if (isUndisturbed(second, second)) {
                        findings.checked(Rule.ONE_LOAD);
                    }
                    if (first != null && isUndisturbed(first, second) && !wasSuspect(first, second)) {
                        findings.violated(Rule.ONE_LOAD, second.load, "Nothing came between " + first.load + " and");
                    }
                });
    }

    private boolean isUndisturbed(Value first, Value second) {
        long start = Math.min(first.firstAsked, second.firstAsked);
        long end = second.load.start();
        int key = first.load.key();
        return end - first.load.end() < TestCache.of(key).ttl() - EARLY_EXPIRY
                && timeline.isCalm(start, end)
                && !writesOf(key).overlaps(start, end);
    }

    /** The reload of a suspect entry evicts it if Redis refuses its value, also when a write has replaced it meanwhile. */
    private boolean mayBeRefusedReload(Value value) {
        return value.firstAsked != RunClock.NEVER
                && value.firstAsked <= value.load.start()
                && writesOf(value.load.key()).overlaps(value.load.start(), value.load.end())
                && remedies.suspected(value.load.node(), 0, value.load.start());
    }

    /** A suspicion allows one reload, by a node that has logged it, of a value from before. */
    private boolean wasSuspect(Value first, Value second) {
        return remedies.suspected(second.load.node(), first.load.start() - EARLY_EXPIRY, second.load.start());
    }

    private Spans writesOf(int key) {
        return writesByKey.computeIfAbsent(key, first -> new Spans());
    }
}

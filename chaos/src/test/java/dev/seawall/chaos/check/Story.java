package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.MILLISECOND;

import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.Event.Begun;
import dev.seawall.chaos.history.Event.Committed;
import dev.seawall.chaos.history.Event.Cut;
import dev.seawall.chaos.history.Event.Died;
import dev.seawall.chaos.history.Event.Ended;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Sample;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.Event.Version;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.TestCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A history made by hand, with times in milliseconds. It has nodes 1 to 3, which use Redis and have nothing to deliver
 * unless it is told otherwise.
 */
final class Story {
    private static final long LENGTH = 30_000;

    private final List<Event> events = new ArrayList<>();
    private final List<Read> reads = new ArrayList<>();
    private final Map<Integer, Spans> unreached = Map.of(1, new Spans(), 2, new Spans(), 3, new Spans());
    private final Map<Integer, Spans> undelivered = Map.of(1, new Spans(), 2, new Spans(), 3, new Spans());
    private final Map<Integer, Long> deaths = new HashMap<>();
    private final Map<Integer, List<Long>> originsByKey = new HashMap<>();
    private long ids;

    /** Loads the version that was committed last, as far as the story has been told. */
    Load load(int node, int key, long start, long end) {
        List<Long> origins = originsOf(key);
        return load(node, key, origins.size() - 1, origins.get(origins.size() - 1), Event.NO_WRITE, start, end);
    }

    Load load(int node, int key, int version, long origin, long inside, long start, long end) {
        long id = ++ids;
        return add(new Load(node, id, id, key, version, origin, inside, micros(start), micros(end)));
    }

    /** A load, and the read that caused it. */
    Load miss(int node, int key, long start) {
        Load load = load(node, key, start + 1, start + 5);
        reads.add(new Read(node, key, load.id(), micros(start), micros(start + 6)));
        return load;
    }

    /** The read that caused a load, and waited for it. */
    void slowRead(Load load) {
        reads.add(new Read(load.node(), load.key(), load.id(), load.start() - 1, load.end() + 1));
    }

    void read(int node, Load value, long start) {
        read(node, value.key(), TestCache.isAbsent(value.key(), value.version()) ? Read.NO_ROW : value.id(), start);
    }

    void read(int node, int key, long load, long start) {
        reads.add(new Read(node, key, load, micros(start), micros(start + 1)));
    }

    /** A write that takes 10 ms, and commits half way. */
    void write(int node, int key, long start, Outcome outcome) {
        write(node, key, start, Style.WRITE, outcome);
    }

    void write(int node, int key, long start, Style style, Outcome outcome) {
        long write = begin(node, key, start, style);
        commit(write, key, start + 5);
        end(write, start + 10, outcome);
    }

    long begin(int node, int key, long start, Style style) {
        return add(new Begun(node, ++ids, style, List.of(key), micros(start))).write();
    }

    void commit(long write, int key, long at) {
        commitUnrecorded(write, key);
        add(new Committed(write, micros(at), micros(at)));
    }

    void commitUnrecorded(long write, int key) {
        add(new Version(key, originsOf(key).size(), write));
        originsOf(key).add(write);
    }

    void end(long write, long at, Outcome outcome) {
        add(new Ended(write, outcome, micros(at)));
    }

    void kill(int node, long at) {
        deaths.put(node, at);
        add(new Died(node, micros(at)));
    }

    void cut(int node, long start, long end) {
        add(new Cut(node, micros(start), micros(end)));
        withoutRedis(node, start, end);
    }

    void withoutRedis(int node, long start, long end) {
        unreached.get(node).add(start, end);
    }

    void queued(int node, long start, long end) {
        undelivered.get(node).add(start, end);
    }

    <T extends Event> T add(T event) {
        events.add(event);
        return event;
    }

    Report check() {
        List<Event> all = new ArrayList<>(events);
        for (int node = 1; node <= 3; node++) {
            for (long at = 0; at < deaths.getOrDefault(node, LENGTH); at += 10) {
                boolean usingRedis = !unreached.get(node).overlaps(at, at);
                all.add(new Sample(node, usingRedis, !undelivered.get(node).overlaps(at, at), micros(at), micros(at)));
            }
        }
        return Checker.check(new History(all, reads::forEach));
    }

    static long micros(long millis) {
        return millis * MILLISECOND;
    }

    private List<Long> originsOf(int key) {
        return originsByKey.computeIfAbsent(key, first -> new ArrayList<>(List.of(Event.NO_WRITE)));
    }
}

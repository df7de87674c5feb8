package dev.seawall.chaos.check;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Version;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that loads made for callers: where each came from, and when it was first asked for and first served. */
final class Values {
    private final Map<Long, Value> byId = new HashMap<>();
    private final Map<Integer, NavigableMap<Long, Value>> newestAbsenceByKey = new HashMap<>();

    /** What one load returned for one key. */
    static final class Value {
        final Load load;

        /** Whether the version that it saw was ever committed. */
        final boolean committed;

        /** The earliest start, and the earliest end, of a read that returned it. */
        long firstAsked = RunClock.NEVER;

        long firstServed = RunClock.NEVER;

        Value(Load load, boolean committed) {
            this.load = load;
            this.committed = committed;
        }
    }

    Values(History history, Map<Long, Write> writes) {
        Set<Version> versions = history.all(Version.class).collect(toSet());
        history.all(Load.class)
                .filter(load -> load.inside() != Event.AUDIT)
                .sorted(comparingLong(Load::end))
                .forEach(load -> {
                    boolean committed = load.version() == 0
                            || versions.contains(new Version(load.key(), load.version(), load.origin()));
                    Value value = new Value(load, committed);
                    if (!TestCache.isAbsent(load.key(), load.version())) {
                        byId.put(load.id(), value);
                    } else if (committed && !TestCache.of(load.key()).isFiltered()) {
                        noteAbsence(value);
                    }
                });
        noteFilteredAbsences(versions, writes);
        history.reads().forEach(read -> {
            Value value = byId.get(read.load());
            if (value != null) {
                value.firstAsked = Math.min(value.firstAsked, read.start());
                value.firstServed = Math.min(value.firstServed, read.end());
            }
        });
    }

    /** A filter needs no load to say "no such row", so each absence counts as loaded once it may have been committed. */
    private void noteFilteredAbsences(Set<Version> versions, Map<Long, Write> writes) {
        Stream.concat(TestCache.allKeys().mapToObj(key -> new Version(key, 0, Event.NO_WRITE)), versions.stream())
                .filter(version -> TestCache.of(version.key()).isFiltered()
                        && TestCache.isAbsent(version.key(), version.version()))
                .map(version -> {
                    Write write = writes.get(version.write());
                    long at = write == null ? 0 : write.earliestCommit();
                    return new Load(
                            0,
                            Read.NO_ROW,
                            0,
                            version.key(),
                            version.version(),
                            version.write(),
                            Event.NO_WRITE,
                            at,
                            at);
                })
                .sorted(comparingLong(Load::end))
                .forEach(load -> noteAbsence(new Value(load, true)));
    }

    private void noteAbsence(Value value) {
        NavigableMap<Long, Value> byEnd = newestAbsenceByKey.computeIfAbsent(value.load.key(), key -> new TreeMap<>());
        if (byEnd.isEmpty() || byEnd.lastEntry().getValue().load.version() < value.load.version()) {
            byEnd.put(value.load.end(), value);
        }
    }

    /** "No such row" names no load, so it is taken for the newest absence that had been loaded by then. */
    @Nullable
    Value returnedBy(Read read) {
        if (read.load() == Read.NO_ROW) {
            Map.Entry<Long, Value> newest = newestAbsenceByKey
                    .getOrDefault(read.key(), Collections.emptyNavigableMap())
                    .floorEntry(read.end());
            return newest == null ? null : newest.getValue();
        }
        Value value = byId.get(read.load());
        return value != null && value.load.key() == read.key() ? value : null;
    }

    /** Returns those that hold a row. */
    Collection<Value> rows() {
        return byId.values();
    }
}

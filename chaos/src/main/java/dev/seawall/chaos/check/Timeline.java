package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.MILLISECOND;
import static dev.seawall.chaos.history.RunClock.NEVER;
import static dev.seawall.chaos.history.RunClock.SECOND;
import static java.util.stream.Collectors.toMap;

import dev.seawall.chaos.history.Event.Cut;
import dev.seawall.chaos.history.Event.Dialed;
import dev.seawall.chaos.history.Event.Died;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Failover;
import dev.seawall.chaos.history.Event.Outage;
import dev.seawall.chaos.history.Event.Sample;
import dev.seawall.chaos.history.Event.Shed;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.TestCache;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** When each node was alive, reached Redis, and had delivered its invalidations. */
final class Timeline {
    /** How long a mark outlives a writer that no longer renews it. */
    static final long MARK_TERM = 10 * SECOND;

    /** A node that took no sample for this long was stalled. */
    private static final long STALL = 250 * MILLISECOND;

    /** A node reconnects after Redis's time-out, so its trouble began about this much earlier. */
    private static final long BEFORE_RECONNECT = SECOND;

    private final Map<Integer, NavigableMap<Long, Sample>> samplesByNode = new HashMap<>();
    private final Map<Integer, Long> deaths;
    private final List<Dialed> dials;
    private final List<Cut> cuts;
    private final List<Outage> outages;
    private final Spans unrest = new Spans();

    Timeline(History history) {
        history.all(Sample.class)
                .forEach(sample -> samplesByNode
                        .computeIfAbsent(sample.node(), node -> new TreeMap<>())
                        .put(sample.start(), sample));
        deaths = history.all(Died.class).collect(toMap(Died::node, Died::at));
        dials = history.all(Dialed.class).toList();
        cuts = history.all(Cut.class).toList();
        outages = history.all(Outage.class).toList();

        history.all(Episode.class).forEach(episode -> noteDisruption(episode.start(), episode.end()));
        history.all(Failover.class).forEach(failover -> noteDisruption(failover.start(), failover.end()));
        history.all(Shed.class).forEach(shed -> noteDisruption(shed.start(), shed.end()));
        dials.forEach(dial -> noteDisruption(dial.at() - BEFORE_RECONNECT, dial.at()));
        samplesByNode.values().forEach(this::noteDisruption);
    }

    private void noteDisruption(NavigableMap<Long, Sample> samples) {
        Sample previous = samples.firstEntry().getValue();
        for (Sample sample : samples.values()) {
            if (!previous.isWell() || !sample.isWell() || sample.end() - previous.start() > STALL) {
                noteDisruption(previous.start(), sample.end());
            }
            previous = sample;
        }
    }

    /** A new generation may take one more window to reach every node. */
    private void noteDisruption(long start, long end) {
        unrest.add(start, end + TestCache.BOUNDED.window());
    }

    /** Returns whether no fault was under way, and every node was running and reached Redis. */
    boolean isCalm(long start, long end) {
        return !unrest.overlaps(start, end);
    }

    /** Returns the first calm instant from this one on. A command that was sent by then has arrived by that. */
    long calmFrom(long instant) {
        return unrest.endOf(instant);
    }

    long deathOf(int node) {
        return deaths.getOrDefault(node, NEVER);
    }

    /** Returns by when the node had delivered all that it had queued at the instant. */
    long replayedAfter(int node, long instant) {
        return firstSample(node, instant, Sample::delivered);
    }

    /** Returns the first instant by which some node had, since the given one, used Redis without a stall for so long. */
    long anyUsedRedisFor(long length, long since) {
        return samplesByNode.values().stream()
                .mapToLong(samples -> usedRedisFor(length, since, samples))
                .min()
                .orElse(NEVER);
    }

    private static long usedRedisFor(long length, long since, NavigableMap<Long, Sample> samples) {
        long from = NEVER;
        long previous = since;
        for (Sample sample : samples.tailMap(since, true).values()) {
            if (!sample.usingRedis()) {
                from = NEVER;
            } else if (from == NEVER || sample.end() - previous > STALL) {
                from = sample.end();
            } else if (sample.start() - from >= length) {
                return sample.start();
            }
            previous = sample.start();
        }
        return NEVER;
    }

    /** Returns by when every node had connected to the new primary and replayed, or had died. */
    long switchedAfter(Failover failover) {
        Map<Integer, Long> lastDials = dials.stream()
                .filter(dial -> dial.port() == failover.successor()
                        && dial.at() >= failover.start()
                        && dial.at() <= failover.end())
                .filter(dial -> samples(dial.node()).floorKey(dial.at()) != null)
                .collect(toMap(Dialed::node, Dialed::at, Math::max));
        return lastDials.entrySet().stream()
                .mapToLong(dial ->
                        Math.min(deathOf(dial.getKey()), firstSample(dial.getKey(), dial.getValue(), Sample::isWell)))
                .max()
                .orElse(failover.start());
    }

    /** Returns whether the node used Redis, on the same connections, for the whole span. */
    boolean usedRedisThroughout(int node, long start, long end) {
        Long from = samples(node).floorKey(start);
        return from != null
                && samples(node).subMap(from, true, end, true).values().stream().allMatch(Sample::usingRedis)
                && dials.stream().noneMatch(dial -> dial.node() == node && dial.at() >= from && dial.at() <= end);
    }

    boolean wasCutThroughout(int node, long start, long end) {
        return cuts.stream().anyMatch(cut -> cut.node() == node && cut.start() < start && end < cut.end());
    }

    boolean wasOutageThroughout(long start, long end) {
        return outages.stream().anyMatch(outage -> outage.start() < start && end < outage.end());
    }

    private long firstSample(int node, long after, Predicate<Sample> wanted) {
        for (Sample sample : samples(node).tailMap(after, false).values()) {
            if (wanted.test(sample)) {
                return sample.end();
            }
        }
        return NEVER;
    }

    private NavigableMap<Long, Sample> samples(int node) {
        return samplesByNode.getOrDefault(node, Collections.emptyNavigableMap());
    }
}

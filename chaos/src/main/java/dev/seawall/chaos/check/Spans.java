package dev.seawall.chaos.check;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A union of closed spans of time. */
final class Spans {
    private final NavigableMap<Long, Long> endByStart = new TreeMap<>();

    void add(long start, long end) {
        long from = start;
        long to = end;
        for (var last = endByStart.floorEntry(to);
                last != null && last.getValue() >= from;
                last = endByStart.floorEntry(to)) {
            from = Math.min(from, last.getKey());
            to = Math.max(to, last.getValue());
            endByStart.remove(last.getKey());
        }
        endByStart.put(from, to);
    }

    boolean overlaps(long start, long end) {
        Map.Entry<Long, Long> last = endByStart.floorEntry(end);
        return last != null && last.getValue() >= start;
    }

    /** Returns the end of the span that holds the instant, or else the instant. */
    long endOf(long instant) {
        Map.Entry<Long, Long> last = endByStart.floorEntry(instant);
        return last == null ? instant : Math.max(instant, last.getValue());
    }
}

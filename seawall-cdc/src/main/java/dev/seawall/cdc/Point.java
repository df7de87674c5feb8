package dev.seawall.cdc;

import java.util.Comparator;

/** A place in the log: a binlog file and an offset in it, or no file and an LSN. */
record Point(String file, long offset) {
    // A file's number gains a digit after 999999.
    private static final Comparator<Point> ORDER = Comparator.<Point>comparingInt(point -> point.file.length())
            .thenComparing(Point::file)
            .thenComparingLong(Point::offset);

    boolean isAfter(Point other) {
        return ORDER.compare(this, other) > 0;
    }
}

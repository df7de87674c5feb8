package dev.seawall.cdc;

import java.util.Comparator;

/** A place in the log: a binlog file and an offset in it, or no file and an LSN. */
record LogOffset(String file, long offset) {
    // A file's number gains a digit after 999999.
    private static final Comparator<LogOffset> ORDER = Comparator.<LogOffset>comparingInt(point -> point.file.length())
            .thenComparing(LogOffset::file)
            .thenComparingLong(LogOffset::offset);

    boolean isAfter(LogOffset other) {
        return ORDER.compare(this, other) > 0;
    }
}

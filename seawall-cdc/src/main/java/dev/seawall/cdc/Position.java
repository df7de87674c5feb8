package dev.seawall.cdc;

import java.util.Set;

/**
 * What is kept in Redis. It states that Redis has confirmed every change before the point, for the tables with these
 * fingerprints. That stays true whoever stores it and however late, so a former holder of the lock needs no fence.
 */
record Position(int format, String origin, LogOffset point, Set<String> fingerprints) {
    static final int FORMAT = 1;

    Position(String origin, LogOffset point, Set<String> fingerprints) {
        this(FORMAT, origin, point, Set.copyOf(fingerprints));
    }
}

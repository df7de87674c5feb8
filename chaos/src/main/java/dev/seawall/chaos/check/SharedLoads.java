package dev.seawall.chaos.check;

import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.History;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;

/** Counts the reads of tracked caches that went through Redis. One that stored nothing would keep every other rule. */
final class SharedLoads {
    private static final long TIME_TO_STORE = 30 * RunClock.SECOND;

    private final HitRate hitRate = new HitRate();
    private long shared;

    void note(Read read, Load load) {
        if (TestCache.of(read.key()).isTracked()) {
            hitRate.count(load.end() < read.start());
            shared += read.load() != Read.NO_ROW && read.node() != load.node() ? 1 : 0;
        }
    }

    void check(History history, Findings findings) {
        if (shared == 0
                && hitRate.reads() > 0
                && history.all(Episode.class).anyMatch(episode -> episode.start() > TIME_TO_STORE)) {
            findings.violated(Rule.SOUNDNESS, this, () -> "No node read what another had stored in a tracked cache");
        }
    }

    HitRate hitRate() {
        return hitRate;
    }

    long count() {
        return shared;
    }
}

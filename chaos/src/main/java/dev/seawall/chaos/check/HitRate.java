package dev.seawall.chaos.check;

import java.util.Locale;

/** Counts reads. A hit is one whose value had been loaded before it began. */
final class HitRate {
    private long reads;
    private long hits;

    void count(boolean hit) {
        reads++;
        hits += hit ? 1 : 0;
    }

    long reads() {
        return reads;
    }

    @Override
    public String toString() {
        return reads == 0 ? "-" : String.format(Locale.ROOT, "%.1f%%", 100.0 * hits / reads);
    }
}

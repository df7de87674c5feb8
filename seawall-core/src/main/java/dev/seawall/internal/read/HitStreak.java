package dev.seawall.internal.read;

/** Tells whether Redis has lately had every key that one cache asked for. A race only loses a count. */
final class HitStreak {
    private static final int LONG = 32;

    /** A script copies a value twice more than a {@code GET} does, so a large hit counts for more. */
    private static final int BYTES_A_HIT = 1024;

    private int length;

    boolean isLong() {
        return length >= LONG;
    }

    void noteHit(int bytes) {
        if (length < LONG) {
            length += 1 + bytes / BYTES_A_HIT;
        }
    }

    void noteMiss() {
        length = 0;
    }
}

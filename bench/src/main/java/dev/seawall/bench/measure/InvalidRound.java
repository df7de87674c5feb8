package dev.seawall.bench.measure;

/** The counters show that a round did not do the work that it claims to measure. */
public final class InvalidRound extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidRound(String message) {
        super(message);
    }

    public static void unlessEqual(String what, long actual, long expected) {
        if (actual != expected) {
            throw new InvalidRound(what + ": " + actual + ", and not " + expected);
        }
    }

    public static void unlessAtLeast(String what, long actual, long least) {
        if (actual < least) {
            throw new InvalidRound(what + ": " + actual + ", which is under " + least);
        }
    }

    public static void unlessAtMost(String what, long actual, long most) {
        if (actual > most) {
            throw new InvalidRound(what + ": " + actual + ", which is over " + most);
        }
    }
}

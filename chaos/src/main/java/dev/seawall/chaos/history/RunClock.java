package dev.seawall.chaos.history;

/**
 * Microseconds since the run began. The JVMs of one machine share the source of {@link System#nanoTime}, and the run
 * checks that with every command that it gives a node.
 */
public record RunClock(long originNanos) {
    public static final long MILLISECOND = 1000;
    public static final long SECOND = 1000 * MILLISECOND;

    /** Later than any instant, and safe to add to. */
    public static final long NEVER = Long.MAX_VALUE / 2;

    public static RunClock start() {
        return new RunClock(System.nanoTime());
    }

    public long now() {
        return (System.nanoTime() - originNanos) / 1000;
    }

    public static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }
}

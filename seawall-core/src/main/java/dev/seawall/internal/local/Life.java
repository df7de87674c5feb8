package dev.seawall.internal.local;

/**
 * The local instants in a value's life.
 *
 * @param dueAt when it should be reloaded in the background
 * @param deadline when its TTL ends
 * @param expiresAt when it stops answering reads, which is later than that only within a grace time
 */
public record Life(long dueAt, long deadline, long expiresAt) {
    public Life withoutGrace() {
        return new Life(dueAt, deadline, deadline);
    }

    public Life plus(long nanos) {
        return new Life(dueAt + nanos, deadline + nanos, expiresAt + nanos);
    }

    /** For a value that is neither refreshed nor served past its TTL. */
    public static Life until(long deadline) {
        return new Life(deadline, deadline, deadline);
    }
}

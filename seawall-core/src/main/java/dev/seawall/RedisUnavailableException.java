package dev.seawall;

/**
 * A call needs Redis, which cannot be used: a write to a {@link Consistency#STRONG} cache, before its work ran; a load of
 * a cache that {@linkplain SeawallCache.Builder#refuseLoadsInOutage() refuses loads in an outage}; or a call of a lock, an
 * atomic value, a counter, the kill switch or {@link Seawall#deliver}. Only the last two may have taken effect all the same.
 */
public final class RedisUnavailableException extends SeawallException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception whose message says what is wrong. */
    public RedisUnavailableException(String message) {
        super(message);
    }
}

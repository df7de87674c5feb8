package dev.seawall;

/**
 * A call was refused because Redis cannot be used: a write to a {@link Consistency#STRONG} cache, before its work ran,
 * or a load of a cache that {@linkplain SeawallCache.Builder#refuseLoadsInOutage() refuses loads in an outage}.
 */
public final class RedisUnavailableException extends SeawallException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception whose message says what is wrong. */
    public RedisUnavailableException(String message) {
        super(message);
    }
}

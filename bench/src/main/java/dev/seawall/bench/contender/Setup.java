package dev.seawall.bench.contender;

import java.time.Duration;

/**
 * What a node is opened with.
 *
 * @param guarded whether a peer turns on its protection against a stampede, which slows its misses
 */
public record Setup<V>(String redis, Source<V> source, boolean guarded) {
    public static final String NAMESPACE = "shop";
    public static final String CACHE = "products";

    /** Seawall's default, which the others are given. */
    public static final Duration TTL = Duration.ofMinutes(10);

    /** A peer's local tier holds every row of the service, as Seawall's does. */
    public static final int LOCAL_ENTRIES = 50_000;

    public Setup(String redis, Source<V> source) {
        this(redis, source, false);
    }
}

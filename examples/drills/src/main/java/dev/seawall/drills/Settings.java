package dev.seawall.drills;

import java.time.Duration;

/**
 * What a drill asks for. Both contenders get the same, apart from the feature.
 *
 * @param rows the table starts with the ids from 0 to one below this
 * @param queryTime added to every query, which holds its connection meanwhile
 * @param replicaLag if not zero, reads go to a replica that is this far behind
 * @param queriesPerSecond if not zero, the most that all nodes together may send
 * @param proxied whether the nodes reach Redis through proxies that the drill can cut
 */
record Settings(
        int rows,
        Duration queryTime,
        Duration ttl,
        Duration replicaLag,
        int queriesPerSecond,
        boolean proxied,
        Feature feature) {
    static final int NODES = 4;
    static final double TTL_JITTER = 0.1;
    static final Duration REDIS_TIMEOUT = Duration.ofMillis(500);

    /** The baseline deletes again after this long, and Seawall is told that a replica may be this far behind. */
    static final Duration ASSUMED_LAG = Duration.ofMillis(500);

    static Settings of(int rows, Duration queryTime) {
        return new Settings(rows, queryTime, Duration.ofMinutes(10), Duration.ZERO, 0, false, Feature.NONE);
    }

    Settings withTtl(Duration value) {
        return new Settings(rows, queryTime, value, replicaLag, queriesPerSecond, proxied, feature);
    }

    Settings withReplicaLag(Duration value) {
        return new Settings(rows, queryTime, ttl, value, queriesPerSecond, proxied, feature);
    }

    Settings withQueriesPerSecond(int value) {
        return new Settings(rows, queryTime, ttl, replicaLag, value, proxied, feature);
    }

    Settings withProxies() {
        return new Settings(rows, queryTime, ttl, replicaLag, queriesPerSecond, true, feature);
    }

    Settings with(Feature value) {
        return new Settings(rows, queryTime, ttl, replicaLag, queriesPerSecond, proxied, value);
    }

    boolean hasReplica() {
        return !replicaLag.isZero();
    }

    boolean hasRateLimit() {
        return queriesPerSecond > 0;
    }
}

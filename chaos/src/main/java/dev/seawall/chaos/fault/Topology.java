package dev.seawall.chaos.fault;

import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;

/** The ways in which Redis is deployed. */
public enum Topology {
    STANDALONE,
    /** A primary, a replica and three sentinels. */
    SENTINEL,
    /** Three primaries with a replica each. */
    CLUSTER;

    Deployment start() {
        return switch (this) {
            case STANDALONE -> new Deployment.Standalone(RedisServer.start());
            case SENTINEL -> new Deployment.Sentinel(RedisSentinel.start());
            case CLUSTER -> new Deployment.Cluster(RedisCluster.start(3, 1));
        };
    }
}

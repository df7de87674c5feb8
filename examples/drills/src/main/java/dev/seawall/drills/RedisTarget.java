package dev.seawall.drills;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanIterator;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.RedisClusterURIUtil;
import io.lettuce.core.resource.ClientResources;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** The Redis that the drills use: a single server, a Sentinel group or a Cluster. */
final class RedisTarget {
    private static final Duration SETUP_TIMEOUT = Duration.ofSeconds(5);
    private static final int SCAN_COUNT = 1_000;

    private final String uri;
    private final List<RedisURI> seeds;
    private final boolean cluster;

    private RedisTarget(String uri, List<RedisURI> seeds, boolean cluster) {
        this.uri = uri;
        this.seeds = seeds;
        this.cluster = cluster;
    }

    /** Checks that the server answers and takes the credentials, and finds out what kind it is. */
    static RedisTarget probe(String uri, ClientResources resources) {
        List<RedisURI> seeds = uri.contains("-sentinel://")
                ? List.of(RedisURI.create(uri))
                : RedisClusterURIUtil.toRedisURIs(URI.create(uri));
        try (RedisConnection first = new RedisTarget(uri, seeds, false).connect(resources, SETUP_TIMEOUT)) {
            return new RedisTarget(uri, seeds, first.commands().info("cluster").contains("cluster_enabled:1"));
        } catch (RedisException e) {
            throw new DemoException("Cannot use the Redis that --redis names", e);
        }
    }

    String uri() {
        return uri;
    }

    /** While the connection is down its commands fail at once, where Lettuce's default would queue them. */
    RedisConnection connect(ClientResources resources, Duration commandTimeout) {
        ClientOptions options = ClientOptions.builder()
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(SETUP_TIMEOUT).build())
                .build();
        seeds.forEach(seed -> seed.setTimeout(SETUP_TIMEOUT));
        AbstractRedisClient client =
                cluster ? RedisClusterClient.create(resources, seeds) : RedisClient.create(resources, seeds.get(0));
        try {
            if (client instanceof RedisClusterClient clustered) {
                clustered.setOptions(ClusterClientOptions.builder(options).build());
                var connection = clustered.connect();
                connection.setTimeout(commandTimeout);
                return new RedisConnection(client, connection.sync());
            }
            RedisClient single = (RedisClient) client;
            single.setOptions(options);
            var connection = single.connect();
            connection.setTimeout(commandTimeout);
            return new RedisConnection(client, connection.sync());
        } catch (RuntimeException e) {
            client.shutdown();
            throw e;
        }
    }

    /** The prefix must hold none of a pattern's special characters. */
    void deleteKeysStartingWith(String prefix, ClientResources resources) {
        try (RedisConnection connection = connect(resources, SETUP_TIMEOUT)) {
            var redis = connection.commands();
            var keys = ScanIterator.scan(
                    redis, ScanArgs.Builder.matches(prefix + "*").limit(SCAN_COUNT));
            while (keys.hasNext()) {
                redis.unlink(keys.stream().limit(SCAN_COUNT).toArray(String[]::new));
            }
        } catch (RedisException e) {
            throw new DemoException("Cannot delete the keys that start with " + prefix, e);
        }
    }
}

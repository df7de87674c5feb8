package dev.seawall.drills;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;

/** A plain Lettuce connection, to one server or to a Cluster. */
record RedisConnection(AbstractRedisClient client, RedisClusterCommands<String, String> commands)
        implements AutoCloseable {
    boolean answers() {
        try {
            commands.ping();
            return true;
        } catch (RedisException unreachable) {
            return false;
        }
    }

    @Override
    public void close() {
        client.shutdown();
    }
}

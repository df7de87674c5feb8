package dev.seawall.internal.redis;

import io.lettuce.core.SslOptions;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How to reach Redis. {@code resources} belong to the user, and are not shut down. */
public record RedisSettings(
        RedisAddress address,
        Duration timeout,
        @Nullable String sentinelPassword,
        @Nullable SslOptions tls,
        @Nullable ClientResources resources) {

    /** Connecting takes several round trips. */
    Duration connectTimeout() {
        return timeout.multipliedBy(3);
    }

    @Override
    public String toString() {
        return "Redis at " + address;
    }
}

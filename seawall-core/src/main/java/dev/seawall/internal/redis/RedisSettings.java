package dev.seawall.internal.redis;

import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.SslOptions;
import io.lettuce.core.resource.ClientResources;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How to reach Redis. {@code resources} belong to the user, and are not shut down. */
public record RedisSettings(
        RedisAddress address,
        Duration timeout,
        Duration proxyTtl,
        @Nullable RedisCredentialsProvider credentials,
        @Nullable String sentinelUser,
        @Nullable String sentinelPassword,
        @Nullable SslOptions tls,
        @Nullable ClientResources resources) {
    public static final Duration DEFAULT_PROXY_TTL = Duration.ofSeconds(30);

    public RedisSettings {
        if (address.isInProcess()) {
            InProcessConnector.checkInterpreter();
        }
        // Lettuce reads the files as it connects, where a bad one would look like an outage.
        if (tls != null) {
            try {
                tls.createSslContextBuilder();
            } catch (IOException | GeneralSecurityException | RuntimeException e) {
                throw new IllegalArgumentException(
                        "sslOptions cannot be used. Check its files and their passwords: " + Failures.describe(e), e);
            }
        }
    }

    /** Connecting takes several round trips. */
    Duration connectTimeout() {
        return timeout.multipliedBy(3);
    }

    @Override
    public String toString() {
        return "Redis at " + address;
    }
}

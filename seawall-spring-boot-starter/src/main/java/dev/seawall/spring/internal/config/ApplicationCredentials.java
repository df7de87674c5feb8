package dev.seawall.spring.internal.config;

import io.lettuce.core.RedisCredentialsProvider;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** Finds the Lettuce credentials provider with which the application itself logs in to a Redis. */
final class ApplicationCredentials {
    private static final String FACTORY = "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory";

    private ApplicationCredentials() {}

    /** A provider that is only a bean names no server, and may be for another. */
    static Optional<RedisCredentialsProvider> of(RedisLocation location, ApplicationContext context) {
        return ClassUtils.isPresent(FACTORY, context.getClassLoader())
                ? SpringData.providerFor(location, context)
                : Optional.empty();
    }

    /** Loaded only where Spring Data Redis is present. */
    private static final class SpringData {
        /** The credentials of a factory for some other Redis must not be sent to this one. */
        static Optional<RedisCredentialsProvider> providerFor(RedisLocation location, ApplicationContext context) {
            return ConnectionFactories.in(context).values().stream()
                    .filter(LettuceConnectionFactory.class::isInstance)
                    .map(LettuceConnectionFactory.class::cast)
                    .filter(factory ->
                            ConnectionFactories.serversOf(factory).stream().anyMatch(location.servers()::contains))
                    .flatMap(factory -> factory
                            .getClientConfiguration()
                            .getRedisCredentialsProviderFactory()
                            .map(providers -> providers.createCredentialsProvider(configurationOf(factory)))
                            .stream())
                    .findFirst();
        }

        private static RedisConfiguration configurationOf(LettuceConnectionFactory factory) {
            return Stream.<RedisConfiguration>of(factory.getSentinelConfiguration(), factory.getClusterConfiguration())
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseGet(factory::getStandaloneConfiguration);
        }
    }
}

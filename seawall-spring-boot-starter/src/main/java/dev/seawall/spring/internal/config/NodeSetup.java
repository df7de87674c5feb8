package dev.seawall.spring.internal.config;

import dev.seawall.Seawall;
import dev.seawall.spring.SeawallProperties;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.resource.ClientResources;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Turns the properties of a node into its builder. */
public final class NodeSetup {
    private static final Logger log = LoggerFactory.getLogger(NodeSetup.class);

    private NodeSetup() {}

    public static Seawall.Builder builder(SeawallProperties properties, ConfigurableApplicationContext context) {
        Seawall.Builder builder = Seawall.builder();
        String where = "the Redis of seawall.redis";
        if (properties.local()) {
            Assert.state(
                    !properties.outbox().enabled(),
                    "A local node cannot relay an outbox. Set seawall.outbox.enabled=false wherever seawall.local is true.");
            builder.local();
            where = "no Redis (seawall.local)";
        } else if (properties.redis() != null) {
            new Property<>("seawall.redis", properties.redis()).applyInSecret(builder::redis);
        } else {
            RedisLocation location = RedisLocations.of(context);
            location.applyTo(builder);
            if (ClassUtils.isPresent(ConnectionFactories.TYPE, context.getClassLoader())) {
                ConnectionFactories.check(location, context);
                // A factory that needs the node cannot be made yet.
                context.addApplicationListener((ApplicationListener<ApplicationEvent>) event -> {
                    if (event instanceof ContextRefreshedEvent) {
                        ConnectionFactories.check(location, context);
                    }
                });
            }
            Optional<RedisCredentialsProvider> credentials = ApplicationCredentials.of(location, context);
            credentials.ifPresent(builder::credentials);
            where = location + (credentials.isPresent() ? ", with the application's credentials provider" : "");
        }
        Property<String> namespace = namespace(properties, Binder.get(context.getEnvironment()));
        namespace.applyTo(builder::namespace);
        new Property<>("seawall.max-concurrent-loads", properties.maxConcurrentLoads())
                .applyTo(builder::maxConcurrentLoads);
        new Property<>("seawall.max-loads-per-second", properties.maxLoadsPerSecond())
                .applyTo(builder::maxLoadsPerSecond);
        new Property<>("seawall.max-fleet-loads-per-second", properties.maxFleetLoadsPerSecond()).applyTo(rate -> {
            Assert.isNull(properties.maxLoadsPerSecond(), "seawall.max-loads-per-second is set too. Keep one.");
            builder.maxFleetLoadsPerSecond(rate);
        });
        new Property<>("seawall.local-budget", properties.localBudget())
                .applyTo(size -> builder.localBudget(size.toBytes()));
        new Property<>("seawall.redis-timeout", properties.redisTimeout()).applyTo(builder::redisTimeout);
        new Property<>("seawall.proxy-ttl", properties.proxyTtl()).applyTo(builder::proxyTtl);
        new Property<>("seawall.replay-wait", properties.replayWait()).applyTo(builder::replayWait);
        context.getBeanProvider(ClientResources.class).ifUnique(builder::clientResources);

        log.info("Seawall uses the namespace '{}' ({}) on {}", namespace.value(), namespace.name(), where);
        return builder;
    }

    private static Property<String> namespace(SeawallProperties properties, Binder binder) {
        String prefix = "spring.cache.redis.key-prefix";
        String application = "spring.application.name";
        return new Property<>("seawall.namespace", properties.namespace())
                .or(new Property<>(
                        prefix,
                        text(binder, prefix)
                                .map(value -> value.replaceAll(":+$", ""))
                                .filter(StringUtils::hasText)
                                .orElse(null)))
                .or(new Property<>(application, text(binder, application).orElse(null)))
                .or(new Property<>(
                        "the default; set " + application + " if other applications share this Redis", "seawall"));
    }

    private static Optional<String> text(Binder binder, String name) {
        return Optional.ofNullable(binder.bind(name, String.class).orElse(null)).filter(StringUtils::hasText);
    }
}

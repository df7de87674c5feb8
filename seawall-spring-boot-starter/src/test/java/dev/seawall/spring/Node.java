package dev.seawall.spring;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.CacheStats;
import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** One running application. */
public record Node(ConfigurableApplicationContext context) implements AutoCloseable {
    static {
        Awaitility.setDefaultPollInterval(ofMillis(10));
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultTimeout(ofSeconds(20));
    }

    /** Caching and Seawall, and none of the auto-configuration that the class path would bring. */
    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @AutoConfigurationPackage
    @ImportAutoConfiguration(SeawallAutoConfiguration.class)
    static class Lean {}

    static Node lean(String redis, List<Class<?>> beans, String... properties) {
        return start(redis, Stream.concat(Stream.of(Lean.class), beans.stream()).toList(), properties);
    }

    /** A busy machine must not pass for an outage, so the time-out is long unless a test sets it. */
    public static Node start(String redis, List<Class<?>> sources, String... properties) {
        return new Node(new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties("spring.application.name=app", "spring.data.redis.url=" + redis, "seawall.redis-timeout=5s")
                .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new)));
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public Cache cache(String name) {
        return bean(CacheManager.class).getCache(name);
    }

    public CacheStats stats(String name) {
        return bean(SeawallCacheManager.class).stats(name);
    }

    public NodeStats stats() {
        return bean(Seawall.class).stats();
    }

    /** Waits until Redis has run the fills, releases and ends of writes that this node has sent. */
    @SuppressWarnings("unchecked")
    public void awaitSent(String cacheName) {
        // The answer comes on the same connection, behind theirs.
        var unused = ((SeawallCache<Object, Object>) cache(cacheName).getNativeCache()).version("any key");
    }

    /** Waits until it holds no lease, permit, write or lock. */
    public void awaitIdle() {
        await().untilAsserted(() -> assertThat(stats())
                .extracting(
                        NodeStats::heldLeases, NodeStats::runningLoads, NodeStats::openWrites, NodeStats::activeLocks)
                .containsOnly(0));
    }

    @Override
    public void close() {
        context.close();
    }
}

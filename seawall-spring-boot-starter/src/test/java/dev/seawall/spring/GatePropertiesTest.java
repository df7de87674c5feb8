package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.CacheStats;
import dev.seawall.Seawall;
import dev.seawall.testkit.RedisServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;

/** The properties that give a cache a gate of its own, or none. */
class GatePropertiesTest {
    @AutoClose
    final RedisServer redis = RedisServer.start();

    final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(SeawallAutoConfiguration.class))
            .withUserConfiguration(ConfigurationTest.Caches.class)
            .withPropertyValues("seawall.redis=" + redis.uri());

    @Test
    void eachCacheGetsTheGateThatItNames() {
        Map<String, Integer> limits = Map.of("rows", 3, "quotes", 5, "sums", Integer.MAX_VALUE);
        runner.withPropertyValues(
                        "seawall.max-concurrent-loads=3",
                        "seawall.defaults.break-on=java.io.IOException",
                        "seawall.caches.quotes.gate=own",
                        "seawall.caches.quotes.max-concurrent-loads=5",
                        "seawall.caches.sums.gate=none")
                .run(context -> limits.forEach((name, limit) -> {
                    context.getBean(CacheManager.class).getCache(name).get(1, () -> "value");
                    CacheStats stats =
                            context.getBean(Seawall.class).cacheStats().get(name);
                    assertThat(stats.loadLimit()).as(name).isEqualTo(limit);
                }));
    }

    @Test
    void aCapWithNoGateOfItsOwnFailsTheStart() {
        runner.withPropertyValues("seawall.caches.quotes.max-concurrent-loads=5")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("seawall.caches.quotes.max-concurrent-loads")
                        .hasStackTraceContaining("set gate to own"));
    }
}

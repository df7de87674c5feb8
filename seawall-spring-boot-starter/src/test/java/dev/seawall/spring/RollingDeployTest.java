package dev.seawall.spring;

import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.RedisServer;
import java.net.URI;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The steps of docs/guides/migration.md: nodes of each two neighbouring steps see each other's writes. */
class RollingDeployTest {
    static class Connections {
        @Bean
        LettuceConnectionFactory connections(Environment environment) {
            return new LettuceConnectionFactory(
                    "127.0.0.1",
                    URI.create(environment.getProperty("spring.data.redis.url")).getPort());
        }
    }

    static class Before {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory connections) {
            return RedisCacheManager.create(connections);
        }
    }

    static class Bridge implements CachingConfigurer {
        private final CacheManager old;
        private final CacheManager seawall;
        private final boolean readSeawall;

        Bridge(RedisConnectionFactory connections, CacheManager seawall, Environment environment) {
            old = RedisCacheManager.create(connections);
            this.seawall = seawall;
            readSeawall = environment.getRequiredProperty("migration.read-seawall", Boolean.class);
        }

        @Override
        public CacheResolver cacheResolver() {
            return call -> {
                boolean reads = call.getOperation() instanceof CacheableOperation;
                List<CacheManager> managers = reads ? List.of(readSeawall ? seawall : old) : List.of(old, seawall);
                return call.getOperation().getCacheNames().stream()
                        .flatMap(name -> managers.stream().map(manager -> manager.getCache(name)))
                        .toList();
            };
        }
    }

    @Test
    void noStepLeavesItsNeighbourAStaleValue() {
        try (RedisServer redis = RedisServer.start();
                Node before = Node.lean(redis.uri(), List.of(Rows.class, Connections.class, Before.class));
                Node one = Node.lean(
                        redis.uri(),
                        List.of(Rows.class, Connections.class, Bridge.class),
                        "migration.read-seawall=false");
                Node two = Node.lean(
                        redis.uri(),
                        List.of(Rows.class, Connections.class, Bridge.class),
                        "migration.read-seawall=true");
                Node after = Node.lean(redis.uri(), List.of(Rows.class))) {
            List<Rows> steps = Stream.of(before, one, two, after)
                    .map(node -> node.bean(Rows.class))
                    .toList();
            for (int step = 1; step < steps.size(); step++) {
                assertSeesWrites(steps.get(step - 1), steps.get(step));
                assertSeesWrites(steps.get(step), steps.get(step - 1));
            }
        }
    }

    private static void assertSeesWrites(Rows reader, Rows writer) {
        UUID id = UUID.randomUUID();
        reader.read(id, () -> "old");
        // Spring Data Redis 4 stores in the background. A second value would overwrite the first, or outlive the write.
        await().ignoreException(NoSuchElementException.class)
                .until(() ->
                        reader.read(id, Optional.<String>empty()::orElseThrow).equals("old"));

        writer.change(id, () -> {});
        await().atMost(ofSeconds(5)).until(() -> reader.read(id, () -> "new").equals("new"));
    }
}

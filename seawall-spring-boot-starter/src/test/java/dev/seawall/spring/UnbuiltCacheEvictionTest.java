package dev.seawall.spring;

import static dev.seawall.spring.AdoptionTest.ADOPT;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A node evicts from caches that it has never built, and of which it may not even have heard. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UnbuiltCacheEvictionTest {
    final RedisServer redis = RedisServer.start();
    final FaultProxy proxy = FaultProxy.to(redis);
    final Node reader = start(redis.uri());
    final Node writer = start(proxy.uri());
    final StringRedisTemplate template = writer.bean(StringRedisTemplate.class);
    int tenants;

    static class Application {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            return RedisCacheManager.builder(connections)
                    .cacheDefaults(RedisCacheConfiguration.defaultCacheConfig()
                            .computePrefixWith(name -> "cache" + name + "_"))
                    .build();
        }
    }

    static class Service {
        @CacheEvict(cacheNames = "roles", allEntries = true)
        public void changeRoles(Runnable body) {
            body.run();
        }
    }

    Node start(String seawallsRedis) {
        return Node.lean(
                redis.uri(),
                List.of(SpringsRedis.class, Application.class, Service.class),
                ADOPT,
                "seawall.redis=" + seawallsRedis);
    }

    @AfterAll
    void stop() {
        reader.close();
        writer.close();
        proxy.close();
        redis.close();
    }

    @Test
    void aDeleteFindsThePrefixInTheManager() {
        try (Node fresh = start(redis.uri())) {
            store("users");
            fresh.bean(Seawall.class).refreshCacheNames().join();
            fresh.bean(StringRedisTemplate.class).delete("cacheusers_1");
            awaitEvicted("users");
        }
    }

    Stream<Named<Consumer<String>>> evictions() {
        var reactive = new ReactiveStringRedisTemplate(writer.bean(LettuceConnectionFactory.class));
        return Stream.of(
                Named.of("delete", name -> template.delete("cache" + name + "_1")),
                Named.of(
                        "if it exists",
                        name -> template.delete(Stream.of("cache" + name + "_1")
                                .filter(template::hasKey)
                                .toList())),
                Named.of("keys", name -> template.delete(template.keys("cache" + name + "_*"))),
                Named.of(
                        "reactive keys",
                        name -> reactive.delete(reactive.keys("cache" + name + "_*"))
                                .block()),
                Named.of("a clear of all tenants", name -> writer.cache("roles").clear()),
                // It takes the tenants first, so no earlier reply brings their names along.
                Named.of(
                        "an invalidation of all tenants",
                        name -> writer.cache("roles").invalidate()));
    }

    @ParameterizedTest
    @MethodSource("evictions")
    void anEvictionReachesACacheOfWhichItsNodeHasNotHeardYet(Consumer<String> eviction) {
        String name = "roles_" + ++tenants;
        CompletableFuture<Void> evicting;
        proxy.holdReplies();
        try {
            store(name);
            evicting = Callers.run(() -> eviction.accept(name));
            // One that asks Redis first cannot end while the replies are held.
            evicting.copy().completeOnTimeout(null, 300, MILLISECONDS).join();
        } finally {
            proxy.restore();
        }
        evicting.join();
        awaitEvicted(name);
    }

    @Test
    void aClearOfAllTenantsReachesOneWhoseCacheIsBuiltWhileTheMethodRuns() {
        writer.bean(Service.class).changeRoles(() -> store("roles_late"));
        awaitEvicted("roles_late");
    }

    private void store(String name) {
        reader.cache(name).put(1, "old");
        assertThat(reader.cache(name).get(1, String.class)).isEqualTo("old");
    }

    private void awaitEvicted(String name) {
        await().atMost(ofSeconds(5)).until(() -> reader.cache(name).get(1) == null);
    }
}

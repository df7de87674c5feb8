package dev.seawall.spring;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import reactor.core.publisher.Mono;

/** The tenant is in a thread-local, and the method runs on another thread. */
class TenantTest {
    static final ThreadLocal<String> tenant = ThreadLocal.withInitial(() -> "default");
    static final String KEY = "@tenants.get() + #id";

    final RedisServer redis = RedisServer.start();
    Node node;

    static class Tenants {
        @Bean
        Supplier<String> tenants() {
            return tenant::get;
        }
    }

    static class Carrier implements TaskDecorator {
        @Override
        public Runnable decorate(Runnable task) {
            String callers = tenant.get();
            return () -> {
                tenant.set(callers);
                try {
                    task.run();
                } finally {
                    tenant.remove();
                }
            };
        }
    }

    static class Prefixes {
        @Bean
        RedisCacheConfiguration prefixes() {
            return RedisCacheConfiguration.defaultCacheConfig().computePrefixWith(name -> tenant.get() + ":" + name);
        }
    }

    static class Plans {
        @Cacheable(cacheNames = "audited", key = KEY)
        public String audited(int id) {
            return tenant.get();
        }

        @Cacheable(cacheNames = "refreshed", key = KEY)
        public String refreshed(int id) {
            return tenant.get();
        }

        @Cacheable(cacheNames = "plans", key = KEY)
        public CompletableFuture<String> later(int id) {
            return completedFuture(tenant.get());
        }

        @Cacheable(cacheNames = "outer", key = KEY)
        public CompletableFuture<String> around(int id, Supplier<CompletableFuture<String>> inner) {
            return inner.get();
        }

        @Cacheable(cacheNames = "plans", key = KEY)
        @CachePut(cacheNames = "copies", key = KEY)
        public CompletableFuture<String> copied(int id) {
            return completedFuture(tenant.get());
        }

        @Locked(key = KEY)
        public Mono<String> locked(int id) {
            return Mono.just(tenant.get());
        }

        @CachePut(cacheNames = "plans", key = KEY)
        public CompletableFuture<String> save(int id, CompletableFuture<String> value) {
            return value;
        }
    }

    static class Filtered {
        @Bean
        CacheOptions filter() {
            return CacheOptions.of("rows")
                    .configure(cache -> cache.keyFilter(KeyFilter.bloom(1000, 1e-6, () -> Stream.of("1", "2"))));
        }
    }

    static class KeyFunctions {
        @Bean
        CacheOptions functions() {
            return CacheOptions.of("rows")
                    .fallback(key -> "fallback for " + key)
                    .configure(cache -> cache.tags(key -> List.of("row-" + key))
                            .validKeys(String.class::isInstance)
                            .ttlPerEntry((key, value) -> key.equals("3") ? Duration.ZERO : null));
        }
    }

    Plans start(Class<?>... more) {
        node = Node.lean(
                redis.uri(),
                Stream.concat(Stream.of(Tenants.class, Plans.class, Rows.class), Stream.of(more))
                        .toList(),
                "seawall.caches.slow.fallback-after=1m",
                "seawall.caches.slow.serve-stale-for=1m",
                "seawall.caches.audited.audit=50",
                "seawall.caches.refreshed.ttl=20s",
                "seawall.caches.refreshed.ttl-jitter=0",
                "seawall.caches.refreshed.refresh-ahead=0.995");
        tenant.set("acme");
        return node.bean(Plans.class);
    }

    @AfterEach
    void stop() {
        tenant.remove();
        node.close();
        redis.close();
    }

    @Test
    void aTaskDecoratorCarriesTheTenantToRefreshesAndFutures() {
        Plans plans = start(Carrier.class);

        await().pollInSameThread()
                .until(() -> plans.refreshed(1).equals("acme")
                        && node.stats("refreshed").refreshes() > 0);
        assertThat(plans.refreshed(1)).isEqualTo("acme");
        assertThat(plans.later(1).join()).isEqualTo("acme");
    }

    @Test
    void withoutOneTheMethodDoesNotRunForTheWrongTenant() {
        Plans plans = start();

        await().pollInSameThread().until(() -> {
            assertThat(plans.refreshed(1)).isEqualTo("acme");
            return node.stats("refreshed").loadFailures() > 0;
        });
        assertThatThrownBy(() -> plans.later(1).join()).hasMessageContaining("TaskDecorator");
    }

    @Test
    void aPutThatCompletesOnAnotherThreadIsNotStoredForAnotherTenant() {
        Plans plans = start();
        Callers.letRedisClockRun(ofMillis(200));
        CompletableFuture<String> commit = new CompletableFuture<>();
        CompletableFuture<String> saved = plans.save(1, commit);
        Callers.run(() -> commit.complete("acme")).join();
        saved.join();

        tenant.remove();
        assertThat(plans.later(1).join()).isEqualTo("default");
    }

    @Test
    void aKeyPrefixThatSpringsRedisCacheComputedStillKeepsTenantsApart() {
        start(Prefixes.class);
        Rows rows = node.bean(Rows.class);
        rows.read(1, tenant::get);

        tenant.set("globex");
        assertThat(rows.read(1, tenant::get)).isEqualTo("globex");
        rows.change(1, () -> {});
        tenant.set("acme");
        assertThat(rows.read(1, Callers::notCalled)).isEqualTo("acme");
    }

    @Test
    void functionsOfTheKeyGetItWithoutThePrefix() {
        start(Prefixes.class, KeyFunctions.class);
        Rows rows = node.bean(Rows.class);

        assertThat(rows.read(1, () -> {
                    throw new IllegalStateException();
                }))
                .isEqualTo("fallback for 1");

        rows.read(2, () -> "old");
        node.bean(Seawall.class).invalidateTag("row-2");
        assertThat(rows.read(2, () -> "new")).isEqualTo("new");

        rows.read(3, () -> "not cached");
        assertThat(rows.read(3, () -> "loaded again")).isEqualTo("loaded again");
    }

    @Test
    void aTaskDecoratorCarriesTheTenantToTheAuditor() {
        Plans plans = start(Carrier.class);

        await().pollInSameThread()
                .until(() ->
                        plans.audited(1).equals("acme") && node.stats("audited").auditMatches() > 0);
        assertThat(node.stats("audited").auditMismatches()).isZero();
    }

    @Test
    void aKeyFilterThatWouldHideEveryPrefixedKeyStopsTheStart() {
        start(Prefixes.class);

        assertThatThrownBy(() -> Node.lean(redis.uri(), List.of(Rows.class, Prefixes.class, Filtered.class))
                        .close())
                .hasMessageContainingAll("'rows'", "key filter", "prefix");
    }

    @Test
    void aTaskDecoratorCarriesTheTenantToTheLoadersOfTheCacheInterface() {
        start(Carrier.class);

        assertThat(node.cache("slow").<String>get("acme1", tenant::get)).isEqualTo("acme");
        assertThat(node.cache("plans")
                        .retrieve("acme1", () -> completedFuture(tenant.get()))
                        .join())
                .isEqualTo("acme");
    }

    @Test
    void aLoaderOfTheCacheInterfaceDoesNotRunUnderAnotherPrefix() {
        start(Prefixes.class);

        assertThatThrownBy(() -> node.cache("plans")
                        .retrieve(1, () -> completedFuture(tenant.get()))
                        .join())
                .hasMessageContaining("TaskDecorator");
    }

    @Test
    void aTaskDecoratorCarriesTheTenantToALockedMono() {
        assertThat(start(Carrier.class).locked(1).block()).isEqualTo("acme");
    }

    @Test
    void withoutOneALockedMonoDoesNotRunForTheWrongTenant() {
        assertThatThrownBy(start().locked(1)::block).hasMessageContaining("TaskDecorator");
    }

    @Test
    void aLoadThatComesBackToItsCallersThreadLaterStillGetsTheTenant() {
        Plans plans = start(Carrier.class);

        // The outer method runs on one of a few threads, to which the inner load returns sooner or later.
        assertThat(IntStream.range(0, 50)
                        .mapToObj(id -> plans.around(id, () -> plans.later(id)).join())
                        .toList())
                .containsOnly("acme");
    }

    @Test
    void aPutThatCompletesOnItsCallersThreadLaterIsNotStoredForThatThreadsNextTenant() {
        Plans plans = start();
        Callers.letRedisClockRun(ofMillis(200));
        CompletableFuture<String> commit = new CompletableFuture<>();
        CompletableFuture<String> saved = plans.save(1, commit);
        tenant.set("globex");
        commit.complete("acme");
        saved.join();

        assertThat(node.cache("plans").get("globex1")).isNull();
    }

    @Test
    void aMethodThatAPutForcesAfterAHitInRedisStillGetsTheTenant() {
        Plans plans = start(Carrier.class);
        node.cache("plans").put("acme1", "cached");

        assertThat(plans.copied(1).join()).isEqualTo("acme");
        assertThat(node.stats("plans").redisHits()).isEqualTo(1);
    }
}
